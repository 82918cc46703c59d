import type { ByteSource } from './byte-reader.js';
import type { SourceTable } from './dataset.js';
import { labelColumn } from './labels.js';
import { readLines } from './lines.js';
import { columnFromCells } from './records.js';

const LABEL = /(?<!\S)__label__(\S+)/g;

/** Whether `head`, the start of a file, is lines of the form `__label__class words`. */
export function isFastText(head: string): boolean {
  return /^\s*__label__[^\s,;]+,?[ \t]/.test(head);
}

/** Reads fastText's lines as the columns `text` and `y`. Several labels become one text, such as `news,sport`. */
export async function readFastText(source: ByteSource, encoding?: string): Promise<SourceTable> {
  const texts: string[] = [];
  const labels: string[] = [];
  let several = false;
  for await (const lines of readLines(source, encoding)) {
    for (const line of lines.filter((text) => text.trim() !== '')) {
      // fastText's own scripts leave the comma that followed the label in a CSV file.
      const own = Array.from(line.matchAll(LABEL), ([, label]) => label.replace(/,$/, ''));
      several ||= own.length > 1;
      labels.push(own.join());
      texts.push(line.replace(LABEL, '').replace(/^\s*,/, '').trim());
    }
  }
  return {
    rows: texts.length,
    columns: [columnFromCells('text', texts), labelColumn(labels)],
    source: source.name,
    target: ['y'],
    task: several ? 'multilabel' : 'classify',
  };
}
