// Files put together by hand, so that a test can make them claim what no writer would.

import { constants, crc32, deflateRawSync } from 'node:zlib';
import { zipSync } from 'fflate';

const u32 = (value, order = 'LE') => {
  const bytes = Buffer.alloc(4);
  bytes[`writeUInt32${order}`](value % 2 ** 32);
  return bytes;
};

/** Raw deflate of `start` and then `pattern` for `mebibytes`, made without ever holding that much. */
export function deflatedRun(start, pattern, mebibytes) {
  const flushed = (bytes) => deflateRawSync(bytes, { finishFlush: constants.Z_FULL_FLUSH, level: 9 });
  const block = flushed(Buffer.from(pattern.repeat(Math.ceil(2 ** 20 / pattern.length)), 'latin1'));
  return Buffer.concat([flushed(start), ...new Array(mebibytes).fill(block), deflateRawSync('')]);
}

/** Its checksum is wrong, which no reader should get far enough to see. */
export const gzipOf = (deflated) =>
  Buffer.concat([Buffer.from('1f8b0800000000000003', 'hex'), deflated, Buffer.alloc(8)]);
export const zlibOf = (deflated) => Buffer.concat([Buffer.from('78da', 'hex'), deflated, Buffer.alloc(4)]);

/** A zip archive of one deflated member that is said to have `size` bytes. */
export function zipOf(name, deflated, size) {
  const common = Buffer.concat([
    Buffer.from('14000000080000000000', 'hex'),
    u32(0),
    u32(deflated.length),
    u32(size),
    u32(name.length),
  ]);
  const member = Buffer.concat([u32(0x04034b50), common, Buffer.from(name), deflated]);
  const entry = Buffer.concat([
    u32(0x02014b50),
    Buffer.alloc(2),
    common,
    Buffer.alloc(14),
    Buffer.from(name),
  ]);
  const end = [u32(0x06054b50), u32(0), u32(0x10001), u32(entry.length), u32(member.length), Buffer.alloc(2)];
  return Buffer.concat([member, entry, ...end]);
}

/** A workbook of one sheet, with `rows` as its XML. */
export function xlsxOf(rows) {
  const type = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships/worksheet';
  const parts = {
    'xl/workbook.xml': '<workbook><sheets><sheet name="One" sheetId="1" r:id="a"/></sheets></workbook>',
    'xl/_rels/workbook.xml.rels': `<Relationships><Relationship Id="a" Type="${type}" Target="one.xml"/></Relationships>`,
    'xl/one.xml': `<worksheet><sheetData>${rows}</sheetData></worksheet>`,
  };
  return zipSync(Object.fromEntries(Object.entries(parts).map(([path, xml]) => [path, Buffer.from(xml)])));
}

/** A grey PNG of 8 x 8 with these `[type, data]` chunks. */
export function pngOf(...chunks) {
  const all = [
    ['IHDR', Buffer.from('00000008000000080800000000', 'hex')],
    ...chunks,
    ['IEND', Buffer.alloc(0)],
  ];
  const framed = all.flatMap(([type, data]) => {
    const body = Buffer.concat([Buffer.from(type), data]);
    return [u32(data.length, 'BE'), body, u32(crc32(body), 'BE')];
  });
  return Buffer.concat([Buffer.from('89504e470d0a1a0a', 'hex'), ...framed]);
}

export function varint(value) {
  return value < 128 ? [value] : [128 + (value % 128), ...varint(Math.floor(value / 128))];
}

/** Thrift's compact form, as its type and bytes. A bigint is an i64, and an object's keys are field numbers. */
function thrift(value) {
  if (typeof value === 'number' || typeof value === 'bigint')
    return [typeof value === 'number' ? 5 : 6, varint(2 * Number(value))];
  if (typeof value === 'string') return [8, [value.length, ...Buffer.from(value)]];
  if (Array.isArray(value))
    return [9, [16 * value.length + thrift(value[0])[0], ...value.flatMap((item) => thrift(item)[1])]];
  const fields = Object.entries(value).flatMap(([id, field]) => [
    thrift(field)[0],
    ...varint(2 * id),
    ...thrift(field)[1],
  ]);
  return [12, [...fields, 0]];
}

/** A Parquet file with the column `x`, of sevens from a dictionary. `page` is its one data page as stored. */
export function parquetOf({
  rows = 5,
  values = rows,
  page = [1, ...varint(2 * rows), 0],
  size = page.length,
  total = size + 100,
  codec = 0,
  pack = (bytes) => bytes,
}) {
  const stored = (header, bytes) =>
    Buffer.concat([Buffer.from(thrift({ ...header, 3: bytes.length })[1]), Buffer.from(bytes)]);
  const pages = Buffer.concat([
    stored({ 1: 2, 2: 4, 7: { 1: 1, 2: 0 } }, pack(u32(7))),
    stored({ 1: 0, 2: size, 5: { 1: values, 2: 8, 3: 3, 4: 3 } }, page),
  ]);
  const chunk = {
    1: 1,
    2: [8],
    3: ['x'],
    4: codec,
    5: BigInt(rows),
    6: BigInt(total),
    7: BigInt(pages.length),
    9: 4n,
  };
  const group = { 1: [{ 2: 4n, 3: chunk }], 2: BigInt(total), 3: BigInt(rows) };
  const [, footer] = thrift({
    1: 1,
    2: [
      { 4: 'root', 5: 1 },
      { 1: 1, 3: 0, 4: 'x' },
    ],
    3: BigInt(rows),
    4: [group],
  });
  return Buffer.concat([
    Buffer.from('PAR1'),
    pages,
    Buffer.from(footer),
    u32(footer.length),
    Buffer.from('PAR1'),
  ]);
}
