import assert from 'node:assert/strict';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { stripVTControlCharacters } from 'node:util';
import { decode } from 'fast-png';
import { loadDigits } from 'steepest';
import { pictureBlocks } from '../../dist/cli/display/pictures.js';
import { classBars, profileTable } from '../../dist/cli/display/profile.js';
import { Screen } from '../../dist/cli/display/screen.js';
import { widest } from '../../dist/cli/display/text.js';
import { assertRefused, json, output, steepest } from '../support/command.js';

const cwd = mkdtempSync(join(tmpdir(), 'steepest-'));
after(() => rmSync(cwd, { recursive: true }));
const read = (name) => readFileSync(join(cwd, name));
const LINEAR = '--preset plain --hidden none --optimizer adam --lr 0.05 --epochs 3';

const lines = Array.from({ length: 40 }, (_, at) =>
  [
    at + 1,
    at === 3 ? '' : (at % 10) + 0.5,
    `${60 + at} kg`,
    ['Red', 'red', 'blue\x1b[2J', 'Red'][at % 4],
    `2024-01-${10 + (at % 20)}`,
    at % 10 < 3 ? 'small' : 'large',
  ].join(),
);
writeFileSync(join(cwd, "it's.csv"), ['id,size,weight,colour,day,kind', ...lines].join('\n'));
before(() => output(`train digits ${LINEAR} --out digits.model`, { cwd }));

test("show sums up a table's columns, and names what may be misread", async () => {
  const { stdout, stderr } = await steepest("show it's.csv --target kind", { cwd });
  assert.match(stdout, /40 rows, 6 columns/);
  assert.match(stdout, /id +row-number/);
  assert.match(stdout, /size +number +1 +10 .* 0\.5 to 9\.5, median 5\.5/);
  assert.match(stdout, /colour +category +0 +3 +Red \(20\), red \(10\), blue\\u\{1b\}\[2J \(10\)/);
  assert.match(stdout, /day +date .* 2024-01-10 to 2024-01-29/);
  assert.match(stdout, /large +28 +70\.0%.*\n +small +12 +30\.0%/);
  const training = await steepest(`train it's.csv --target kind ${LINEAR}`, { cwd });
  assert.match(stdout, /weight +number .* 60 to 99/);
  for (const notes of [stderr, training.stderr]) assert.match(notes, /"Red" and "red" differ only in case/);
  const told = await steepest(
    `train it's.csv --target kind --column colour=category --ignore weight ${LINEAR}`,
    { cwd },
  );
  assert.doesNotMatch(told.stderr, /differ only in case/);
});

test("show's lines fit any window", async () => {
  const { columns, rows } = await json("show it's.csv --json", { cwd });
  const picture = { width: 28, height: 28, channels: 1, pixels: new Uint8Array(784).fill(255, 392) };
  const tiles = Array(7).fill({ picture, captions: [{ text: '大熊猫'.repeat(9), tone: 'plain' }] });
  for (const width of [32, 45, 60, 80, 130]) {
    for (const colours of [0, 256, 2 ** 24]) {
      const screen = new Screen({ isTTY: true, columns: width, hasColors: (count = 16) => count <= colours });
      const drawn = pictureBlocks(screen, tiles).flat();
      const all = [...profileTable(screen, columns, []), ...classBars(screen, columns[5], rows), ...drawn];
      assert.ok(widest(all) < width, `${width} columns`);
      assert.equal(all.join() === stripVTControlCharacters(all.join()), colours === 0);
      assert.ok(drawn[0].includes({ 0: '', 256: '48;5;16;', [2 ** 24]: '48;2;0;0;0;' }[colours]));
      assert.ok(
        drawn.at(-2).includes({ 0: '@@@', 256: '38;5;231m', [2 ** 24]: '38;2;255;255;255m' }[colours]),
      );
    }
  }
});

test('a sheet holds the pixels of each class in turn, with a caption under each', async () => {
  assert.match(
    await output('show digits --count 20 --out sheet.png', { cwd }),
    /1,442 images of 8 x 8.*Wrote 20 images/s,
  );
  const { width, height, data } = decode(read('sheet.png'));
  assert.deepEqual([width, height], [14 + 10 * 110, 14 + 2 * 128]);
  const [images, labels] = (await loadDigits()).train.columns;
  const [left, row] = [14 + 7 * 110, labels.values.indexOf(7)];
  const level = (x, y) => data[3 * (y * width + x)];
  const tile = Array.from({ length: 64 }, (_, at) => level(left + 12 * (at % 8), 14 + 12 * (at >> 3)));
  assert.deepEqual(tile, [...images.values.values.subarray(64 * row, 64 * (row + 1))]);
  assert.ok(Array.from({ length: 16 }, (_, y) => level(left + 4, 112 + y)).some((ink) => ink < 100));
});

test('with a model, show counts the mistakes that evaluate does, surest first', async () => {
  const { rows, accuracy } = await json('evaluate digits.model digits --json --report evaluated.html', {
    cwd,
  });
  const { wrong, mistakes } = await json('show digits --model digits.model --count 5 --json', { cwd });
  assert.equal(wrong, Math.round(rows * (1 - accuracy)));
  const sureness = mistakes.map(({ confidence }) => confidence);
  assert.deepEqual(
    sureness,
    sureness.toSorted((a, b) => b - a),
  );
  const [{ row, actual, predicted }] = mistakes;
  assert.match(
    await output('show digits --model digits.model --count 1', { cwd }),
    new RegExp(`true ${actual}\n +said ${predicted}\n.*\n +row ${row}\n`),
  );
  assert.ok(read('evaluated.html').includes(`alt="row ${row}"`));
});

test('train reports on held-out rows where there are no test rows, with a command that a shell can run', async () => {
  await output(
    `train it's.csv --target kind ${LINEAR} --validation 0.25 --split random --mirror http://me:secret@127.0.0.1/ --report run.html`,
    { cwd },
  );
  const page = read('run.html')
    .toString()
    .replace(/<\/?span>/g, '')
    .replaceAll('&#39;', "'");
  assert.match(page, /On 10 validation rows/);
  assert.ok(
    page.includes(
      `steepest train 'it'\\''s.csv' --target kind ${LINEAR} --validation 0.25 --split random --report run.html<`,
    ),
  );
});

test('wrong usage is refused before anything is written', async () => {
  const refused = (args, pattern) => assertRefused(args, 2, pattern, { cwd });
  await Promise.all([
    refused("show it's.csv --out table.png", /has none/),
    refused('show digits --out digits.model', /must end in \.png/),
    refused('show digits --count 0', /--count takes a whole number/),
    refused('train digits --report digits.model', /ends in \.html/),
    refused('train digits --out same.html --report same.html', /would overwrite/),
  ]);
  assert.ok(!existsSync(join(cwd, 'table.png')) && !existsSync(join(cwd, 'same.html')));
});
