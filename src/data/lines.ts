import type { ByteSource } from './byte-reader.js';
import { TABLE_LIMITS } from './table.js';
import { rowTooLong, textBlocks } from './text-stream.js';

const LINE_BREAK = /\r\n?|\n/;

/** The lines of a text file, a few at a time, whichever line break it uses. */
export async function* readLines({ name, chunks }: ByteSource, encoding?: string): AsyncGenerator<string[]> {
  let open = '';
  let afterReturn = false;
  let linesBefore = 0;
  for await (const text of textBlocks(chunks, { source: name, encoding })) {
    if (text === '') continue;
    const lines = (afterReturn && text[0] === '\n' ? text.slice(1) : text).split(LINE_BREAK);
    afterReturn = text.endsWith('\r');
    lines[0] = open + lines[0];
    open = lines.pop() as string;
    linesBefore += lines.length;
    if (open.length > TABLE_LIMITS.rowLength) throw rowTooLong(name, linesBefore + 1);
    if (lines.length > 0) yield lines;
  }
  if (open !== '') yield [open];
}
