// The parts of a workbook that one sheet needs. read-excel-file would unpack every part with no bound, and fill
// the gaps up to any cell that a sheet names, so it is given only parts that have been checked.

import { zipSync } from 'fflate';
import { DataError, LimitError } from '../core/errors.js';
import { concatenated } from './byte-reader.js';
import { quote } from './cells/cells.js';
import { expandsTooFar, expansionError } from './expansion.js';
import { TABLE_LIMITS } from './table.js';
import { type ZipMember, zipMembers } from './zip.js';

const WORKBOOK = 'xl/workbook.xml';
const RELATIONS = 'xl/_rels/workbook.xml.rels';
const MOST_ROWS = 2 ** 20;
const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };
const DATE_1904 = /(\bdate1904=["'])(?:1|true)/;
const UNCOMPUTED = /<\/(?:\w+:)?f>\s*(?:<(?:\w+:)?v\s*(?:\/>|><\/)|<\/)/;
/** The opening tag of a row or a cell, with its attributes if they are well formed. */
const ROW_OR_CELL =
  /<(?:[^\s<>:]*:)?(?:(c)|row)(?![\w.:-])((?:\s+[\w:.-]+\s*=\s*(?:"[^"<>]*"|'[^'<>]*')){0,30}\s*\/?>)?/g;

export interface Sheet {
  readonly name: string;
  /** Its place among the workbook's sheets and charts, from 1. */
  readonly position: number;
  readonly hidden: boolean;
  readonly path: string;
}

export class XlsxArchive {
  readonly sheets: readonly Sheet[];
  /** Days are counted from 1904, as on old Macs, and not from 1900. */
  readonly from1904: boolean;
  readonly #members: ReadonlyMap<string, ZipMember>;
  readonly #shared: Record<string, Uint8Array> = {};
  readonly #file: string | undefined;
  readonly #fileBytes: number;
  #unpacked = 0;

  constructor(bytes: Uint8Array, file: string | undefined) {
    this.#file = file;
    this.#fileBytes = bytes.length;
    const isZip = bytes[0] === 0x50 && bytes[1] === 0x4b;
    this.#members = new Map(isZip ? zipMembers(bytes, file).map((member) => [member.name, member]) : []);
    if (!this.#members.has(WORKBOOK)) {
      const problem =
        'this spreadsheet is not in the XLSX format, or has a password; save it as XLSX without one, or as CSV.';
      throw new DataError(problem, { file });
    }
    this.#shared[RELATIONS] = this.#unpack(RELATIONS);
    const [workbook, relations] = [this.#unpack(WORKBOOK), this.#shared[RELATIONS]].map(textOf);
    this.from1904 = DATE_1904.test(workbook);
    // The library knows only one of the two ways to write true.
    this.#shared[WORKBOOK] = new TextEncoder().encode(workbook.replace(DATE_1904, '$011'));

    const worksheets = new Map<string, string>();
    for (const { Id, Type = '', Target = '' } of elements(relations, 'Relationship')) {
      const path = Target.startsWith('/') ? Target.slice(1) : `xl/${Target}`;
      if (Type.endsWith('/worksheet')) worksheets.set(Id, path);
      else if (/\/(sharedStrings|styles)$/.test(Type) && this.#members.has(path))
        this.#shared[path] = this.#unpack(path);
    }
    this.sheets = elements(workbook, 'sheet').flatMap(({ name = '', id, state = 'visible' }, at) => {
      const path = worksheets.get(id);
      return path ? { name, position: at + 1, hidden: state !== 'visible', path } : [];
    });
  }

  /** A workbook with this sheet's cells alone, uncompressed, and whether some of its formulas have no result. */
  extract({ name, path }: Sheet): { bytes: Uint8Array; uncomputed: boolean } {
    const part = this.#unpack(path);
    const xml = textOf(part);
    checkExtent(xml, name, this.#file);
    return {
      bytes: zipSync({ ...this.#shared, [path]: part }, { level: 0 }),
      uncomputed: UNCOMPUTED.test(xml),
    };
  }

  #unpack(path: string): Uint8Array {
    const member = this.#members.get(path);
    if (!member)
      throw new DataError(`the workbook lacks its part ${path}; save it again.`, { file: this.#file });
    this.#unpacked += member.size;
    if (expandsTooFar(this.#unpacked, this.#fileBytes)) throw expansionError(this.#file, 'save it as CSV');
    if (member.size > TABLE_LIMITS.jsonLength) {
      const problem = `its part ${path} has over ${TABLE_LIMITS.jsonLength} bytes; save the sheet as CSV.`;
      throw new LimitError(problem, { file: this.#file });
    }
    return concatenated([...member.chunks()]);
  }
}

function textOf(bytes: Uint8Array): string {
  return new TextDecoder().decode(bytes);
}

/** The attributes of each element called `tag`, without their prefixes. */
function elements(xml: string, tag: string): Record<string, string>[] {
  const opening = new RegExp(`<(?:\\w+:)?${tag}\\s[^<]*`, 'g');
  return (xml.match(opening) ?? []).map((element) => {
    const attributes = element.matchAll(/[\s:](\w+)\s*=\s*(?:"([^"]*)"|'([^']*)')/g);
    return Object.fromEntries(
      Array.from(attributes, ([, name, double, single]) => [name, unescaped(double ?? single)]),
    );
  });
}

function unescaped(text: string): string {
  return text.replace(/&(?:(amp|lt|gt|quot|apos)|#(\d{1,6}|x[\da-f]{1,5}));/gi, (entity, name, code) =>
    name ? (ENTITIES[name] ?? entity) : String.fromCodePoint(Number(`0${code}`)),
  );
}

/** Refuses a sheet with an address that Excel would not write, or whose few filled cells span a vast rectangle. */
function checkExtent(xml: string, sheet: string, file: string | undefined): void {
  const damaged = (): DataError =>
    new DataError(`the sheet ${quote(sheet)} is damaged, or larger than a sheet can be; save it again.`, {
      file,
    });
  const address = /[\s:]r\s*=\s*["'](?:([A-Z]{0,3})(\d+)["'])?/g;
  let [rows, lastRow, lastColumn, cells] = [0, 0, '', 0];
  for (const [, isCell, attributes] of xml.matchAll(ROW_OR_CELL)) {
    if (attributes === undefined || (!isCell && ++rows > MOST_ROWS)) throw damaged();
    const isFilled = isCell && !attributes.endsWith('/>');
    if (isFilled) cells++;
    for (let found = address.exec(attributes); found; found = address.exec(attributes)) {
      const [, column, row] = found;
      if (!(Number(row) <= MOST_ROWS)) throw damaged();
      if (!isFilled) continue;
      lastRow = Math.max(lastRow, Number(row));
      if (column.padStart(3) > lastColumn.padStart(3)) lastColumn = column;
    }
  }
  const columns = Array.from(lastColumn).reduce((count, letter) => 26 * count + letter.charCodeAt(0) - 64, 0);
  if (expandsTooFar(8 * lastRow * columns, 2 * cells)) {
    const problem = `the sheet ${quote(sheet)} has only ${cells} cells, but they reach row ${lastRow} and column ${lastColumn}; delete those outside the table.`;
    throw new LimitError(problem, { file });
  }
}
