import { quote } from './cells.js';
import { CsvReader } from './csv-reader.js';
import { CHUNK, type ReadOptions, type StringColumn, type Table } from './table.js';
import { type Bytes, textBlocks } from './text-stream.js';

/** Reads CSV or TSV. Without a schema, a column is numbers if all of its cells are, and otherwise text. */
export async function readCsv(bytes: Bytes, options: ReadOptions = {}): Promise<Table> {
  const reader = new CsvReader(options, options.schema !== undefined);
  for await (const block of textBlocks(bytes, options)) reader.push(block, false);
  reader.push('', true);
  return options.schema ? reader.take() : withoutTotals(reader.take());
}

/** Reads CSV or TSV as one table or more. Columns are text, except for those that the schema calls numbers. */
export async function* readCsvChunks(bytes: Bytes, options: ReadOptions = {}): AsyncGenerator<Table> {
  const reader = new CsvReader(options, true);
  let characters = 0;
  for await (const block of textBlocks(bytes, options)) {
    reader.push(block, false);
    characters += block.length;
    if (reader.rows >= CHUNK.rows || (reader.rows > 0 && characters >= CHUNK.characters)) {
      characters = 0;
      yield reader.take();
    }
  }
  reader.push('', true);
  if (reader.rows > 0 || reader.rowsBefore === 0) yield reader.take();
}

/** Drops the row of totals that a spreadsheet may end with. */
function withoutTotals(table: Table): Table {
  const [first] = table.columns;
  const rows = table.rows - 1;
  if (first.kind !== 'strings' || table.columns.length === 1) return table;
  const label = first.dictionary.at(-1) ?? '';
  if (!/^(?:grand )?totals?:?$/i.test(label)) return table;
  if (first.codes.indexOf(first.dictionary.length - 1) !== rows) return table;
  const columns = table.columns.map((column) => {
    if (column.kind === 'numbers') return { ...column, values: column.values.subarray(0, rows) };
    const { codes, dictionary } = column as StringColumn;
    const isUnused = codes[rows] >= 0 && codes.indexOf(codes[rows]) === rows;
    return {
      ...column,
      codes: codes.subarray(0, rows),
      dictionary: isUnused ? dictionary.slice(0, -1) : dictionary,
    };
  });
  return {
    ...table,
    rows,
    columns,
    notes: [...(table.notes ?? []), `Skipped the last row, ${quote(label)}.`],
  };
}
