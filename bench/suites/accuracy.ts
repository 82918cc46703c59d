import { ACCURACY_SETS, type AccuracySet, dataArguments, folderOf, type Metric } from '../accuracy-sets.js';
import type { Machine } from '../machine.js';
import type { Options } from '../options.js';
import { runJson } from '../process.js';
import {
  comparisonTable,
  formatPercent,
  formatQuantity,
  type Section,
  seconds,
  table,
} from '../report/section.js';
import { mean } from '../statistics.js';

const METRIC_NAMES = { accuracy: 'accuracy', rmse: 'RMSE', microF1: 'micro F1' };

interface Trained {
  readonly seconds: number;
  readonly test: Record<Metric | 'calibrationError', number>;
}

interface PeerRun {
  readonly metric: number;
  readonly seconds: number;
}

/** `auto` on every set, beside scikit-learn and LightGBM at their defaults. */
export async function accuracy(machine: Machine, options: Options): Promise<Section> {
  const rows: string[][] = [];
  const times = new Map<AccuracySet, { ours: number; theirs: number }>();
  const calibrations: string[][] = [];
  for (const set of ACCURACY_SETS) {
    const folder = folderOf(set, options);
    const runs = await trainSeeds(machine, options, dataArguments(set, folder));
    const peer = async (model: string): Promise<PeerRun> => {
      if (!machine.has(model === 'trees' ? 'lightgbm' : 'sklearn'))
        return { metric: Number.NaN, seconds: Number.NaN };
      return (await runJson<PeerRun>(machine.python('accuracy_peers', { ...set, folder, model }))).result;
    };
    const theirs = await peer('network');
    const trees = set.kind === 'tables' ? (await peer('trees')).metric : Number.NaN;
    times.set(set, { ours: meanOf(runs, (run) => run.seconds), theirs: theirs.seconds });
    const peers = [
      write(theirs.metric, set.metric),
      formatQuantity(seconds(theirs.seconds)),
      write(trees, set.metric),
    ];
    rows.push([`${set.name}, ${METRIC_NAMES[set.metric]}`, ...ownCells(runs, set.metric), ...peers]);
    if (set.metric === 'accuracy') calibrations.push(calibrationRow(set.name, runs));
  }
  const mnist = await trainSeeds(machine, options, [options.images.mnist]);
  rows.push(['MNIST, accuracy', ...ownCells(mnist, 'accuracy'), '-', '-', '-']);
  calibrations.push(calibrationRow('MNIST', mnist));

  const together = (measure: string, counts: (set: AccuracySet) => boolean) => {
    const total = (side: 'ours' | 'theirs'): number =>
      [...times].reduce((sum, [set, time]) => sum + (counts(set) ? time[side] : 0), 0);
    return {
      measure,
      ours: seconds(total('ours')),
      against: 'scikit-learn',
      theirs: total('theirs'),
    };
  };
  return {
    blocks: [
      table(['Set', 'steepest', 'Range', 'Time', 'scikit-learn', 'Its time', 'LightGBM'], rows),
      comparisonTable([
        together(
          'The six tables with one target',
          ({ kind, targets }) => kind === 'tables' && targets.length === 1,
        ),
        together('banking77', ({ kind }) => kind === 'text'),
      ]),
      table(['Set', 'Expected calibration error'], calibrations),
    ],
  };
}

/** `--preset best` on the images. */
export async function best(machine: Machine, options: Options): Promise<Section> {
  const { images } = options;
  const sets = [
    ['MNIST', images.mnist],
    ['Fashion-MNIST', images['fashion-mnist']],
  ] as const;
  const rows: string[][] = [];
  for (const [name, source] of sets)
    rows.push([
      name,
      ...ownCells(await trainSeeds(machine, options, [source, '--preset', 'best']), 'accuracy'),
    ]);
  return { blocks: [table(['Set', 'Accuracy', 'Range', 'Time'], rows)] };
}

async function trainSeeds(machine: Machine, { seeds }: Options, data: readonly string[]): Promise<Trained[]> {
  const runs: Trained[] = [];
  for (const seed of seeds)
    runs.push(
      (await runJson<Trained>(machine.command('train', ...data, '--seed', String(seed), '--json', '--quiet')))
        .result,
    );
  return runs;
}

/** The mean, the range and the time. */
function ownCells(runs: readonly Trained[], metric: Metric): string[] {
  const values = runs.map(({ test }) => test[metric]);
  return [
    write(mean(values), metric),
    `${write(Math.min(...values), metric)} to ${write(Math.max(...values), metric)}`,
    formatQuantity(seconds(meanOf(runs, (run) => run.seconds))),
  ];
}

function calibrationRow(name: string, runs: readonly Trained[]): string[] {
  return [name, meanOf(runs, ({ test }) => test.calibrationError).toFixed(4)];
}

function meanOf(runs: readonly Trained[], metricOf: (run: Trained) => number): number {
  return mean(runs.map(metricOf));
}

function write(value: number, metric: Metric): string {
  if (!Number.isFinite(value)) return '-';
  if (metric === 'accuracy') return formatPercent(value);
  return value < 10 ? value.toFixed(3) : Math.round(value).toLocaleString('en');
}
