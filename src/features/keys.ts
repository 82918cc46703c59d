// Whole numbers that name their rows.

/** With fewer rows than this, values are distinct by chance. */
const FEWEST_ROWS = 8;
/** A key may recur in this share of the rows, as it does where a few were saved twice. */
const MOST_TIES = 0.05;
const KEY_NAME =
  /(?:^|[^a-z])(?:id|uuid|guid|key|idx|row|rowid|serial)$|^(?:|#|no\.?|nr\.?|index|unnamed.*|__index_level_\d+__)$|.[ _](?:no|nr|num|number|code)\.?$/i;

/**
 * Distinct whole numbers are a key if they count the rows or are named like one. Measurements stay.
 * `distinctRows` gives `rows` without their exact copies, each of which repeats its key.
 */
export function keyKind(
  name: string,
  values: Float64Array,
  rows: Uint32Array,
  distinctRows: () => Uint32Array,
): 'row-number' | 'key' | undefined {
  const isNamedSo = KEY_NAME.test(name) || /[a-z](?:Id|ID|Key|No)$/.test(name);
  if (rows.length < (isNamedSo ? 3 : FEWEST_ROWS)) return undefined;
  // Most columns show in their first rows that they are no key.
  const first = rows.subarray(0, 100);
  if (!isNamedSo && tiesAmong(values, first) > first.length / 2) return undefined;
  let [least, most, empty] = [Infinity, -Infinity, 0];
  for (let at = 0; at < rows.length; at++) {
    const value = values[rows[at]];
    if (Number.isNaN(value)) empty++;
    else if (!Number.isInteger(value)) return undefined;
    if (value < least) least = value;
    if (value > most) most = value;
  }
  // Measurements this crowded would have many ties; a count with some rows removed has none.
  const countsRows = most - least < values.length * (rows.length < 20 ? 1 : 1.5);
  if ((!countsRows && !isNamedSo) || empty > MOST_TIES * rows.length) return undefined;
  // A range that is too narrow to give each row a value of its own spares the sort.
  const isDistinct = (some: Uint32Array): boolean =>
    some.length - empty - (most - least + 1) <= MOST_TIES * some.length &&
    tiesAmong(values, some) <= MOST_TIES * some.length;
  if (isDistinct(rows)) return countsRows ? 'row-number' : 'key';
  const originals = isNamedSo ? distinctRows() : rows;
  return originals.length < rows.length && originals.length >= 20 && isDistinct(originals)
    ? 'key'
    : undefined;
}

function tiesAmong(values: Float64Array, rows: Uint32Array): number {
  const sorted = Float64Array.from(rows, (row) => values[row]).sort();
  return sorted.reduce((ties, value, at) => ties + Number(value === sorted[at - 1]), 0);
}
