import { DataError, LimitError } from '../core/errors.js';
import type { SparseMatrix } from '../core/matrix.js';
import type { ByteSource } from './byte-reader.js';
import type { SourceTable } from './dataset.js';
import { labelColumn } from './labels.js';
import { readLines } from './lines.js';

const MAX_LIBSVM_INDEX = 2 ** 24;
const [SPACE, COLON] = Array.from(' :', (sign) => sign.charCodeAt(0));
const LABELS = /^(?:[\w.+-]+(?:,[\w.+-]+)*)?$/;

export interface LibsvmOptions {
  /** The width that a model was trained on. Entries past it are left out. By default, the highest index plus one. */
  readonly width?: number;
  readonly encoding?: string;
  readonly onNote?: (note: string) => void;
}

/** Whether `head`, the start of a file, is rows of the form `label index:value ...`. */
export function isLibsvm(head: string): boolean {
  const rows = head.split(/[\r\n]+/).filter((line) => !/^\s*(#|$)/.test(line));
  const start =
    /^\s*(?:[\d.e,+-]+(?:\s*#.*|\s+|$))?(?:qid:\d+\s+)?(\d+:[\d.e+-]+(?:\s+(?:\d+:|\d*$)|\s*#|$))?/i;
  const starts = rows.slice(0, 20).map((line) => ({ line, match: start.exec(line) as RegExpExecArray }));
  const first = starts.find(({ line, match }) => match[1] || match[0] !== line);
  return first?.match[1] !== undefined;
}

/**
 * Reads LIBSVM (SVMlight) rows as the sparse column `x` and the labels `y`. Index `i` is always column `i`,
 * so files need not agree on whether they count from 0 or from 1. Several labels stay one text, such as `1,0`.
 */
export async function readLibsvm(source: ByteSource, options: LibsvmOptions = {}): Promise<SourceTable> {
  const parser = new LibsvmParser(source.name, options);
  for await (const lines of readLines(source, options.encoding)) parser.add(lines);
  parser.finish();
  return parser.take();
}

/** Reads the same a few rows at a time. */
export async function* readLibsvmChunks(
  source: ByteSource,
  options: LibsvmOptions = {},
): AsyncGenerator<SourceTable> {
  const parser = new LibsvmParser(source.name, options);
  for await (const lines of readLines(source, options.encoding)) {
    parser.add(lines);
    const table = parser.take();
    if (table.rows > 0) yield table;
  }
  parser.finish();
}

class LibsvmParser {
  readonly #file: string;
  readonly #options: LibsvmOptions;
  #line = 0;
  #rowsSeen = 0;
  #highest = 0;
  #leftOut = 0;
  #labels: string[] = [];
  #offsets = [0];
  #indices = new Uint32Array(1024);
  #values = new Float32Array(1024);
  #entries = 0;

  constructor(file: string, options: LibsvmOptions) {
    this.#file = file;
    this.#options = options;
  }

  add(lines: readonly string[]): void {
    for (const line of lines) {
      this.#line++;
      this.#addLine(line);
    }
  }

  /** The rows added since the last call. */
  take(): SourceTable {
    const rows = this.#labels.length;
    const values: SparseMatrix = {
      rows,
      columns: this.#options.width ?? this.#highest + 1,
      offsets: Uint32Array.from(this.#offsets),
      indices: this.#indices.slice(0, this.#entries),
      values: this.#values.slice(0, this.#entries),
    };
    const y = labelColumn(this.#labels);
    const task = this.#labels.some((label) => label.includes(',')) ? 'multilabel' : undefined;
    this.#labels = [];
    this.#offsets = [0];
    this.#entries = 0;
    const rowsBefore = this.#rowsSeen - rows;
    return {
      rows,
      columns: [{ kind: 'vectors', name: 'x', values }, y],
      source: this.#file,
      rowsBefore,
      target: ['y'],
      task,
    };
  }

  finish(): void {
    const { width = 0, onNote } = this.#options;
    if (this.#rowsSeen === 0) throw new DataError('there are no rows.', { file: this.#file });
    if (this.#leftOut > 0) {
      onNote?.(
        `${this.#file}: left out ${this.#leftOut} values with indices past ${width - 1}, the last in training.`,
      );
    }
  }

  #addLine(whole: string): void {
    const comment = whole.indexOf('#');
    const line = comment < 0 ? whole : whole.slice(0, comment).trimEnd();
    let label: string | undefined;
    let previous = -1;
    for (let start = 0, end = 0; start < line.length; start = end + 1) {
      let colon = -1;
      for (end = start; end < line.length && line.charCodeAt(end) > SPACE; end++) {
        if (line.charCodeAt(end) === COLON) colon = end;
      }
      if (end === start) continue;
      if (label === undefined && colon < 0) label = line.slice(start, end);
      else {
        label ??= '';
        if (!line.startsWith('qid:', start)) previous = this.#addEntry(line, start, colon, end, previous);
      }
    }
    // scikit-learn writes a row with no labels and no entries as one space.
    if (label === undefined && line !== ' ') return;
    if (!LABELS.test(label ?? ''))
      throw this.#error(`${JSON.stringify(label)} is not a label; write a number.`);
    this.#labels.push(label ?? '');
    this.#offsets.push(this.#entries);
    this.#rowsSeen++;
  }

  /** Adds the entry `index:value` that lies between `start` and `end`, and returns its index. */
  #addEntry(line: string, start: number, colon: number, end: number, previous: number): number {
    const index = colon > start ? Number(line.slice(start, colon)) : Number.NaN;
    const value = colon + 1 < end ? Math.fround(Number(line.slice(colon + 1, end))) : Number.NaN;
    if (!Number.isInteger(index) || index < 0 || !Number.isFinite(value)) {
      const entry = JSON.stringify(line.slice(start, Math.min(end, start + 40)));
      throw this.#error(`${entry} is not index:value; write a whole number, a colon and a finite number.`);
    }
    if (index <= previous)
      throw this.#error(`index ${index} follows ${previous}; list each row's indices in rising order.`);
    if (index >= (this.#options.width ?? Infinity)) this.#leftOut++;
    else if (index > MAX_LIBSVM_INDEX) {
      const problem = `index ${index} is past the limit of ${MAX_LIBSVM_INDEX}; number the features without gaps.`;
      throw new LimitError(problem, { file: this.#file, line: this.#line });
    } else {
      if (this.#entries === this.#indices.length) this.#grow();
      this.#indices[this.#entries] = index;
      this.#values[this.#entries++] = value;
      if (index > this.#highest) this.#highest = index;
    }
    return index;
  }

  #grow(): void {
    const [indices, values] = [this.#indices, this.#values];
    this.#indices = new Uint32Array(2 * indices.length);
    this.#values = new Float32Array(2 * values.length);
    this.#indices.set(indices);
    this.#values.set(values);
  }

  #error(problem: string): DataError {
    return new DataError(problem, { file: this.#file, line: this.#line });
  }
}
