// What a Parquet file's fields mean, beyond the values that hyparquet gives.

import type { FileMetaData, SchemaElement, SchemaTree } from 'hyparquet';
import { arrowDurations } from '../arrow-schema.js';
import { viewOf } from '../byte-reader.js';
import { clockText } from '../clock-text.js';

const TICKS_A_SECOND: Record<string, number | undefined> = { MILLIS: 1e3, MICROS: 1e6, NANOS: 1e9 };
const SECONDS_A_DAY = 86_400;
/** As in DuckDB and PostgreSQL. */
const DAYS_A_MONTH = 30;
/** What pandas and Dask call an index that has no name of its own. */
const UNNAMED_INDEX = /^__(index_level_\d+|null_dask_index)__$/;
/** What fastparquet calls one. */
const DEFAULT_INDEX = /^(index|level_\d+)$/;

/** The cells of one column of the table. */
export interface Field {
  readonly name: string;
  readonly cells: unknown[];
  /** The cells are bytes that are not marked as text, or lists of such. */
  readonly binary?: boolean;
  /** It belongs to a struct that some rows lack. */
  readonly optional?: boolean;
}

interface PandasMetadata {
  readonly index_columns?: readonly unknown[];
  readonly columns?: readonly { readonly name?: unknown; readonly numpy_type?: unknown }[];
}

export class ParquetFields {
  readonly #pandas: PandasMetadata;
  readonly #durations: ReadonlyMap<string, number>;
  readonly #intervals = new Set<SchemaElement>();

  constructor({ key_value_metadata: entries, schema }: FileMetaData) {
    const [pandas, arrow] = ['pandas', 'ARROW:schema'].map(
      (wanted) => entries?.find(({ key }) => key === wanted)?.value,
    );
    // Python writes NaN into JSON, where a frame's attributes hold one.
    this.#pandas = JSON.parse(pandas?.replace(/(?<=[[:,] ?)(NaN|-?Infinity)(?=[\]},])/g, 'null') ?? '{}');
    this.#durations = arrow ? arrowDurations(arrow) : new Map();
    for (const element of schema.filter(({ converted_type }) => converted_type === 'INTERVAL')) {
      // hyparquet refuses an interval, but gives the bytes of a column with no type.
      element.converted_type = undefined;
      this.#intervals.add(element);
    }
  }

  /** Whether a column is the numbering of a data frame's rows, which after filtering or sorting can give the target away. */
  isUnnamedIndex(name: string): boolean {
    return (
      UNNAMED_INDEX.test(name) || (DEFAULT_INDEX.test(name) && !!this.#pandas.index_columns?.includes(name))
    );
  }

  /** The columns that the `cells` of a field make. A struct's fields are named `outer.inner`. */
  split(node: SchemaTree, cells: unknown[], name = node.element.name, optional = false): Field[] {
    const { element, children } = node;
    const inner = (key: string): unknown[] =>
      cells.map((cell) => (cell as Record<string, unknown> | null)?.[key] ?? null);
    // Hugging Face stores a file as its bytes and its path, and the path often spells the class.
    const keys = children.map((child) => child.element.name);
    if (keys.toSorted().join() === 'bytes,path') return [{ name, cells: inner('bytes'), binary: true }];
    if (children.length > 0 && !isAnnotated(element) && element.repetition_type !== 'REPEATED') {
      const lacking = optional || cells.some((cell) => cell === null || cell === undefined);
      return children.flatMap((child, at) =>
        this.split(child, inner(keys[at]), `${name}.${keys[at]}`, lacking),
      );
    }
    const convert =
      children.length === 0 && element.repetition_type !== 'REPEATED' && this.#converter(element, name);
    const converted = convert
      ? cells.map((cell) => (cell === null || cell === undefined ? null : convert(cell)))
      : cells;
    return [{ name, cells: converted, binary: holdsBytes(node), optional }];
  }

  /** A time of day becomes clock text and a duration seconds, whichever unit the writer chose. */
  #converter(element: SchemaElement, name: string): ((cell: unknown) => unknown) | undefined {
    if (this.#intervals.has(element)) return intervalSeconds;
    const { logical_type: logical, converted_type: converted } = element;
    const unit = logical?.type === 'TIME' ? logical.unit : /^TIME_(.*)/.exec(converted ?? '')?.[1];
    const ticks = TICKS_A_SECOND[unit ?? ''] ?? this.#durations.get(name);
    if (!ticks) return undefined;
    // fastparquet stores a duration as a time of day.
    const inPandas = this.#pandas.columns?.find((column) => column.name === name)?.numpy_type;
    const isClock = unit !== undefined && !String(inPandas).startsWith('timedelta');
    return isClock
      ? (cell) => clockText(Math.floor((Number(cell) * 1000) / ticks))
      : (cell) => Number(cell) / ticks;
  }
}

function isAnnotated({ logical_type, converted_type }: SchemaElement): boolean {
  return logical_type !== undefined || converted_type !== undefined;
}

function holdsBytes({ element, children }: SchemaTree): boolean {
  if (element.logical_type?.type === 'VARIANT') return false;
  return element.type === 'BYTE_ARRAY' ? !isAnnotated(element) : children.some(holdsBytes);
}

function intervalSeconds(cell: unknown): number {
  const [months, days, milliseconds] = [0, 4, 8].map((at) => viewOf(cell as Uint8Array).getUint32(at, true));
  return (months * DAYS_A_MONTH + days) * SECONDS_A_DAY + milliseconds / 1000;
}
