import { LimitError } from '../../core/errors.js';
import type { DenseMatrix } from '../../core/matrix.js';
import type { ByteReader } from '../byte-reader.js';
import { checkLabelCount, type LabelledRows } from '../labels.js';
import { type Column, type ImageShape, TABLE_LIMITS, type Table, type VectorColumn } from '../table.js';
import { decodeElements, type ElementType, elementSize } from './elements.js';

/** Values converted at a time, which bounds the memory needed beside the result. */
const BLOCK_VALUES = 2 ** 16;

/** An array file whose header has been read. The first dimension counts its rows. */
export interface StoredArray {
  readonly reader: ByteReader;
  readonly shape: readonly number[];
  readonly type: ElementType;
  readonly bigEndian: boolean;
  /** The first index runs fastest, as in Fortran. */
  readonly columnMajor: boolean;
}

/** Reads the whole array as the vector column `x`. */
export async function readArray(array: StoredArray): Promise<Table> {
  const { rows, columns } = checkSize(array);
  const table = toTable(array, await readRows(array, rows, columns));
  await array.reader.expectEnd();
  return table;
}

/** Reads the array a few rows at a time, unless its order scatters each row over the whole file. */
export async function* readArrayChunks(array: StoredArray): AsyncGenerator<Table> {
  if (array.columnMajor) return yield await readArray(array);
  const { rows, columns } = checkSize(array, Infinity);
  const step = Math.ceil((16 * BLOCK_VALUES) / Math.max(columns, 64));
  for (let row = 0; row < rows; row += step) {
    const values = await readRows(array, Math.min(step, rows - row), columns);
    yield { ...toTable(array, values), rowsBefore: row };
  }
  await array.reader.expectEnd();
}

/** Reads the array as labels, in float64 so that large whole numbers stay exact: one column for each of its own. */
export async function readArrayLabels(array: StoredArray, table: LabelledRows): Promise<Column[]> {
  const { rows, columns } = checkSize(array);
  checkLabelCount(rows, table, array.reader.name);
  if (array.shape.length > 2) {
    throw array.reader.error(`labels need one or two dimensions, and this array has ${array.shape.length}.`);
  }
  if (columns > TABLE_LIMITS.columns) {
    const problem = `each row has ${columns} labels, and the limit is ${TABLE_LIMITS.columns}; check that this is the right file.`;
    throw new LimitError(problem, { file: array.reader.name });
  }
  const values = await fill(array, allocate(array, Float64Array, rows * columns));
  await array.reader.expectEnd();
  return Array.from({ length: columns }, (_, column) => {
    const own = new Float64Array(rows);
    for (let row = 0; row < rows; row++) own[row] = values[row * columns + column];
    return { kind: 'numbers', name: columns === 1 ? 'y' : `y${column + 1}`, values: own };
  });
}

function checkSize(
  { reader, shape, type }: StoredArray,
  maxValues: number = TABLE_LIMITS.values,
): { rows: number; columns: number } {
  const rows = shape[0] ?? 1;
  const columns = shape.slice(1).reduce((product, size) => product * size, 1);
  const described = `its header gives the shape ${shape.join(' x ')}`;
  if (rows * columns === 0) throw reader.error(`the array is empty: ${described}.`);
  reader.expect(rows * columns * elementSize(type));
  if (rows > TABLE_LIMITS.rows || columns > TABLE_LIMITS.values || rows * columns > maxValues) {
    const limit = `the limit is ${TABLE_LIMITS.rows} rows and ${TABLE_LIMITS.values} values`;
    throw new LimitError(`${described}, and ${limit}. If the file is not damaged, use a part of it.`, {
      file: reader.name,
    });
  }
  return { rows, columns };
}

async function readRows(array: StoredArray, rows: number, columns: number): Promise<DenseMatrix> {
  const count = rows * columns;
  const bytes = array.type === 'u1';
  if (bytes && !array.columnMajor) return { rows, columns, values: await array.reader.read(count) };
  const target = allocate<Uint8Array | Float32Array>(array, bytes ? Uint8Array : Float32Array, count);
  return { rows, columns, values: await fill(array, target) };
}

function allocate<T>({ reader }: StoredArray, Values: new (count: number) => T, count: number): T {
  try {
    return new Values(count);
  } catch (cause) {
    const problem = `there is not enough memory for its ${count} values; use a part of the file.`;
    throw new LimitError(problem, { file: reader.name }, { cause });
  }
}

/** Converts the next values, block by block, into `target` in row-major order. */
async function fill<T extends Uint8Array | Float32Array | Float64Array>(
  { reader, shape, type, bigEndian, columnMajor }: StoredArray,
  target: T,
): Promise<T> {
  for (let at = 0; at < target.length; at += BLOCK_VALUES) {
    const count = Math.min(BLOCK_VALUES, target.length - at);
    const block = decodeElements(await reader.read(count * elementSize(type)), type, bigEndian);
    if (columnMajor) scatter(block, at, shape, target);
    else target.set(block, at);
  }
  return target;
}

/** Places `block`, which starts at position `start` in column-major order, where row-major order wants it. */
function scatter(
  block: ArrayLike<number>,
  start: number,
  [rows = 1, ...rest]: readonly number[],
  target: Uint8Array | Float32Array | Float64Array,
): void {
  const columns = target.length / rows;
  for (let at = 0; at < block.length; ) {
    let column = 0;
    let stored = Math.floor((start + at) / rows);
    for (const size of rest) {
      column = column * size + (stored % size);
      stored = Math.floor(stored / size);
    }
    for (let row = (start + at) % rows; row < rows && at < block.length; row++) {
      target[row * columns + column] = block[at++];
    }
  }
}

function toTable(array: StoredArray, values: DenseMatrix): Table {
  const x: VectorColumn = { kind: 'vectors', name: 'x', values, image: imageShape(array) };
  return { rows: values.rows, columns: [x], source: array.reader.name };
}

/** Bytes of shape rows x height x width, with or without one or three channels, are images. */
function imageShape({ shape, type }: StoredArray): ImageShape | undefined {
  const [, height, width, channels = 1] = shape;
  const isImage = type === 'u1' && [3, 4].includes(shape.length) && [1, 3].includes(channels);
  return isImage ? { height, width, channels } : undefined;
}
