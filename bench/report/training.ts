import type { Contender } from '../contenders.js';
import type { Options } from '../options.js';
import { geometricMean } from '../statistics.js';
import { describeWorkload, STANDARD_WORKLOADS, type Workload } from '../workloads.js';
import { type Bar, formatNumber, formatRatio, type Section, table } from './section.js';

export interface Times {
  readonly workload: Workload;
  /** Of an epoch. */
  readonly seconds: ReadonlyMap<Contender, number>;
  /** steepest's, in its last epoch. */
  readonly loss: number;
}

interface Peers {
  readonly title: string;
  readonly names: readonly string[];
}

const NATIVE: Peers = { title: 'the faster of JAX and PyTorch', names: ['jax', 'torch'] };
const PYTORCH: Peers = { title: 'PyTorch', names: ['torch'] };
const JAVASCRIPT: Peers = { title: 'the faster of TF.js and jax-js', names: ['tfjs', 'jaxjs'] };

export function trainingSection(
  times: readonly Times[],
  contenders: readonly Contender[],
  options: Options,
): Section {
  const standard = times.filter(({ workload }) => STANDARD_WORKLOADS.includes(workload));
  const rounds = options.rounds > 1 ? `, best of ${options.rounds} rounds` : '';
  const blocks = [
    `Milliseconds an epoch${rounds}. The ratio is the speed of steepest's slowest column over that of ${NATIVE.title}.`,
    timesTable(times, contenders),
    'Geometric means of the ratios:',
    meansTable({ standard, drawn: times.filter((row) => !standard.includes(row)) }, contenders),
    `The workloads, drawn ones from seed ${options.seed}, with steepest's training loss in the last epoch:`,
    table(
      ['Workload', 'Rows', 'Network and training', 'Learning rate', 'Epochs', 'Loss'],
      times.map(({ workload, loss }) => [
        workload.name,
        workload.rows.toLocaleString('en'),
        describeWorkload(workload),
        String(workload.learningRate),
        String(workload.epochs),
        formatNumber(loss),
      ]),
    ),
  ];
  return { blocks, bars: bars(standard, contenders) };
}

/** How many times as fast as the quickest of `peers`. NaN unless both sides ran. */
function speed({ seconds }: Times, contender: Contender | undefined, peers: Peers): number {
  const theirs = [...seconds].flatMap(([{ name }, time]) => (peers.names.includes(name) ? [time] : []));
  const ours = contender && seconds.get(contender);
  return ours && theirs.length > 0 ? Math.min(...theirs) / ours : Number.NaN;
}

/** A ratio against only the peers that happened to run may flatter, so its cell says so. */
function ratioCell(ratio: number, times: readonly Times[], { names }: Peers): string {
  const ran = ({ seconds }: Times, peer: string): boolean =>
    [...seconds.keys()].some(({ name }) => name === peer);
  const isComplete = times.every((row) => names.every((peer) => ran(row, peer)));
  return formatRatio(ratio) + (isComplete || Number.isNaN(ratio) ? '' : ', a peer is missing');
}

function timesTable(times: readonly Times[], contenders: readonly Contender[]): string {
  const ours = contenders.filter(({ node }) => node);
  const rows = times.map((row) => [
    row.workload.name,
    ...contenders.map((contender) => formatNumber(1000 * (row.seconds.get(contender) ?? Number.NaN))),
    ratioCell(Math.min(...ours.map((contender) => speed(row, contender, NATIVE))), [row], NATIVE),
  ]);
  return table(['Workload', ...contenders.map(({ title }) => title), 'Ratio'], rows);
}

function meansTable(groups: Record<string, readonly Times[]>, contenders: readonly Contender[]): string {
  const ours = contenders.filter(({ node }) => node);
  const rows = Object.entries(groups).flatMap(([name, times]) =>
    [NATIVE, PYTORCH, JAVASCRIPT].flatMap((peers) => {
      const ratios = ours.map((contender) => geometricMean(times.map((row) => speed(row, contender, peers))));
      const cells = ratios.map((ratio) => ratioCell(ratio, times, peers));
      return ratios.every(Number.isNaN) ? [] : [[`${times.length} ${name}`, peers.title, ...cells]];
    }),
  );
  return table(['Workloads', 'Against', ...ours.map(({ title }) => title)], rows);
}

function bars(times: readonly Times[], contenders: readonly Contender[]): Bar[] {
  return times
    .flatMap((row) =>
      contenders.map((contender) => ({
        workload: row.workload.name,
        contender: contender.node ? `steepest ${contender.name}, Node ${contender.node}` : contender.title,
        speed: speed(row, contender, NATIVE),
      })),
    )
    .filter((bar) => Number.isFinite(bar.speed));
}
