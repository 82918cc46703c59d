import type { Dataset, SourceTable } from '../dataset.js';

const SIDE = 8;
const LEVELS = 16;
const NO_INK = 'a'.charCodeAt(0);
const TEST_EVERY = 5;

/**
 * The 1,797 handwritten digits of 8 x 8 pixels by E. Alpaydin and C. Kaynak (UCI), which ship with the package.
 * Every fifth image of each digit is in `test`. Pixels run from 0 to 255, like those of any image.
 */
export async function loadDigits(): Promise<Required<Dataset>> {
  const { DIGIT_LINES } = await import('./pixels.js');
  const seen = new Uint32Array(10);
  const train: string[] = [];
  const test: string[] = [];
  for (const line of DIGIT_LINES.split('\n'))
    (++seen[Number(line[0])] % TEST_EVERY ? train : test).push(line);
  return { train: toTable(train), test: toTable(test) };
}

function toTable(lines: readonly string[]): SourceTable {
  const rows = lines.length;
  const columns = SIDE * SIDE;
  const values = new Uint8Array(rows * columns);
  for (let at = 0; at < values.length; at++) {
    const level = lines[Math.floor(at / columns)].charCodeAt(1 + (at % columns)) - NO_INK;
    values[at] = Math.round((level * 255) / LEVELS);
  }
  const image = { height: SIDE, width: SIDE, channels: 1 };
  return {
    rows,
    columns: [
      { kind: 'vectors', name: 'x', values: { rows, columns, values }, image },
      { kind: 'numbers', name: 'y', values: Float64Array.from(lines, (line) => Number(line[0])) },
    ],
    source: 'digits',
    target: ['y'],
    task: 'classify',
  };
}
