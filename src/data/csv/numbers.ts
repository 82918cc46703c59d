// Rows of plain numbers mean the same wherever they lie in a file, so they can be read apart from the rest.

import type { DecimalMark } from '../cells/cells.js';
import { decodeUtf8 } from '../text-stream.js';
import { ColumnGatherer } from './column.js';
import { addPlainRows, SPARE_BYTES } from './plain.js';
import type { Dialect } from './split.js';

const BLOCK_BYTES = 2 ** 17;

/** What a reader has learned of a file whose columns are all numbers so far. */
export interface NumberForm {
  readonly dialect: Dialect;
  readonly decimal: DecimalMark;
  readonly oddStarts: ReadonlySet<string>;
  readonly takesFractions: readonly boolean[];
}

export interface NumberRows {
  readonly columns: readonly Float64Array[];
  /** How much of the file they took. */
  readonly bytes: number;
  readonly lines: number;
}

/**
 * Reads up to `size` bytes of whole lines, and stops at the first odd row. Gives nothing if a cell is text.
 * `read` fills a buffer from a position among those bytes, and gives how far it filled it.
 */
export function readNumberRows(
  form: NumberForm,
  size: number,
  read: (buffer: Uint8Array, position: number) => number,
): NumberRows | undefined {
  const { dialect, decimal, oddStarts } = form;
  const columns = form.takesFractions.map((takesFractions) =>
    Object.assign(new ColumnGatherer('', undefined, {}), { takesFractions }),
  );
  const buffer = new Uint8Array(BLOCK_BYTES + SPARE_BYTES);
  let [rows, bytes, emptyLines] = [0, 0, 0];
  while (bytes < size) {
    const length = read(buffer.subarray(0, Math.min(BLOCK_BYTES, size - bytes)), bytes);
    const end = buffer.subarray(0, length).lastIndexOf(10) + 1;
    const text = (): string => decodeUtf8(buffer.subarray(0, end), undefined);
    const block = { bytes: buffer, end, text, at: 0, extraBytes: 0, emptyLines: 0 };
    const room = Math.ceil(end / columns.length);
    const likely = Math.ceil((1.25 * rows * size) / Math.max(bytes, 1)) + room;
    for (const column of columns) column.reserve(rows, room, likely, decimal);
    rows += addPlainRows(block, dialect, decimal, oddStarts, columns, rows, room);
    if (columns.some(({ numbers }) => !numbers)) return undefined;
    bytes += block.at;
    emptyLines += block.emptyLines;
    if (end === 0 || block.at < end) break;
  }
  return {
    columns: columns.map(({ numbers }) => (numbers as Float64Array).subarray(0, rows)),
    bytes,
    lines: rows + emptyLines,
  };
}
