import { ACCURACY_SETS, type AccuracySet, dataArguments, type Figure, folderOf } from '../accuracy-sets.js';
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

const SEEDS = [0, 1, 2];
const FIGURE_NAMES = { accuracy: 'accuracy', rmse: 'RMSE', microF1: 'micro F1' };
const CALIBRATION_GOAL = 0.02;

interface Trained {
  readonly seconds: number;
  readonly test: Record<Figure | 'calibrationError', number>;
}

interface PeerRun {
  readonly figure: number;
  readonly seconds: number;
}

/** `auto` on every set, beside scikit-learn and LightGBM at their defaults. */
export async function accuracy(machine: Machine, options: Options): Promise<Section> {
  const rows: string[][] = [];
  const times = new Map<AccuracySet, { ours: number; theirs: number }>();
  const calibrations: string[][] = [];
  for (const set of ACCURACY_SETS) {
    const folder = folderOf(set, options);
    const runs = await trainSeeds(machine, dataArguments(set, folder));
    const peer = async (model: string): Promise<PeerRun> => {
      if (!machine.has(model === 'trees' ? 'lightgbm' : 'sklearn'))
        return { figure: Number.NaN, seconds: Number.NaN };
      return (await runJson<PeerRun>(machine.python('accuracy_peers', { ...set, folder, model }))).result;
    };
    const theirs = await peer('network');
    const trees = set.kind === 'tables' ? (await peer('trees')).figure : Number.NaN;
    times.set(set, { ours: meanOf(runs, (run) => run.seconds), theirs: theirs.seconds });
    const peers = [
      write(theirs.figure, set.figure),
      formatQuantity(seconds(theirs.seconds)),
      write(trees, set.figure),
    ];
    rows.push([
      `${set.name}, ${FIGURE_NAMES[set.figure]}`,
      ...ownCells(runs, set.figure, set.goal),
      ...peers,
    ]);
    if (set.figure === 'accuracy') calibrations.push(calibrationRow(set.name, runs));
  }
  const mnist = await trainSeeds(machine, [options.images.mnist]);
  rows.push(['MNIST, accuracy', ...ownCells(mnist, 'accuracy', 0.983), '-', '-', '-']);
  calibrations.push(calibrationRow('MNIST', mnist));

  const together = (measure: string, counts: (set: AccuracySet) => boolean, atLeast: number) => {
    const total = (side: 'ours' | 'theirs'): number =>
      [...times].reduce((sum, [set, time]) => sum + (counts(set) ? time[side] : 0), 0);
    return {
      measure,
      ours: seconds(total('ours')),
      against: 'scikit-learn',
      theirs: total('theirs'),
      target: { atLeast },
    };
  };
  return {
    blocks: [
      table(['Set', 'steepest', 'Range', 'Target', 'Time', 'scikit-learn', 'Its time', 'LightGBM'], rows),
      comparisonTable([
        together(
          'The six tables with one target',
          ({ kind, targets }) => kind === 'tables' && targets.length === 1,
          2,
        ),
        together('banking77', ({ kind }) => kind === 'text', 4),
      ]),
      table(['Set', 'Expected calibration error', 'Target'], calibrations),
    ],
  };
}

/** `--preset best` on the images. */
export async function best(machine: Machine, { images }: Options): Promise<Section> {
  const sets = [
    ['MNIST', images.mnist, 0.995],
    ['Fashion-MNIST', images['fashion-mnist'], 0.905],
  ] as const;
  const rows: string[][] = [];
  for (const [name, source, goal] of sets)
    rows.push([name, ...ownCells(await trainSeeds(machine, [source, '--preset', 'best']), 'accuracy', goal)]);
  return { blocks: [table(['Set', 'Accuracy', 'Range', 'Target', 'Time'], rows)] };
}

async function trainSeeds(machine: Machine, data: readonly string[]): Promise<Trained[]> {
  const runs: Trained[] = [];
  for (const seed of SEEDS)
    runs.push(
      (await runJson<Trained>(machine.command('train', ...data, '--seed', String(seed), '--json', '--quiet')))
        .result,
    );
  return runs;
}

/** The mean, the range, the target and the time. */
function ownCells(runs: readonly Trained[], figure: Figure, goal: number): string[] {
  const values = runs.map(({ test }) => test[figure]);
  const mean = meanOf(runs, ({ test }) => test[figure]);
  // The mean of three equal figures may round to just under them.
  const met = figure === 'rmse' ? mean <= goal : mean >= goal - 1e-12;
  return [
    write(mean, figure),
    `${write(Math.min(...values), figure)} to ${write(Math.max(...values), figure)}`,
    `${write(goal, figure)}, ${met ? 'met' : '**missed**'}`,
    formatQuantity(seconds(meanOf(runs, (run) => run.seconds))),
  ];
}

function calibrationRow(name: string, runs: readonly Trained[]): string[] {
  const error = meanOf(runs, ({ test }) => test.calibrationError);
  const hasGoal = ['adult', 'letter', 'MNIST'].includes(name);
  return [
    name,
    error.toFixed(4),
    hasGoal ? `< ${CALIBRATION_GOAL}, ${error < CALIBRATION_GOAL ? 'met' : '**missed**'}` : '',
  ];
}

function meanOf(runs: readonly Trained[], figureOf: (run: Trained) => number): number {
  return runs.reduce((sum, run) => sum + figureOf(run), 0) / runs.length;
}

function write(value: number, figure: Figure): string {
  if (!Number.isFinite(value)) return '-';
  if (figure === 'accuracy') return formatPercent(value);
  return value < 10 ? value.toFixed(3) : Math.round(value).toLocaleString('en');
}
