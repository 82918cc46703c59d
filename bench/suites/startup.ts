import { join } from 'node:path';
import { dataPath } from '../data/prepare.js';
import type { Machine } from '../machine.js';
import type { Options } from '../options.js';
import { DOWNLOADS } from '../paths.js';
import { type Argv, type Finished, quickest, run, runJson } from '../process.js';
import {
  comparisonTable,
  formatPercent,
  formatQuantity,
  mebibytes,
  type Section,
  seconds,
  table,
} from '../report/section.js';

/** PyTorch trains until it is this accurate, so that both sides do a like job. */
const ACCURACY = 0.983;
const MOST_EPOCHS = 6;
const TRIES = 3;

interface Tested extends Finished {
  readonly result: { readonly test: { readonly accuracy: number } };
}

export async function startup(machine: Machine, options: Options): Promise<Section> {
  const source = options.images.mnist;
  const model = dataPath('startup.safetensors');
  const ours = await bestTested(machine.command('train', source, '--out', model, '--json'));
  const folder = source === 'mnist' ? join(DOWNLOADS, source) : source;
  const theirs = machine.has('torch') ? await timeTorch(machine, folder) : undefined;
  const comparisons = comparisonTable([
    {
      measure: '`steepest train mnist`',
      ours: seconds(ours.seconds),
      against: 'PyTorch',
      theirs: theirs?.seconds ?? Number.NaN,
    },
    {
      measure: 'Its peak memory',
      ours: mebibytes(ours.mebibytes),
      against: 'PyTorch',
      theirs: theirs?.mebibytes ?? Number.NaN,
    },
  ]);
  const reached = [
    `steepest reached ${formatPercent(ours.result.test.accuracy)} on the test images.`,
    ...(theirs
      ? [`PyTorch reached ${formatPercent(theirs.result.test.accuracy)} in ${theirs.epochs} epochs.`]
      : []),
  ];
  const short = [
    ['Node with nothing to do', [machine.nodes[0].path, '--eval', '']],
    ['`steepest --help`', machine.command('--help')],
    ['`steepest train digits`', machine.command('train', 'digits', '--out', dataPath('digits.safetensors'))],
    ['`steepest evaluate` on the 10,000 test images', machine.command('evaluate', model, source)],
  ] as const;
  const rows: string[][] = [];
  for (const [title, argv] of short) {
    const best = await quickest(TRIES, () => run(argv));
    rows.push([title, formatQuantity(seconds(best.seconds)), formatQuantity(mebibytes(best.mebibytes))]);
  }
  return { blocks: [comparisons, reached.join(' '), table(['Process', 'Time', 'Peak memory'], rows)] };
}

function bestTested(argv: Argv): Promise<Tested> {
  return quickest(TRIES, () => runJson<Tested['result']>(argv));
}

/** The quickest process that reaches the accuracy, or the longest tried if none does. */
async function timeTorch(machine: Machine, folder: string): Promise<Tested & { epochs: number }> {
  const script = (epochs: number, oneDnn: boolean): Argv =>
    machine.python('whole_torch', { folder, epochs, oneDnn });
  for (let epochs = 2; ; epochs++) {
    const reaching: Tested[] = [];
    for (const oneDnn of [false, true]) {
      const { result } = await runJson<Tested['result']>(script(epochs, oneDnn));
      if (result.test.accuracy >= ACCURACY || epochs === MOST_EPOCHS) {
        reaching.push(await bestTested(script(epochs, oneDnn)));
      }
    }
    const [best] = reaching.sort((a, b) => a.seconds - b.seconds);
    if (best) return { ...best, epochs };
  }
}
