import { DataError, LimitError } from '../core/errors.js';
import { withSchemaNames } from './match-names.js';
import { isRecord, RecordGatherer } from './records.js';
import { CHUNK, type ReadOptions, TABLE_LIMITS, type Table } from './table.js';
import { type Bytes, rowTooLong, textBlocks } from './text-stream.js';

// `JSON.parse` aborts the process when the heap is full, and `{}` takes thirty times its text.
const MOST_VALUES = 100_000_000;
const FREE_CONTAINERS = 2 ** 21;
const CHARACTERS_A_CONTAINER = 24;
const [COMMA, BRACE] = Array.from(',{', (sign) => sign.charCodeAt(0));

/** Reads JSON Lines, an array of records, or an object whose one array of objects holds the records. */
export async function readJson(bytes: Bytes, options: ReadOptions = {}): Promise<Table> {
  const gatherer = new RecordGatherer(options.source);
  for await (const records of recordBatches(bytes, options))
    for (const record of records) gatherer.add(record);
  return withSchemaNames(gatherer.finish(), options.schema);
}

/** Reads the same as one table or more. Only JSON Lines is read in flat memory: a document is parsed whole. */
export async function* readJsonChunks(bytes: Bytes, options: ReadOptions = {}): AsyncGenerator<Table> {
  let rowsBefore = 0;
  let gatherer = new RecordGatherer(options.source);
  // A field that earlier rows had is not a missing column because one chunk lacks it.
  let known: string[] = [];
  for await (const records of recordBatches(bytes, options)) {
    for (const record of records) {
      if (gatherer.rows === CHUNK.rows) {
        const spelled = gatherer.finish(known);
        const table = withSchemaNames(spelled, options.schema);
        known = spelled.columns
          .map(({ name }) => name)
          .filter((_, at) => options.schema?.names.includes(table.columns[at].name));
        rowsBefore += table.rows;
        gatherer = new RecordGatherer(options.source, rowsBefore);
        yield table;
      }
      gatherer.add(record);
    }
  }
  yield withSchemaNames(gatherer.finish(known), options.schema);
}

async function* recordBatches(bytes: Bytes, options: ReadOptions): AsyncGenerator<unknown[]> {
  const file = options.source;
  let pending = '';
  let line = 1;
  const counts = { containers: 0, values: 0 };
  let counted = 0;
  let form: 'lines' | 'document' | undefined;
  for await (const block of textBlocks(bytes, options)) {
    if (pending.length + block.length > TABLE_LIMITS.jsonLength) {
      const problem = `this JSON is over ${TABLE_LIMITS.jsonLength} characters long; write it as JSON Lines, one record a line.`;
      throw new LimitError(problem, { file });
    }
    pending += block;
    if (form !== 'lines') {
      countValues(block, counts);
      counted += block.length;
      if (
        counts.values > MOST_VALUES ||
        counts.containers > FREE_CONTAINERS + counted / CHARACTERS_A_CONTAINER
      ) {
        const problem =
          'this JSON has too many values to parse whole; write it as JSON Lines, one record a line.';
        throw new LimitError(problem, { file });
      }
    }
    if (form === 'lines' && pending.length > TABLE_LIMITS.rowLength) throw rowTooLong(file, line);
    // A long run of blank lines would be searched again for every block.
    if (form === 'document' || !block.includes('\n') || (!form && block.trim() === '')) continue;
    form ??= formOf(pending);
    if (form !== 'lines') continue;
    const lines = pending.split('\n');
    pending = lines.pop() as string;
    yield parseLines(lines, file, line);
    line += lines.length;
  }
  if ((form ?? formOf(pending)) === 'lines') yield parseLines(pending.split('\n'), file, line);
  else if (pending.trim() === '')
    throw new DataError('there are no rows; check that this is the right file.', { file });
  else yield recordsIn(parse(pending, file, undefined), options);
}

/** Adds upper bounds on the values in `text`, and on the objects and arrays among them. */
function countValues(text: string, counts: { containers: number; values: number }): void {
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === COMMA) counts.values++;
    // A bracket differs from a brace in this one bit.
    else if ((code | 32) === BRACE) counts.containers++;
  }
}

/** JSON Lines has a whole object on its first line and something after it. Undefined until that is known. */
function formOf(start: string): 'lines' | 'document' | undefined {
  const text = start.trimStart();
  const end = text.indexOf('\n');
  if (end < 0) return undefined;
  const first = text.slice(0, end).trimEnd();
  if (!first.startsWith('{') || !first.endsWith('}')) return 'document';
  const next = /\S/.exec(text.slice(end))?.[0];
  if (next === undefined) return undefined;
  return ',]}'.includes(next) ? 'document' : 'lines';
}

function parseLines(lines: readonly string[], file: string | undefined, firstLine: number): unknown[] {
  return lines.flatMap((text, at) => (text.trim() === '' ? [] : [parse(text, file, firstLine + at)]));
}

function parse(text: string, file: string | undefined, line: number | undefined): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    const { message } = cause as SyntaxError;
    const position = /position (\d+)/.exec(message)?.[1];
    line ??= position === undefined ? undefined : text.slice(0, Number(position)).split('\n').length;
    const remedy = /NaN|Infinity/.test(message)
      ? 'write a missing number as null'
      : 'correct it or export it again';
    throw new DataError(
      `this is not valid JSON (${message.replace(/\s+/g, ' ')}); ${remedy}.`,
      { file, line },
      { cause },
    );
  }
}

function recordsIn(document: unknown, { source, schema }: ReadOptions): unknown[] {
  if (Array.isArray(document)) return document;
  const arrays = isRecord(document)
    ? Object.values(document).filter((field) => Array.isArray(field) && isRecord(field[0]))
    : [];
  if (arrays.length === 1) return arrays[0] as unknown[];
  if (!schema && isRecord(document) && Object.values(document).every((field) => typeof field === 'object')) {
    const remedy = `write an array with an object for each row (in pandas, orient="records")`;
    throw new DataError(`this JSON does not hold one list of records; ${remedy}.`, { file: source });
  }
  return [document];
}
