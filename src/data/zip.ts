// Zip archives, as NumPy and Excel write them. fflate's reader inflates a member whole and checks no checksum.

import { crc32Final, crc32Init, crc32Update } from '@foxglove/crc';
import { DataError } from '../core/errors.js';
import { MAX_DEFLATE_RATIO, viewOf } from './byte-reader.js';
import { inflate } from './inflate.js';

const DIRECTORY_ENTRY = 0x02014b50;
const DIRECTORY_END = 0x06054b50;
const ZIP64_LOCATOR = 0x07064b50;
const ZIP64_FIELD = 1;
/** Stands for a number that is in the Zip64 field. */
const OVERFLOW = 2 ** 32 - 1;
const [STORED, DEFLATED] = [0, 8];

export interface ZipMember {
  readonly name: string;
  /** Its size when unpacked, past which `chunks` never goes. */
  readonly size: number;
  /** Unpacks it as it is read. The checksum is checked at the end. */
  chunks(): Generator<Uint8Array>;
}

interface Entry {
  readonly name: string;
  readonly method: number;
  readonly checksum: number;
  readonly size: number;
  readonly packed: Uint8Array;
}

export function zipMembers(bytes: Uint8Array, file: string | undefined): ZipMember[] {
  const damaged = (cause: unknown): DataError =>
    new DataError(
      `the archive is damaged (${(cause as Error).message}); save it again.`,
      { file },
      { cause },
    );
  try {
    return readDirectory(bytes).map((entry) => ({
      name: entry.name,
      size: entry.size,
      *chunks() {
        try {
          yield* unpack(entry);
        } catch (cause) {
          throw damaged(cause);
        }
      },
    }));
  } catch (cause) {
    throw damaged(cause);
  }
}

function* unpack({ name, method, checksum, size, packed }: Entry): Generator<Uint8Array> {
  if (method !== STORED && method !== DEFLATED) throw new Error(`${name} is compressed in an unknown way`);
  let crc = crc32Init();
  let left = size;
  for (const chunk of method === STORED ? [packed] : inflate([packed], 'raw')) {
    left -= chunk.length;
    if (left < 0) break;
    crc = crc32Update(crc, chunk);
    yield chunk;
  }
  if (left !== 0) throw new Error(`the size of ${name} is wrong`);
  if (crc32Final(crc) !== checksum) throw new Error(`the checksum of ${name} is wrong`);
}

/** The offsets are those of PKWARE's APPNOTE, section 4.3. */
function readDirectory(bytes: Uint8Array): Entry[] {
  const view = viewOf(bytes);
  const u16 = (at: number): number => view.getUint16(at, true);
  const u32 = (at: number): number => view.getUint32(at, true);
  const u64 = (at: number): number => Number(view.getBigUint64(at, true));
  let end = bytes.length - 22;
  while (end >= 0 && u32(end) !== DIRECTORY_END) end--;
  if (end < 0) throw new Error('it is cut short');
  const end64 = end >= 20 && u32(end - 20) === ZIP64_LOCATOR ? u64(end - 12) : undefined;
  const [count, first] =
    end64 === undefined ? [u16(end + 10), u32(end + 16)] : [u64(end64 + 32), u64(end64 + 48)];

  const entries: Entry[] = [];
  for (let at = first; entries.length < count; at += 46 + u16(at + 28) + u16(at + 30) + u16(at + 32)) {
    if (u32(at) !== DIRECTORY_ENTRY) throw new Error('its directory is wrong');
    const fields = at + 46 + u16(at + 28);
    let field = fields;
    while (field < fields + u16(at + 30) && u16(field) !== ZIP64_FIELD) field += 4 + u16(field + 2);
    let overflows = 0;
    const [size, packedSize, header] = [24, 20, 42].map((offset) =>
      u32(at + offset) === OVERFLOW ? u64(field + 4 + 8 * overflows++) : u32(at + offset),
    );
    const start = header + 30 + u16(header + 26) + u16(header + 28);
    const packed = bytes.subarray(start, start + packedSize);
    const name = new TextDecoder().decode(bytes.subarray(at + 46, fields));
    if (size > packed.length * MAX_DEFLATE_RATIO) throw new Error(`the size of ${name} is wrong`);
    entries.push({ name, method: u16(at + 10), checksum: u32(at + 16), size, packed });
  }
  return entries;
}
