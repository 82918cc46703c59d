import { DataError } from '../core/errors.js';
import type { ByteSource } from './byte-reader.js';
import { isCode } from './cells/cells.js';
import { Dictionary } from './columns.js';
import type { SourceTable } from './dataset.js';
import { readLines } from './lines.js';
import type { Column, Table } from './table.js';

const NUMBER = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;
/** A file of labels with this many more lines than double spacing explains is not read to its end. */
const SPARE_LINES = 2 ** 20;

/** The column `y`: numbers if every label is one, and otherwise text. */
export function labelColumn(labels: readonly string[]): Column {
  if (labels.every((label) => NUMBER.test(label) && !isCode(label))) {
    return { kind: 'numbers', name: 'y', values: Float64Array.from(labels, Number) };
  }
  const dictionary = new Dictionary('y');
  const codes = Int32Array.from(labels, (label) => dictionary.code(label));
  return { kind: 'strings', name: 'y', codes, dictionary: dictionary.entries };
}

/** The rows that labels are for. */
export type LabelledRows = Pick<Table, 'rows' | 'source'>;

/** Refuses `count` labels unless there is one for each row. A file that counts its labels is checked unread. */
export function checkLabelCount(count: number, { rows, source }: LabelledRows, file: string): void {
  if (count === rows) return;
  const hint = count === rows + 1 ? ' If its first line is a heading, remove that line.' : '';
  const problem = `there are ${count} labels for the ${rows} rows of ${source}`;
  throw new DataError(`${problem}; give one label for each row.${hint}`, { file });
}

/** Reads one label a line. The number of `rows` tells whether blank lines and the first line are labels. */
export async function readLabelLines(source: ByteSource, rows: number, encoding?: string): Promise<Column> {
  const lines: string[] = [];
  for await (const some of readLines(source, encoding)) {
    for (const line of some) lines.push(line.trim().replace(/^"(.*)"$/, '$1'));
    if (lines.length > 2 * rows + SPARE_LINES) {
      const problem = `there are over ${2 * rows + SPARE_LINES} lines for ${rows} rows; give one label for each row.`;
      throw new DataError(problem, { file: source.name });
    }
  }
  while (lines.length > rows && lines.at(-1) === '') lines.pop();
  const labels = lines.length > rows ? lines.filter((line) => line !== '') : lines;
  const hasHeading = labels.length === rows + 1 && !NUMBER.test(labels[0]) && !labels.includes(labels[0], 1);
  return labelColumn(hasHeading ? labels.slice(1) : labels);
}

/** Adds label columns to a table, in place of those that it came with. */
export function withLabels(table: SourceTable, labels: readonly Column[], file: string): SourceTable {
  const [first] = labels;
  const count = first.kind === 'strings' ? first.codes.length : (first.values as Float64Array).length;
  checkLabelCount(count, table, file);
  const kept = table.columns.filter(({ name }) => !table.target?.includes(name));
  const clash = kept.find(({ name }) => labels.some((label) => label.name === name));
  if (clash) {
    const problem = `the labels in ${file} take this name; rename the column, or give it as \`target\` in their place.`;
    throw new DataError(problem, { file: table.source, column: clash.name });
  }
  return { ...table, columns: [...kept, ...labels], target: labels.map(({ name }) => name) };
}
