import { join } from 'node:path';
import { ACCURACY_SETS, folderOf } from '../accuracy-sets.js';
import { dataPath } from '../data/prepare.js';
import type { Machine } from '../machine.js';
import type { Options } from '../options.js';
import { runJson } from '../process.js';
import { formatQuantity, formatRatio, type Section, seconds, table } from '../report/section.js';
import type { SolvingRun } from '../runners/solve-linear.js';

const WITHIN = 1e-3;

/** L-BFGS beside scikit-learn's `LogisticRegression`, with the same features and penalty. */
export async function lbfgs(machine: Machine, options: Options): Promise<Section> {
  const rows: string[][] = [];
  const problems: string[] = [];
  for (const set of ACCURACY_SETS.filter(({ name }) =>
    ['adult', 'letter', 'optdigits', 'banking77'].includes(name),
  )) {
    const prefix = dataPath('linear');
    const job = { path: join(folderOf(set, options), 'train.csv'), target: set.targets[0], prefix };
    const { result: ours } = await runJson<SolvingRun>(machine.runner('solve-linear', job));
    let theirs = { seconds: Number.NaN, difference: Number.NaN };
    if (machine.has('sklearn'))
      theirs = (
        await runJson<typeof theirs>(machine.python('solve_sklearn', { ...ours, prefix, within: WITHIN }))
      ).result;
    if (theirs.difference > WITHIN)
      problems.push(`On ${set.name}, a probability differs by ${theirs.difference}.`);
    const ratio = theirs.seconds / ours.seconds;
    rows.push([
      `${set.name}, ${ours.rows} x ${ours.columns}${ours.sparse ? ', sparse' : ''}`,
      Number.isNaN(theirs.difference) ? '-' : theirs.difference.toExponential(1),
      String(ours.steps),
      ...[ours, theirs].map((run) => formatQuantity(seconds(run.seconds))),
      formatRatio(ratio),
    ]);
  }
  const header = ['Set', 'Largest difference', 'Steps', 'steepest', 'scikit-learn', 'Ratio'];
  return { blocks: [table(header, rows)], problems };
}
