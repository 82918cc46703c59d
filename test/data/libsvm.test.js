import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { readDataset } from 'steepest/node';
import { toMatrix } from '../../dist/core/matrix.js';
import { readLabelLines } from '../../dist/data/labels.js';
import { isLibsvm, readLibsvm, readLibsvmChunks } from '../../dist/data/libsvm.js';
import {
  assertSurvivesDamage,
  DATA,
  fixture,
  folderWith,
  inPieces,
  labelsOf,
  needsData,
  rowsOf,
} from '../support/files.js';

test('the index base and width of training hold for the test file', async () => {
  assert.deepEqual(rowsOf(await readLibsvm(inPieces('1 0:2 4:1'))), [[2, 0, 0, 0, 1]]);
  assert.deepEqual(rowsOf(await readLibsvm(inPieces('1 2:7'), { width: 5 })), [[0, 0, 7, 0, 0]]);
  const notes = [];
  const wider = await readLibsvm(inPieces('1 2:7 5:1 9:1'), { width: 5, onNote: (note) => notes.push(note) });
  assert.deepEqual(rowsOf(wider), [[0, 0, 7, 0, 0]]);
  assert.match(notes.join(), /left out 2 values with indices past 4/);
});

test('a multi-label file from scikit-learn keeps every row', async () => {
  const table = await readLibsvm(inPieces(fixture('multilabel.svm')), { width: 5 });
  assert.deepEqual(
    rowsOf(table),
    JSON.parse(fixture('expected.json')).sparse.map((row) => row.map((value) => value + 0)),
  );
  assert.deepEqual(labelsOf(table.columns[1]), ['0,1', '', '', '1']);
});

test('comments, qid, a byte-order mark and any line break read alike, whole or in chunks', async () => {
  for (const lineBreak of ['\n', '\r\n', '\r']) {
    const text = ['\ufeff# note', '+1 qid:3 1:0.5\t2:-3 # more', '', '-1', '2 2:1e2 '].join(lineBreak);
    const table = await readLibsvm(inPieces(text, 1));
    assert.deepEqual(rowsOf(table), [
      [0, 0.5, -3],
      [0, 0, 0],
      [0, 0, 100],
    ]);
    assert.deepEqual(labelsOf(table.columns[1]), [1, -1, 2]);
    const rows = [];
    for await (const chunk of readLibsvmChunks(inPieces(text), { width: 3 })) rows.push(...rowsOf(chunk));
    assert.deepEqual(rows, rowsOf(table));
  }
});

test('a bad entry is refused with its line', async () => {
  for (const row of [
    '1 2:1o',
    '1 2',
    '1 2:',
    '1 :3',
    '1 2:nan',
    '1 2:1e99',
    '1 1.5:2',
    '1 3:1 2:1',
    '1 2:1 2:1',
    '1 2:0,5',
    '1 99999999999:1',
  ]) {
    await assert.rejects(readLibsvm(inPieces(`1 1:1\r\n${row}`, 6)), /Error: sample, line 2: /, row);
  }
  await assert.rejects(readLibsvm(inPieces('# nothing\n')), /no rows/);
});

test('LIBSVM is told from tables', () => {
  for (const text of ['+1 1:0.7 2:1\n', '# c\n1\n2 qid:1 3:1\n', ' 2:3.5 11:2\n', '1,0 2:2.5\n'])
    assert.ok(isLibsvm(text), text);
  for (const text of ['a,b\n1,2\n', '1,2\n3,4\n', '12:30,4\n', 'time\n12:30\n', '1 2 3\n', ''])
    assert.ok(!isLibsvm(text), text);
});

test('any cut or changed byte ends in a valid matrix or a typed error', { timeout: 20_000 }, () =>
  assertSurvivesDamage(
    fixture('multilabel.svm'),
    async (bytes) => {
      const { columns } = await readLibsvm(inPieces(bytes));
      assert.doesNotThrow(() => toMatrix(columns[0].values));
    },
    500,
  ),
);

test('label files read as people save them', async () => {
  const read = async (text, rows) => labelsOf(await readLabelLines(inPieces(text), rows));
  assert.deepEqual(await read('\ufeffcat \r\n"dog"\r\n\r\ncat\r\n\r\n', 3), ['cat', 'dog', 'cat']);
  assert.deepEqual(await read('label\n1.000e+00\n-2\n', 2), [1, -2]);
  assert.deepEqual(await read('a,b\n\nb\n', 3), ['a,b', '', 'b']);
  assert.deepEqual(await read('007\n7\n', 2), ['007', '7']);
  assert.deepEqual(await read('a\nb\na\n', 2), ['a', 'b', 'a']);
});

test('the samples of LIBLINEAR and scikit-learn read to their values', needsData, async () => {
  const read = (name) => readLibsvm(inPieces(readFileSync(join(DATA, 'formats/libsvm', name)), 4096));
  const heart = await read('heart_scale');
  assert.deepEqual([heart.rows, ...rowsOf(heart)[0].slice(11)], [270, 0, 1, -1]);
  const classes = await read('svmlight_classification.txt');
  assert.deepEqual(labelsOf(classes.columns[1]), [1, 2, 3, 4, 1, 2]);
  assert.deepEqual([rowsOf(classes)[0][11], rowsOf(classes)[2][21]], [Math.fround(-5.2), 27]);
  assert.deepEqual(labelsOf((await read('svmlight_multilabel.txt')).columns[1]), ['1,0', '2', '', '1,2']);
});

test('a comment may follow a value with no space, as SVMlight allows', async () => {
  const text = '1 1:0.5#first\n0#empty\n0 0:2 1:3 # last\n';
  const { train } = await readDataset(join(folderWith({ data: text }), 'data'));
  assert.deepEqual(
    [rowsOf(train), labelsOf(train.columns[1])],
    [
      [
        [0, 0.5],
        [0, 0],
        [2, 3],
      ],
      [1, 0, 0],
    ],
  );
});

test("fastText's lines are a text and its labels", async () => {
  const read = async (text) => (await readDataset(join(folderWith({ 'a.txt': text }), 'a.txt'))).train;
  const one = await read('__label__pos good, "very" good\r\n\r\n__label__neg , bad\r\n');
  assert.deepEqual(
    [one.columns.map(labelsOf), one.target, one.task],
    [
      [
        ['good, "very" good', 'bad'],
        ['pos', 'neg'],
      ],
      ['y'],
      'classify',
    ],
  );
  const several = await read('__label__a __label__b both\nonly one __label__b\n');
  assert.deepEqual(
    [several.columns.map(labelsOf), several.task],
    [
      [
        ['both', 'only one'],
        ['a,b', 'b'],
      ],
      'multilabel',
    ],
  );
});
