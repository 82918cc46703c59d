import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, linkSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { before, describe, test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { encode } from 'fast-png';
import { loadModel, readDataset } from 'steepest/node';
import { OPTIONS } from '../../dist/cli/options.js';
import { assertRefused, finish, json, output, start, steepest } from '../support/command.js';
import { folderWith, npy, rowsOf } from '../support/files.js';

const LINEAR = '--preset plain --hidden none --optimizer sgd --lr 0.5 --batch-size 16 --epochs 8';
const SIDE_BY_SIDE = { concurrency: 4 };
const lines = (count, line) => `${Array.from({ length: count }, (_, at) => line(at)).join('\n')}\n`;
const TABLE = `size,colour,kind\n${lines(40, (at) => `${(at % 2) * 10 + (at % 7) / 10},${at % 3 ? 'red' : 'blue'},${at % 2 ? '=1+1' : '"big, <b>"'}`)}`;

describe('usage', SIDE_BY_SIDE, () => {
  test('help and the version go to standard output', async () => {
    assert.match(await output('--help'), /train <data>.*evaluate.*predict.*inspect/s);
    assert.match(await output('train --help'), /--batch-size N/);
    assert.equal(
      await output('--version'),
      `${JSON.parse(readFileSync(new URL('../../package.json', import.meta.url))).version}\n`,
    );
  });

  for (const [args, message] of [
    ['', /Commands/],
    ['trian digits', /commands are train, evaluate/],
    ['train', /<data> is missing/],
    ['train digits --epochs ten', /--epochs takes a number, not "ten"/],
    ['train digits --epochs --json', /--epochs needs a value/],
    ['train digits --batch-size 0', /--batch-size must be/],
    ['train digits --optimizer adma', /one of sgd, adam, adamw/],
    ['train digits --targt y', /no option --targt\. Did you mean --target or --target-transform\? Its/],
    ['train digits --out model.js', /model\.js would hold a model file.*steepest export/],
    ['import weights --out model.onnx', /model\.onnx would hold a model file/],
    ['train digits --epoch 3', /no option --epoch\. .*--epochs/],
  ]) {
    test(`"${args}" is wrong usage`, () => assertRefused(args, 2, message));
  }
});

describe('the embedded digits', SIDE_BY_SIDE, () => {
  const cwd = folderWith();
  let run;
  before(async () => {
    run = await steepest(`train digits ${LINEAR} --out model --json`, { cwd });
  });

  test('train, and score the same in a new process', async () => {
    const { history, test, recipe, backend, seconds } = JSON.parse(run.stdout);
    assert.deepEqual(
      [history.length, history[7].epoch, recipe.lr, typeof backend, typeof seconds],
      [8, 8, 0.5, 'string', 'number'],
    );
    assert.ok(test.accuracy > 0.93 && history[7].loss < history[0].loss);
    assert.deepEqual(await json('evaluate model digits --json', { cwd }), test);
  });

  test('progress in a pipe is a plain line an epoch, after the columns and a recipe that repeats the run', async () => {
    assert.equal(run.stderr.match(/^epoch \d\/8 {2}loss/gm).length, 8);
    assert.match(run.stderr, /^[\P{Cc}\n]*8 x 8 pixels[\P{Cc}\n]*$/u);
    const recipe = /Recipe\n(.*?)\n\n/s.exec(run.stderr)[1].replaceAll('\n', ' ');
    assert.deepEqual((await json(`train digits --json ${recipe}`)).test, JSON.parse(run.stdout).test);
  });

  test('every part of the recipe has a flag', () => {
    assert.deepEqual(
      Object.keys(JSON.parse(run.stdout).recipe).filter((name) => !(name in OPTIONS)),
      [],
    );
  });

  test('evaluate and inspect speak to people', async () => {
    assert.match(await output('evaluate model digits', { cwd }), /Confusion.*accuracy +9\d\.\d\d% +10\.14%/s);
    assert.match(await output('inspect model', { cwd }), /64 → 10, 650 weights/);
  });

  for (const args of ['predict model digits', 'evaluate model digits', 'show digits --model model']) {
    test(`"${args}" says that the CPU stands in for a GPU`, async () => {
      const [gpu, cpu] = [await steepest(`${args} --backend webgpu`, { cwd }), await steepest(args, { cwd })];
      assert.deepEqual([gpu.status, gpu.stdout], [0, cpu.stdout]);
      assert.match(gpu.stderr, /note: Predictions run on the CPU/);
      assert.doesNotMatch(cpu.stderr, /CPU/);
    });
  }

  test('an image file of any size is predicted', async () => {
    const { test } = await readDataset('digits');
    const pixels = rowsOf(test)[0];
    const data = Uint8Array.from(
      { length: 24 * 40 * 3 },
      (_, at) => pixels[Math.floor(at / 360) * 8 + Math.floor((at % 72) / 9)],
    );
    writeFileSync(join(cwd, 'large.png'), encode({ width: 24, height: 40, channels: 3, data }));
    const expected = (await loadModel(join(cwd, 'model'))).predict(pixels);
    assert.deepEqual(await json('predict model large.png --format jsonl', { cwd }), {
      ...expected,
      input: { file: 'large.png' },
    });
  });

  test('a damaged model, or data in its place, is refused', async () => {
    const bytes = readFileSync(join(cwd, 'model'));
    writeFileSync(join(cwd, 'altered'), bytes.with(-1, bytes.at(-1) ^ 1));
    await assertRefused('inspect altered', 1, /altered: .*checksum/, { cwd });
    await assertRefused('evaluate model model', 1, /a model, where data was expected/, { cwd });
  });

  test('Ctrl-C keeps the model so far', { skip: process.platform === 'win32' }, async () => {
    const child = start('train digits --preset plain --hidden none --epochs 1000000 --out stopped --json', {
      cwd,
    });
    const ended = finish(child);
    while (!String((await once(child.stderr, 'data'))[0]).includes('loss 0.'));
    child.kill('SIGINT');
    const { status, stdout } = await ended;
    assert.deepEqual([status, JSON.parse(stdout).ending], [130, 'aborted']);
    assert.equal((await loadModel(join(cwd, 'stopped'))).classes.length, 10);
  });

  test('three epochs, and three more from the checkpoint, give the weights of six', async () => {
    const recipe = 'train digits --preset plain --hidden 4 --optimizer adam';
    await Promise.all([
      output(`${recipe} --epochs 6 --out six`, { cwd }),
      output(`${recipe} --epochs 3 --checkpoint three`, { cwd }),
    ]);
    await output('train digits --resume three --epochs 6 --out resumed', { cwd });
    assert.deepEqual(
      (await loadModel(join(cwd, 'resumed'))).weights,
      (await loadModel(join(cwd, 'six'))).weights,
    );
  });

  test('a rate that overflows writes no model', async () => {
    await assertRefused(
      'train digits --preset plain --hidden 8 --optimizer sgd --lr 1e30 --out diverged',
      1,
      /error: .*epoch/,
      { cwd },
    );
    assert.ok(!existsSync(join(cwd, 'diverged')));
  });
});

describe('a table', SIDE_BY_SIDE, () => {
  const cwd = folderWith({ 'data.csv': TABLE, 'new.csv': 'id,colour,size\n007,green,10\n@x,red,0\n' });
  before(() => output(`train - --target kind ${LINEAR} --out model`, { cwd, input: gzipSync(TABLE) }));

  test('predictions are CSV that a spreadsheet does not run', async () => {
    const { stdout, stderr } = await steepest('predict model new.csv --keep id', { cwd });
    const [heading, first, second] = stdout.split('\n');
    assert.equal(heading, 'prediction,probability_=1+1,"probability_big, <b>",id');
    assert.match(first, /^'=1\+1,0\.9\d+,0\.0\d+,007$/);
    assert.match(second, /^"big, <b>",0\.0\d+,0\.9\d+,'@x$/);
    assert.match(stderr, /note: .*"green"/);
  });

  test('predictions stream: they start before the input ends, and stop quietly with their reader', async () => {
    const child = start('predict model -', { cwd });
    const feed = () => child.stdin.write(lines(50_000, () => '1,red'));
    child.stdin
      .on('error', () => {})
      .on('drain', feed)
      .write('size,colour\n');
    feed();
    await once(child.stdout, 'data');
    child.stdout.destroy();
    assert.deepEqual(await once(child, 'exit'), [0, null]);
  });

  test('a bad row leaves the earlier predictions whole', async () => {
    const folder = folderWith({ 'out.csv': 'earlier' });
    const input = 'size,colour\n1,red\n12o,red\n';
    await assertRefused(['predict', 'model', '-', '--out', join(folder, 'out.csv')], 1, /"size".*"12o"/, {
      cwd,
      input,
    });
    assert.deepEqual(
      [readdirSync(folder), readFileSync(join(folder, 'out.csv'), 'utf8')],
      [['out.csv'], 'earlier'],
    );
  });

  test('no input is overwritten, under any of its names', async () => {
    linkSync(join(cwd, 'data.csv'), join(cwd, 'alias.csv'));
    await assertRefused('train data.csv --target kind --out alias.csv', 2, /would overwrite/, { cwd });
    await assertRefused('predict model data.csv --out ./model', 2, /would overwrite/, { cwd });
    assert.equal(readFileSync(join(cwd, 'data.csv'), 'utf8'), TABLE);
  });

  test('a missing target, or an output with no folder, fails before training', async () => {
    await assertRefused('train data.csv', 2, /^error: .*--target.*"size", "colour", "kind"/, { cwd });
    await assertRefused('train data.csv --target kind --out absent/model', 1, /^error: cannot write absent/, {
      cwd,
    });
  });

  test('several regression targets are answered in their own units', async () => {
    const input = `a,low,high\n${lines(64, (at) => `${(at % 8) + 0.5},${(at % 8) / 2},${1000 - (at % 8) * 10.5}`)}`;
    await output(`train - --target low --target high ${LINEAR} --out numbers`, { cwd, input });
    const [heading, row] = (await output('predict numbers -', { cwd, input: 'a\n4.5\n' })).split('\n');
    assert.deepEqual(
      [heading, ...row.split(',').map(Number).map(Math.round)],
      ['prediction_low,prediction_high', 2, 958],
    );
  });
});

describe('matrices and images', SIDE_BY_SIDE, () => {
  test('a matrix trains with its labels, and asks for them', async () => {
    const cwd = folderWith({
      'x.npy': npy([4, 2], [0, 1, 1, 0, 0, 2, 2, 0]),
      'y.txt': 'up\nright\nup\nright\n',
      'nan.npy': npy([4, 1], [1, 2, Number.NaN, 3]),
    });
    const { test } = await json(
      `train x.npy --labels y.txt --test x.npy --test-labels y.txt ${LINEAR} --json`,
      { cwd },
    );
    assert.equal(test.accuracy, 1);
    await assertRefused('train x.npy', 2, /--labels FILE/, { cwd });
    await assertRefused('train nan.npy --labels y.txt', 1, /nan.npy, row 3.*NaN/, { cwd });
  });

  test('a LIBSVM model keeps its index base and width', async () => {
    const cwd = folderWith({
      train: lines(9, (at) => ['1 0:2 4:1', '2 1:1', '3 2:1'][at % 3]),
      test: '3 2:7\n2 1:5 8:1\n',
    });
    const { test } = await json(`train train --test test ${LINEAR} --out model --json`, { cwd });
    assert.equal(test.accuracy, 1);
    assert.match(await output('predict model test', { cwd }), /^prediction.*\n3,.*\n2,.*\n$/);
  });

  test('multi-label LIBSVM needs no flag', async () => {
    const cwd = folderWith({ data: lines(64, (at) => ['1,2 1:1 2:1', '1 1:1', '2 2:1', ' 3:1'][at % 4]) });
    await output(`train data ${LINEAR} --out model`, { cwd });
    const rows = (await output('predict model data', { cwd })).split('\n');
    assert.deepEqual(
      rows.slice(1, 5).map((row) => row.split(',')[0]),
      ['1|2', '1', '2', ''],
    );
  });

  test('class folders 2, 9 and 11 give classes in the order of their values', async () => {
    const image = (bright) =>
      encode({ width: 3, height: 1, channels: 1, data: Uint8Array.of(0, 0, 0).with(bright, 255) });
    const cwd = folderWith({
      'set/11/a.png': image(0),
      'set/2/a.png': image(1),
      'set/9/a.png': image(2),
      'set/.DS_Store': '',
    });
    const { classes } = await json(`train set ${LINEAR} --out model --json`, {
      cwd,
      env: { LC_ALL: 'tr_TR.UTF-8' },
    });
    assert.deepEqual(classes, [2, 9, 11]);
    assert.match(await output('predict model set', { cwd }), /,file\n11,.*a.png\n2,.*\n9,.*\n$/);
    await assertRefused('predict model set --out set/2/a.png', 2, /would overwrite/, { cwd });
  });
});
