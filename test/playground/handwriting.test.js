import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { transformSync } from 'esbuild';
import fc from 'fast-check';
import { DIGITS } from '../support/playground.js';

const source = readFileSync(new URL('../../playground/handwriting.ts', import.meta.url), 'utf8');
const { code } = transformSync(source, { loader: 'ts' });
const { measureHandwriting, rewrite } = await import(`data:text/javascript,${encodeURIComponent(code)}`);

const shape = { width: 28, height: 28, channels: 1 };
const hand = { width: 15, height: 20, centre: [14, 14], slant: 0, pen: 2 };
const image = (inkAt) => Uint8Array.from({ length: 784 }, (_, at) => inkAt(at % 28, Math.floor(at / 28)));

test('a bar measures as what it is, and a light ground not at all', () => {
  const bar = image((x, y) => (x >= 4 && x < 7 && y >= 2 && y < 22 ? 255 : 0));
  const { pen, ...rest } = measureHandwriting([bar], shape);
  assert.deepEqual(rest, { width: 3, height: 20, centre: [5.5, 12], slant: 0 });
  assert.ok(pen > 2 && pen <= 3, `pen ${pen}`);
  assert.equal(measureHandwriting([image((x, y) => (x === y + 1 ? 255 : 0))], shape).slant, 1);
  assert.equal(measureHandwriting([bar.map((ink) => 255 - ink)], shape), undefined);
});

test("wherever and however large a digit is drawn, it comes out at the data's size and centre", () => {
  const place = fc.double({ min: 0, max: 1, noNaN: true });
  const size = fc.double({ min: 0.0005, max: 0.01, noNaN: true });
  const property = fc.property(fc.constantFrom(...DIGITS), place, place, size, (digit, left, top, scale) => {
    const strokes = digit.map((stroke) => stroke.map(([x, y]) => [left + scale * x, top + scale * y]));
    const { height, centre } = measureHandwriting([rewrite(strokes, hand, shape)], shape);
    assert.ok(Math.abs(height - 20) < 0.6, `height ${height}`);
    assert.ok(Math.hypot(centre[0] - 14, centre[1] - 14) < 0.3, `centre ${centre}`);
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test('a dot stays a dot', () => {
  const { width, height } = measureHandwriting([rewrite([[[0.9, 0.1]]], hand, shape)], shape);
  assert.ok(width > 1 && width <= 2 && height > 1 && height <= 2, `${width} x ${height}`);
});
