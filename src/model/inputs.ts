// From whatever `predict` is given to the matrix that the network reads.

import { DataError } from '../core/errors.js';
import {
  checkFinite,
  copyRow,
  isSparse,
  type Matrix,
  type MatrixLike,
  toShapedMatrix,
} from '../core/matrix.js';
import { quote } from '../data/cells/cells.js';
import { isRecord } from '../data/records.js';
import type { Table } from '../data/table.js';
import { type CellCount, CellTally, describeCell } from '../features/cell-messages.js';
import { type RecordEncoder, recordEncoder } from '../features/encode-record.js';
import { countFarVectors, encodeTable } from '../features/encode-table.js';
import { Entries } from '../features/entries.js';
import { farVectorTest } from '../features/outliers.js';
import { type FeatureSpec, loneVector, type VectorFeature } from '../features/spec.js';
import { isArrayLike, isFlatMatrix, isTable, matrixColumn } from './data.js';
import { toGraphInput } from './encode.js';

export interface EncodedInputs {
  readonly matrix: Matrix;
  /** One row was given, rather than a list that happens to hold one. */
  readonly single?: boolean;
  /** Set if the values may hold NaN or infinity. It throws the error that says where. */
  readonly check?: () => void;
  /** For many rows: the cells that earned a note, by column. */
  readonly counts?: () => readonly CellCount[];
  /** For records and arrays of numbers: the notes of each row that has any. */
  readonly rowNotes?: readonly (readonly string[] | undefined)[];
}

export class InputReader {
  readonly #features: FeatureSpec;
  readonly #defersChecks: boolean;
  #encodeRecord: RecordEncoder | undefined;
  #isFar: ReturnType<typeof farVectorTest> | undefined;

  /** If it `defersChecks`, the caller must run the `check` of inputs that turn out to hold NaN or infinity. */
  constructor(features: FeatureSpec, defersChecks = false) {
    this.#defersChecks = defersChecks;
    this.#features = features;
  }

  read(input: unknown): EncodedInputs {
    const inputs = this.#encode(input);
    const matrix = toGraphInput(this.#features, inputs.matrix);
    return matrix === inputs.matrix ? inputs : { ...inputs, matrix };
  }

  #encode(input: unknown): EncodedInputs {
    if (isArrayLike(input)) {
      if (typeof input[0] === 'number' || !Array.isArray(input))
        return this.#vector(input as ArrayLike<number>);
      return isArrayLike(input[0]) ? this.#matrix(input) : this.#records(input);
    }
    if (isTable(Object(input))) return encodeTable(this.#features, input as Table);
    if (isFlatMatrix(Object(input))) return this.#matrix(input as MatrixLike);
    const notes: string[] = [];
    const matrix = this.#record(input, (column, warning, cell) =>
      notes.push(describeCell(column, warning, cell)),
    );
    return notes.length > 0 ? { matrix, single: true, rowNotes: [notes] } : { matrix, single: true };
  }

  #vector(values: ArrayLike<number>): EncodedInputs {
    const { name } = this.#loneVector();
    const isPacked = values instanceof Float32Array || values instanceof Uint8Array;
    const matrix = toShapedMatrix(isPacked ? { rows: 1, columns: values.length, values } : [values], name);
    const check = (): void => checkFinite(matrix, name);
    const rowNotes = this.#farNotes(matrix);
    if (this.#isPlain(matrix)) return { matrix, single: true, check, rowNotes };
    check();
    return { matrix, single: true, rowNotes };
  }

  #matrix(source: MatrixLike): EncodedInputs {
    const feature = this.#loneVector();
    const column = matrixColumn(feature.name, source);
    const matrix = column.values;
    const encode = (): EncodedInputs => encodeTable(this.#features, { rows: matrix.rows, columns: [column] });
    const inputs = this.#isPlain(matrix)
      ? { matrix, check: encode, counts: () => countFarVectors(feature, matrix) }
      : encode();
    return Array.isArray(source) ? { ...inputs, rowNotes: this.#farNotes(matrix) } : inputs;
  }

  #farNotes(matrix: Matrix): string[][] {
    const feature = this.#loneVector();
    this.#isFar ??= farVectorTest(feature);
    const notes: string[][] = [];
    for (let row = 0; row < matrix.rows; row++) {
      if (this.#isFar(matrix, row)) notes[row] = [describeCell(feature.name, 'far', undefined)];
    }
    return notes;
  }

  /** Whether the network can take it as it is, unchecked. */
  #isPlain(matrix: Matrix): boolean {
    const { sparse, width } = this.#features;
    return (
      this.#defersChecks &&
      !sparse &&
      !isSparse(matrix) &&
      matrix.values instanceof Float32Array &&
      matrix.columns === width
    );
  }

  #loneVector(): VectorFeature {
    const lone = loneVector(this.#features);
    if (lone) return lone;
    const names = this.#features.features.slice(0, 20).map(({ name }) => quote(name));
    throw new DataError(
      `this model reads records, not arrays of numbers. Give objects with fields such as ${names.join(', ')}.`,
    );
  }

  #record(record: unknown, onWarning: Parameters<RecordEncoder>[1]): Matrix {
    if (!isRecord(record))
      throw new DataError(
        `${quote(record)} is not a row; give a record with a field for each column, or an array of numbers.`,
      );
    this.#encodeRecord ??= recordEncoder(this.#features);
    return this.#encodeRecord(record, onWarning);
  }

  /** Encodes each record as if it came alone, so that a list gives the same predictions, notes and errors. */
  #records(records: readonly unknown[]): EncodedInputs {
    const { width: columns, sparse } = this.#features;
    const rows = records.length;
    const values = new Float32Array(sparse ? 0 : rows * columns);
    const offsets = new Uint32Array(rows + 1);
    const entries = new Entries();
    const rowNotes: string[][] = [];
    const tally = new CellTally(rows);
    let row = 0;
    const onWarning: Parameters<RecordEncoder>[1] = (column, warning, cell) => {
      rowNotes[row] = [...(rowNotes[row] ?? []), describeCell(column, warning, cell)];
      tally.add(column, warning, row, () => cell);
    };
    try {
      for (; row < rows; row++) {
        const one = this.#record(records[row], onWarning);
        if (!isSparse(one)) copyRow(one, 0, values, row * columns);
        else for (let at = 0; at < one.indices.length; at++) entries.push(one.indices[at], one.values[at]);
        offsets[row + 1] = entries.length;
      }
    } catch (error) {
      throw error instanceof DataError ? inRow(error, row + 1) : error;
    }
    const { length } = entries;
    const matrix = sparse
      ? {
          rows,
          columns,
          offsets,
          indices: entries.indices.subarray(0, length),
          values: entries.values.subarray(0, length),
        }
      : { rows, columns, values };
    return { matrix, counts: () => tally.counts(), rowNotes };
  }
}

function inRow({ message, location }: DataError, row: number): DataError {
  const place = new DataError('', location).message;
  return new DataError(message.slice(place.length), { ...location, row });
}
