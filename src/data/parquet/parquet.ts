import { DataError } from '../../core/errors.js';
import { quote } from '../cells/cells.js';
import { isJpeg, isPng } from '../images/decode.js';
import { withSchemaNames } from '../match-names.js';
import { columnFromCells, isRecord, tableFromRecords } from '../records.js';
import {
  type Column,
  type ImageShape,
  type ReadOptions,
  TABLE_LIMITS,
  type Table,
  tooManyRows,
} from '../table.js';
import type { Field } from './fields.js';
import { type OpenParquet, openParquet, type ParquetFile, type ParquetPart, sum } from './file.js';

/** One file, or the parts of one table. */
export type ParquetInput = ParquetFile | ParquetPart[];

/** The row groups `first` up to `end` of a file. */
interface Groups {
  readonly file: OpenParquet;
  readonly first: number;
  readonly end: number;
}

export async function readParquet(input: ParquetInput, options: ReadOptions = {}): Promise<Table> {
  const files = await openParts(input, options);
  const all = files.map((file) => ({ file, first: 0, end: file.groups.length }));
  return new ParquetReader(options).read(all);
}

/** Reads one table for each row group, which is as finely as Parquet is meant to be read. */
export async function* readParquetChunks(
  input: ParquetInput,
  options: ReadOptions = {},
): AsyncGenerator<Table> {
  const files = await openParts(input, options);
  const groups = files.flatMap((file) =>
    file.groups.flatMap((rows, first) => (rows > 0 ? { file, first, end: first + 1 } : [])),
  );
  const reader = new ParquetReader(options);
  for (const group of groups.length > 0 ? groups : [{ file: files[0], first: 0, end: 0 }]) {
    yield await reader.read([group]);
  }
}

async function openParts(input: ParquetInput, { source }: ReadOptions): Promise<OpenParquet[]> {
  const files: OpenParquet[] = [];
  for (const part of Array.isArray(input) ? input : [{ file: input, source }])
    files.push(await openParquet(part));
  // Writers leave empty parts behind, not always with the table's columns.
  const filled = files.filter(({ groups }) => sum(groups) > 0);
  const namesOf = (file: OpenParquet): string[] => file.names.filter((name) => !file.isUnnamedIndex(name));
  for (const file of filled.slice(1)) {
    const [own, first] = [file, filled[0]].map(namesOf);
    const odd = own.find((name) => !first.includes(name)) ?? first.find((name) => !own.includes(name));
    if (odd === undefined) continue;
    const problem = `of this file and ${filled[0].source}, only one has the column ${quote(odd)}; keep one table's parts in a folder, or name one file.`;
    throw new DataError(problem, { file: file.source });
  }
  return filled.length > 0 ? filled : files.slice(0, 1);
}

/** Makes tables of successive row groups. */
class ParquetReader {
  readonly #options: ReadOptions;
  /** The size of each column of images: that of training, or else the first that is chosen. */
  readonly #images: Map<string, ImageShape>;
  #rowsBefore = 0;

  constructor(options: ReadOptions) {
    this.#options = options;
    this.#images = new Map(options.schema?.images);
  }

  async read(ranges: readonly Groups[]): Promise<Table> {
    const { source, schema } = this.#options;
    const { names, isUnnamedIndex } = ranges[0].file;
    const rows = sum(ranges.map(({ file, first, end }) => sum(file.groups.slice(first, end))));
    if (rows > TABLE_LIMITS.rows || rows * names.length > TABLE_LIMITS.values) throw tooManyRows(source);
    const columns: Column[] = [];
    const notes: string[] = [];
    // A field at a time, so that only one is ever held as JavaScript values.
    for (const name of names) {
      if (isUnnamedIndex(name) && !this.#isNeeded(name)) {
        notes.push(`Left out ${quote(name)}, the index that pandas stored; give it a name if it is data.`);
        continue;
      }
      for (const field of await joinedFields(name, ranges)) {
        const made = field.binary ? await this.#binaryColumn(field) : columnsOf(field, source);
        if (made) columns.push(...made);
        else
          notes.push(
            `Left out ${quote(field.name)}, whose bytes are neither PNG nor JPEG; if they are text, store them as strings.`,
          );
      }
    }
    const table = { rows, columns, source, rowsBefore: this.#rowsBefore, notes: schema ? [] : notes };
    this.#rowsBefore += rows;
    return withSchemaNames(table, schema);
  }

  #isNeeded(name: string): boolean {
    const { inputs = [], targets = [] } = this.#options.schema ?? {};
    return inputs.includes(name) || targets.includes(name);
  }

  async #binaryColumn({ name, cells }: Field): Promise<Column[] | undefined> {
    const { source, schema, imageSize } = this.#options;
    const files = cells.map((cell) => (cell instanceof Uint8Array && cell.length > 0 ? cell : undefined));
    if (!this.#images.has(name) && !files.some((bytes) => bytes && (isPng(bytes) || isJpeg(bytes)))) {
      // A model that was trained on this column as text says what the bytes are.
      if (!this.#isNeeded(name)) return undefined;
      const decoder = new TextDecoder();
      return [
        columnFromCells(
          name,
          files.map((bytes) => bytes && decoder.decode(bytes)),
        ),
      ];
    }
    if (schema && !this.#images.has(name) && !this.#isNeeded(name)) return undefined;
    const { readImageCells } = await import('../images/images.js');
    const place = { source, rowsBefore: this.#rowsBefore };
    const column = await readImageCells(name, files, place, this.#images.get(name) ?? imageSize);
    this.#images.set(name, column.image as ImageShape);
    return [column];
  }
}

async function joinedFields(name: string, ranges: readonly Groups[]): Promise<Field[]> {
  const parts: Field[][] = [];
  for (const { file, first, end } of ranges) parts.push(await file.read(name, first, end));
  if (parts.length === 1) return parts[0];
  return parts[0].map((field) => {
    const own = parts.map((fields, at) => {
      const found = fields.find((other) => other.name === field.name);
      if (found) return found;
      const problem = `this part lacks the column ${quote(field.name)}; write all the parts with one schema.`;
      throw new DataError(problem, { file: ranges[at].file.source });
    });
    return {
      ...field,
      cells: own.flatMap(({ cells }) => cells),
      optional: own.some(({ optional }) => optional),
    };
  });
}

function columnsOf({ name, cells, optional }: Field, source: string | undefined): readonly Column[] {
  if (!cells.some(isRecord)) return [{ ...columnFromCells(name, cells), ...(optional && { optional }) }];
  // Maps and JSON have fields that only their cells name.
  const records = cells.map((cell) => (cell === null ? {} : { [name]: cell }));
  return tableFromRecords(records, { source }).columns;
}
