// A column that tells the target by itself is usually filled in after the fact, and will be empty when it matters.

import { Random } from '../core/random.js';
import { sampleRows } from '../core/sample.js';
import { booleanOf, numberOf } from '../data/cells/cells.js';
import type { NumberColumn, StringColumn } from '../data/table.js';
import type { Task } from '../metrics/evaluation.js';
import type { EncodedTargets } from '../targets/read-targets.js';

/** Most columns are cleared on a small sample. */
const SAMPLES = [60, 400, 5000];
const FEWEST_ROWS = 30;
/** The share of the targets' differences that may remain among rows that are alike in the column. */
const MOST_LEFT = { labels: 0.03, numbers: 0.002 };

/** Whether rows that are alike in `column` have all but the same target. `rows` hold no copies of each other. */
export function givesTargetAway(
  column: NumberColumn | StringColumn,
  isOrdered: boolean,
  task: Task,
  encodedTargets: EncodedTargets,
  rows: Uint32Array,
): boolean {
  if (rows.length < FEWEST_ROWS) return false;
  const numbers =
    column.kind === 'strings' && isOrdered
      ? column.dictionary.map((text) => numberOf(text, column.decimal) ?? booleanOf(text))
      : undefined;
  const keyOf = (row: number): number => {
    const key =
      column.kind === 'numbers'
        ? column.values[row]
        : numbers
          ? numbers[column.codes[row]]
          : column.codes[row];
    return key === undefined || Number.isNaN(key) ? Number.MAX_VALUE : key;
  };
  const { values, width } = encodedTargets;
  const largest =
    task === 'regress' ? rows.reduce((most, row) => Math.max(most, Math.abs(values[row * width])), 0) : 1;
  const difference = (a: number, b: number): number => {
    if (task === 'regress') return (values[a * width] / largest - values[b * width] / largest) ** 2;
    for (let at = 0; at < width; at++) if (values[a * width + at] !== values[b * width + at]) return 1;
    return 0;
  };

  return SAMPLES.every((size) => {
    const shuffled = new Random(0, 'leaks').shuffle(sampleRows(rows, size).slice());
    const sorted = shuffled.toSorted((a, b) => keyOf(a) - keyOf(b));
    let [anyPair, alike, pairs, differing] = [0, 0, 0, 0];
    for (let at = 1; at < sorted.length; at++) {
      const between = difference(shuffled[at], shuffled[at - 1]);
      anyPair += between;
      differing += Number(between > 0);
      if (!isOrdered && keyOf(sorted[at]) !== keyOf(sorted[at - 1])) continue;
      alike += difference(sorted[at], sorted[at - 1]);
      pairs++;
    }
    const isLast = size === SAMPLES.at(-1);
    if (differing < 10 || 2 * pairs < sorted.length) return !isLast;
    // In order of a number, the class must change once for each class but the first.
    const changes =
      task === 'classify' && isOrdered ? new Set(Array.from(sorted, (row) => values[row])).size - 1 : 0;
    const left = (alike - changes) / pairs / (anyPair / sorted.length);
    return left <= (isLast ? 1 : 10) * MOST_LEFT[task === 'regress' ? 'numbers' : 'labels'];
  });
}
