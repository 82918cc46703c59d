import { LimitError } from '../../core/errors.js';
import { ByteReader, type ByteSource, viewOf } from '../byte-reader.js';
import type { SourceTable } from '../dataset.js';
import { checkLabelCount, type LabelledRows, labelColumn, withLabels } from '../labels.js';
import type { Column } from '../table.js';
import { readArray, readArrayLabels, type StoredArray } from './array.js';
import { isElementType } from './elements.js';

const MAGIC = [0x93, ...new TextEncoder().encode('NUMPY')];
const MAX_HEADER_BYTES = 2 ** 20;
const LONGEST_LABEL = 10_000;

/** What to say of the kinds that are no matrix, by NumPy's letter for them. */
const REFUSALS: Record<string, string | undefined> = {
  O: 'pickled Python objects, which could run code when read; save it as numbers, with array.astype("float32"), or labels with array.astype(str)',
  c: 'complex numbers; save their real and imaginary parts as columns of float32',
  U: 'text, which can serve only as labels; put text to learn from in a CSV file',
  S: 'text, which can serve only as labels; put text to learn from in a CSV file',
  '[': 'records with named fields; save it as CSV, or as a plain array of float32',
};

interface Header extends Omit<StoredArray, 'type'> {
  readonly type: string;
}

/** Whether a file that starts with `head` is in NumPy's format. */
export function isNpy(head: Uint8Array): boolean {
  return MAGIC.every((byte, at) => head[at] === byte);
}

/** Reads the header of a `.npy` file of real numbers. */
export async function openNpy(source: ByteSource): Promise<StoredArray> {
  return requireNumbers(await readHeader(source));
}

/** Reads a `.npy` file of numbers or text as labels. */
export async function readNpyLabels(source: ByteSource, table: LabelledRows): Promise<Column[]> {
  const header = await readHeader(source);
  const isText = /^[US][1-9]\d*$/.test(header.type) && header.shape.slice(1).every((size) => size === 1);
  if (!isText) return readArrayLabels(requireNumbers(header), table);
  checkLabelCount(header.shape[0] ?? 1, table, source.name);
  return [labelColumn(await readStrings(header))];
}

/** Reads a matrix as `x`, and its labels, if given, as `y`. */
export async function readNpyPart(matrix: ByteSource, labels?: ByteSource): Promise<SourceTable> {
  const table = await readArray(await openNpy(matrix));
  return labels ? withLabels(table, await readNpyLabels(labels, table), labels.name) : table;
}

async function readHeader(source: ByteSource): Promise<Header> {
  const reader = new ByteReader(source);
  const start = await reader.read(8);
  const version = start[6];
  if (!isNpy(start) || version < 1 || version > 3) {
    throw reader.error('this is not a NumPy file of version 1 to 3; save it with numpy.save.');
  }
  const field = viewOf(await reader.read(version === 1 ? 2 : 4));
  const length = version === 1 ? field.getUint16(0, true) : field.getUint32(0, true);
  const text = length > MAX_HEADER_BYTES ? '' : new TextDecoder().decode(await reader.read(length));
  const descr = /['"]descr['"]:\s*(?:['"]([<>|=]?)([^'"]+)['"]|(\[))/.exec(text);
  const order = /['"]fortran_order['"]:\s*(True|False)/.exec(text);
  // Python 2 wrote an L after long integers.
  const shape = /['"]shape['"]:\s*\(((?: *\d+L? *,){0,63}(?: *\d+L?)? *)\)/.exec(text);
  if (!descr || !order || !shape) throw reader.error('the NumPy header is damaged; save the file again.');
  return {
    reader,
    shape: (shape[1].match(/\d+/g) ?? []).map(Number),
    type: descr[2] ?? descr[3],
    bigEndian: descr[1] === '>',
    columnMajor: order[1] === 'True',
  };
}

function requireNumbers({ type, ...header }: Header): StoredArray {
  if (isElementType(type)) return { ...header, type };
  const refusal = REFUSALS[type[0]] ?? `values of the type ${JSON.stringify(type)}; save it as float32`;
  throw header.reader.error(`the array holds ${refusal}.`);
}

/** Strings have a fixed width, padded with zeros: UTF-32 for the kind U, and bytes for S. */
async function readStrings({ reader, shape: [rows = 1], type, bigEndian }: Header): Promise<string[]> {
  const characters = Number(type.slice(1));
  if (characters > LONGEST_LABEL) {
    const problem = `its texts have ${characters} characters, and the limit for a label is ${LONGEST_LABEL}; check that this is the right file.`;
    throw new LimitError(problem, { file: reader.name });
  }
  const width = characters * (type[0] === 'U' ? 4 : 1);
  const utf8 = new TextDecoder();
  const strings: string[] = [];
  reader.expect(rows * width);
  while (strings.length < rows) {
    const bytes = await reader.read(width);
    const text = type[0] === 'U' ? decodeUtf32(bytes, bigEndian) : utf8.decode(bytes);
    if (text === undefined)
      throw reader.error(`label ${strings.length + 1} is damaged; save the file again.`);
    strings.push(text.split('\0', 1)[0]);
  }
  await reader.expectEnd();
  return strings;
}

function decodeUtf32(bytes: Uint8Array, bigEndian: boolean): string | undefined {
  const view = viewOf(bytes);
  let text = '';
  for (let at = 0; at < bytes.length; at += 4) {
    const codePoint = view.getUint32(at, !bigEndian);
    if (codePoint === 0) break;
    if (codePoint > 0x10ffff) return undefined;
    text += String.fromCodePoint(codePoint);
  }
  return text;
}
