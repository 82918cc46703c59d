import { readSheet } from 'read-excel-file/universal';
import { DataError, UsageError } from '../core/errors.js';
import { cleanLabel, quote } from './cells/cells.js';
import { clockText } from './clock-text.js';
import { provenDecimal } from './csv/dialect.js';
import { findLayout, ROWS_TO_COMPARE } from './csv/header.js';
import type { SourceTable } from './dataset.js';
import { emptyRowsNote, withoutPadding } from './padding.js';
import { columnFromCells } from './records.js';
import type { Column, ReadOptions, Table } from './table.js';
import { type Sheet, XlsxArchive } from './xlsx-archive.js';

type Cells = readonly unknown[];

interface SheetCells {
  readonly name: string;
  readonly rows: readonly Cells[];
  readonly notes: string[];
}

/** A time or a duration is stored as a date this soon after day zero. */
const LONGEST_DURATION = 365 * 86_400_000;

/** Reads one sheet of an Excel workbook: the one asked for, or else the first visible one that holds a table. */
export async function readXlsx(bytes: Uint8Array, options: ReadOptions = {}): Promise<SourceTable> {
  const { source, sheet: wanted } = options;
  if (!(bytes instanceof Uint8Array))
    throw new UsageError('readXlsx takes a Uint8Array. For a path, use readDataset from steepest/node.');
  const archive = new XlsxArchive(bytes, source);
  const visible = archive.sheets.filter(({ hidden }) => !hidden);
  let chosen: SheetCells | undefined;
  for (const sheet of wanted === undefined ? visible : [findSheet(archive.sheets, wanted, source)]) {
    const found = await readCells(archive, sheet, source);
    // A cover sheet has lines of text, and seldom two cells side by side in several rows.
    const isTable = found.rows.filter((cells) => cells.filter((cell) => cell !== null).length > 1).length > 1;
    if (isTable || (!chosen && found.rows.some(isFilled))) chosen = found;
    if (isTable) break;
  }
  if (!chosen)
    throw new DataError('there are no rows; check that this is the right file and `sheet`.', {
      file: source,
    });
  const { name, rows, notes } = chosen;
  if (wanted === undefined && visible.length > 1)
    notes.unshift(`Read the sheet ${quote(name)}; set \`sheet\` to read another of ${listed(visible)}.`);
  const dayZero = archive.from1904 ? Date.UTC(1904, 0, 1) : Date.UTC(1899, 11, 30);
  const table = withoutPadding(tableOf(rows, dayZero, options, notes), options.schema);
  return { ...table, sheet: name, sheets: visible.map((sheet) => sheet.name) };
}

async function readCells(archive: XlsxArchive, sheet: Sheet, file: string | undefined): Promise<SheetCells> {
  const { bytes, uncomputed } = archive.extract(sheet);
  const rows = await readSheet(bytes, sheet.position).catch((cause) => {
    const problem = `the sheet ${quote(sheet.name)} cannot be read (${cause.message}); save it again, or as CSV.`;
    throw new DataError(problem, { file }, { cause });
  });
  const note =
    'Some formulas have no stored result, and were read as empty; open the workbook and save it to compute them.';
  return { name: sheet.name, rows, notes: uncomputed ? [note] : [] };
}

function findSheet(sheets: readonly Sheet[], wanted: string, file: string | undefined): Sheet {
  // Excel allows no two names that differ in case alone.
  const folded = (name: unknown): string => cleanLabel(name).toLowerCase();
  const sheet =
    sheets.find(({ name }) => name === wanted) ?? sheets.find(({ name }) => folded(name) === folded(wanted));
  if (sheet) return sheet;
  throw new DataError(`there is no sheet ${quote(wanted)}; set \`sheet\` to one of ${listed(sheets)}.`, {
    file,
  });
}

function listed(sheets: readonly Sheet[]): string {
  return sheets.map(({ name }) => quote(name)).join(', ');
}

function isFilled(cells: Cells): boolean {
  return cells.some((cell) => cell !== null);
}

function tableOf(
  rows: readonly Cells[],
  dayZero: number,
  options: ReadOptions,
  notes: readonly string[],
): Table {
  const { source, schema } = options;
  const top = rows.findIndex(isFilled);
  const left = rows[top].findIndex((_, column) => rows.some((cells) => cells[column] !== null));
  const sample = rows.slice(top, top + ROWS_TO_COMPARE).map((cells) => cells.slice(left).map(cleanLabel));
  const { names, header, skip, notes: own } = findLayout(sample, options);
  const all = rows.slice(top + skip);
  const records = schema ? all : all.filter(isFilled);
  const columns = names.flatMap((name, at) => {
    const cells = records.map((record) => record[left + at]);
    // A title may stand in a column of its own.
    if (header?.[at] === '' && !isFilled(cells)) return [];
    return columnOf(name, withTimes(cells, dayZero), options);
  });
  const headerless = !header && (schema === undefined || schema.headerless);
  return {
    rows: records.length,
    columns,
    source,
    notes: [...notes, ...own, ...emptyRowsNote(all.length - records.length)],
    ...(headerless && { headerless }),
  };
}

/** Numbers that were pasted in as text keep their writer's decimal mark, and may stand among true numbers. */
function columnOf(name: string, cells: Cells, options: ReadOptions): Column {
  const texts = cells.filter((cell) => typeof cell === 'string');
  const decimal =
    texts.length > 0 ? (options.decimal ?? provenDecimal(texts.slice(0, ROWS_TO_COMPARE))) : undefined;
  const respelled = (cell: unknown): unknown =>
    typeof cell === 'number' ? String(cell).replace('.', ',') : cell;
  const column = columnFromCells(name, decimal === ',' ? cells.map(respelled) : cells);
  return decimal && column.kind === 'strings' ? { ...column, decimal } : column;
}

/** Mends a column's dates, and gives times and durations as the clock text that the sheet shows. */
function withTimes(cells: Cells, dayZero: number): Cells {
  const dates = cells.filter((cell) => cell instanceof Date);
  if (dates.length === 0) return cells;
  const isClock = dates.every((date) => Math.abs(date.getTime() - dayZero) < LONGEST_DURATION);
  return cells.map((cell) => {
    if (!(cell instanceof Date)) return cell;
    // The library rounds a fraction of a day down, which leaves many times a millisecond short.
    const time = cell.getTime() + Number(cell.getUTCMilliseconds() % 10 === 9);
    return isClock ? clockText(time - dayZero) : new Date(time);
  });
}
