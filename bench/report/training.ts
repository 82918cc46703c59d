import type { Contender } from '../contenders.js';
import type { Options } from '../options.js';
import { geometricMean } from '../statistics.js';
import { describeWorkload, STANDARD_WORKLOADS, type Workload } from '../workloads.js';
import { type Bar, formatNumber, formatRatio, type Section, table, verdict } from './section.js';

export interface Times {
  readonly workload: Workload;
  /** Of an epoch. */
  readonly seconds: ReadonlyMap<Contender, number>;
  /** steepest's, in its last epoch. */
  readonly loss: number;
}

interface Rivals {
  readonly title: string;
  readonly names: readonly string[];
}

const NATIVE: Rivals = { title: 'the faster of JAX and PyTorch', names: ['jax', 'torch'] };
const PYTORCH: Rivals = { title: 'PyTorch', names: ['torch'] };
const JAVASCRIPT: Rivals = { title: 'the faster of TF.js and jax-js', names: ['tfjs', 'jaxjs'] };

export function trainingSection(
  times: readonly Times[],
  contenders: readonly Contender[],
  options: Options,
): Section {
  const standard = times.filter(({ workload }) => STANDARD_WORKLOADS.includes(workload));
  const rounds = options.rounds > 1 ? `, best of ${options.rounds} rounds` : '';
  const blocks = [
    `Milliseconds an epoch${rounds}. The ratio is the command's speed over that of ${NATIVE.title}.`,
    timesTable(times, contenders),
    ...(standard.length > 0
      ? [`Geometric means over ${standard.length} standard workloads:`, meansTable(standard, contenders)]
      : []),
    `The workloads, drawn ones from seed ${options.seed}, with steepest's training loss in the last epoch:`,
    table(
      ['Workload', 'Rows', 'Network and training', 'Rate', 'Epochs', 'Loss'],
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

/** How many times as fast as the quickest of `rivals`. NaN unless both sides ran. */
function speed({ seconds }: Times, contender: Contender | undefined, rivals: Rivals): number {
  const theirs = [...seconds].flatMap(([{ name }, time]) => (rivals.names.includes(name) ? [time] : []));
  const ours = contender && seconds.get(contender);
  return ours && theirs.length > 0 ? Math.min(...theirs) / ours : Number.NaN;
}

/** A target is not met by beating only the rivals that happened to run. */
function judge(ratio: number, atLeast: number, times: readonly Times[], { names }: Rivals): string {
  const ran = ({ seconds }: Times, rival: string): boolean =>
    [...seconds.keys()].some(({ name }) => name === rival);
  const complete = times.every((row) => names.every((rival) => ran(row, rival)));
  return complete ? verdict(ratio, { atLeast }) : `${verdict(Number.NaN, { atLeast })}, a peer is missing`;
}

function timesTable(times: readonly Times[], contenders: readonly Contender[]): string {
  const command = contenders.find(({ name }) => name === 'command');
  const rows = times.map((row) => {
    const ratio = speed(row, command, NATIVE);
    return [
      row.workload.name,
      ...contenders.map((contender) => formatNumber(1000 * (row.seconds.get(contender) ?? Number.NaN))),
      formatRatio(ratio),
      judge(ratio, row.workload.target, [row], NATIVE),
    ];
  });
  return table(['Workload', ...contenders.map(({ title }) => title), 'Ratio', 'Target'], rows);
}

function meansTable(times: readonly Times[], contenders: readonly Contender[]): string {
  const commandTarget = geometricMean(times.map(({ workload }) => workload.target));
  const rows = contenders.flatMap((contender) => {
    if (!contender.node) return [];
    const isCommand = contender.name === 'command';
    const targets = new Map<Rivals, number>([
      contender.node >= 24 ? [NATIVE, isCommand ? commandTarget : 1.5] : [PYTORCH, 2],
      [JAVASCRIPT, 10],
    ]);
    return [NATIVE, PYTORCH, JAVASCRIPT].flatMap((rivals) => {
      const ratio = geometricMean(times.map((row) => speed(row, contender, rivals)));
      const atLeast = targets.get(rivals);
      if (Number.isNaN(ratio)) return [];
      return [
        [
          contender.title,
          rivals.title,
          formatRatio(ratio),
          atLeast ? judge(ratio, atLeast, times, rivals) : '',
        ],
      ];
    });
  });
  return table(['steepest', 'Against', 'Ratio', 'Target'], rows);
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
