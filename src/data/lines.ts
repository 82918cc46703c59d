import { DataError } from '../core/errors.js';
import type { ByteSource } from './byte-reader.js';

const LINE_BREAK = /\r\n?|\n/;

/** The lines of a UTF-8 file, a few at a time, whichever line break it uses. */
export async function* readLines({ name, chunks }: ByteSource): AsyncGenerator<string[]> {
  const decoder = new TextDecoder('utf-8', { fatal: true });
  const decode = (chunk?: Uint8Array): string => {
    try {
      return decoder.decode(chunk, { stream: chunk !== undefined });
    } catch (cause) {
      throw new DataError('this is not UTF-8 text; save it as UTF-8.', { file: name }, { cause });
    }
  };
  let open = '';
  let afterReturn = false;
  for await (const chunk of chunks) {
    const text = decode(chunk);
    if (text === '') continue;
    const lines = (afterReturn && text[0] === '\n' ? text.slice(1) : text).split(LINE_BREAK);
    afterReturn = text.endsWith('\r');
    lines[0] = open + lines[0];
    open = lines.pop() as string;
    if (lines.length > 0) yield lines;
  }
  open += decode();
  if (open !== '') yield [open];
}
