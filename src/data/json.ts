import { DataError, LimitError } from '../core/errors.js';
import { isRecord, RecordGatherer } from './records.js';
import { CHUNK, type ReadOptions, TABLE_LIMITS, type Table } from './table.js';
import { type Bytes, rowTooLong, textBlocks } from './text-stream.js';

/** Reads JSON Lines, an array of records, or an object whose one array of objects holds the records. */
export async function readJson(bytes: Bytes, options: ReadOptions = {}): Promise<Table> {
  const gatherer = new RecordGatherer(options.source);
  for await (const records of recordBatches(bytes, options))
    for (const record of records) gatherer.add(record);
  return gatherer.finish();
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
        const table = gatherer.finish(known);
        known = table.columns.map(({ name }) => name).filter((name) => options.schema?.names.includes(name));
        rowsBefore += table.rows;
        gatherer = new RecordGatherer(options.source, rowsBefore);
        yield table;
      }
      gatherer.add(record);
    }
  }
  yield gatherer.finish(known);
}

async function* recordBatches(bytes: Bytes, options: ReadOptions): AsyncGenerator<unknown[]> {
  const file = options.source;
  let pending = '';
  let line = 1;
  let form: 'lines' | 'document' | undefined;
  for await (const block of textBlocks(bytes, options)) {
    if (pending.length + block.length > TABLE_LIMITS.jsonLength) {
      const problem = `this JSON is over ${TABLE_LIMITS.jsonLength} characters long; write it as JSON Lines, one record a line.`;
      throw new LimitError(problem, { file });
    }
    pending += block;
    if (form === 'lines' && pending.length > TABLE_LIMITS.rowLength) throw rowTooLong(file, line);
    if (form === 'document' || !block.includes('\n')) continue;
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
