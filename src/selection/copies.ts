// Copies of a row flatter a score if they fall on both sides of a split. Rows that only happen to be equal do not:
// new rows will be equal to them too, and keeping them together would hide their values from training.

import { isSparse, type Matrix } from '../core/matrix.js';
import { sampleRows } from '../core/sample.js';
import { distinctRows, firstEqualRows } from '../data/equal-rows.js';
import type { Column } from '../data/table.js';
import type { ColumnPlans } from '../features/choose-kinds.js';
import type { EncodedTargets } from '../targets/read-targets.js';

export interface Copies {
  /** The rows that repeat an earlier one. */
  readonly count: number;
  /** The rows that have a copy, or are one. */
  readonly rows?: Uint32Array;
  /** For each row of the table, the first row that it is a copy of. Absent if there are none. */
  readonly groups?: Uint32Array;
  /** Whether most of the rows that are equal to another are so by chance. */
  readonly repeatsByChance?: boolean;
}

/** With more values than this in a column of numbers, dates, text or vectors, rows are not equal by chance. */
const FEW_VALUES = 24;
/** The items of a vector up to this long are judged as the columns of a table are. */
const SHORT_VECTOR = 256;
const SAMPLE_ROWS = 2000;

export function findCopies(
  inputs: readonly Column[],
  plans: ColumnPlans,
  encodedTargets: EncodedTargets,
): Copies {
  const { rows, values, width } = encodedTargets;
  const firsts = firstEqualRows({ columns: inputs, rows });
  const sizes = new Uint32Array(rows.length);
  const isMixed = new Uint8Array(rows.length);
  firsts.forEach((first, at) => {
    sizes[first]++;
    for (let item = 0; first !== at && item < width; item++) {
      if (values[rows[at] * width + item] !== values[rows[first] * width + item]) isMixed[first] = 1;
    }
  });
  const repeated = firsts.filter((first, at) => first === at && sizes[at] > 1);
  if (repeated.length === 0 || inputs.length === 0) return { count: 0 };
  // Copies have the same target too.
  if (2 * repeated.filter((at) => isMixed[at]).length > repeated.length)
    return { count: 0, repeatsByChance: true };

  const isLikely = haveManyValues(inputs, plans, sampleRows(rows, SAMPLE_ROWS))
    ? undefined
    : chanceTest(inputs, rows);
  const isCopied = new Uint8Array(rows.length);
  for (const at of repeated) isCopied[at] = Number(!isLikely || !(isMixed[at] || isLikely(at, sizes[at])));

  const groups = Uint32Array.from({ length: values.length / width }, (_, row) => row);
  let [count, equal] = [0, 0];
  firsts.forEach((first, at) => {
    if (first === at) return;
    equal++;
    if (isCopied[first]) [groups[rows[at]], count] = [rows[first], count + 1];
  });
  return {
    count,
    ...(count > 0 && { groups, rows: rows.filter((_, at) => isCopied[firsts[at]]) }),
    repeatsByChance: 2 * count < equal,
  };
}

/** How many of the `test` rows have the inputs and the target of one of the `training` rows. One model encoded both. */
export function countRepeats(
  training: { x: Matrix; encodedTargets: EncodedTargets },
  test: { x: Matrix; encodedTargets: EncodedTargets },
): number {
  const sets = [training, test].map(({ x, encodedTargets: { rows, values, width } }) => {
    const target = {
      kind: 'numbers',
      name: 'y',
      values: width === 1 ? new Float64Array(values) : new Float64Array(x.rows),
    } as const;
    return { columns: [{ kind: 'vectors', name: 'x', values: x } as const, target], rows };
  });
  const { length } = training.encodedTargets.rows;
  return firstEqualRows(...sets)
    .subarray(length)
    .reduce((count, first) => count + Number(first < length), 0);
}

function haveManyValues(inputs: readonly Column[], plans: ColumnPlans, rows: Uint32Array): boolean {
  const ordered = inputs.filter(
    ({ name }) => !['category', 'boolean', 'tags'].includes(plans.get(name)?.kind as string),
  );
  for (const column of itemColumns(ordered, rows))
    if (distinctRows([column], rows).length > FEW_VALUES) return true;
  return false;
}

/** Tells whether `size` rows could well be equal to the one at a position by chance, given how common its values are. */
function chanceTest(inputs: readonly Column[], rows: Uint32Array): (at: number, size: number) => boolean {
  const expected = new Float64Array(rows.length).fill(rows.length);
  const rarest = new Uint32Array(rows.length).fill(rows.length);
  let columns = 0;
  for (const column of itemColumns(inputs, rows)) {
    columns++;
    const counts = equalCounts(column, rows);
    for (let at = 0; at < rows.length; at++) {
      expected[at] *= counts[at] / rows.length;
      rarest[at] = Math.min(rarest[at], counts[at]);
    }
  }
  // Columns may follow from each other, as a country from a city. Then the rows of one value are all equal.
  return (at, size) => 3 * expected[at] >= size || (2 * size > rarest[at] && (columns <= 4 || size >= 10));
}

/** For each of `rows`, how many of them have its value. */
function equalCounts(column: Column, rows: Uint32Array): Uint32Array {
  const firsts = firstEqualRows({ columns: [column], rows });
  const counts = new Uint32Array(rows.length);
  for (let at = 0; at < rows.length; at++) counts[firsts[at]]++;
  for (let at = 0; at < rows.length; at++) counts[at] = counts[firsts[at]];
  return counts;
}

/** A short vector as a column for each item in turn, filled in at `rows`. */
function* itemColumns(inputs: readonly Column[], rows: Uint32Array): Generator<Column> {
  for (const column of inputs) {
    if (column.kind !== 'vectors' || isSparse(column.values) || column.values.columns > SHORT_VECTOR) {
      yield column;
      continue;
    }
    const { rows: count, columns, values } = column.values;
    const items = new Float64Array(count);
    for (let item = 0; item < columns; item++) {
      for (const row of rows) items[row] = values[row * columns + item];
      yield { kind: 'numbers', name: column.name, values: items };
    }
  }
}
