import assert from 'node:assert/strict';
import { test } from 'node:test';
import { encode } from 'fast-png';
import { importTorch } from 'steepest/export';
import { assertRefused, json, output } from '../support/command.js';
import { folderWith } from '../support/files.js';

/** A file of one Linear layer with no bias. `values` is a typed array of the weight's bits. */
function linearFile(shape, values, dtype = 'F32', metadata = { network: printed(shape) }) {
  const weight = { dtype, shape, data_offsets: [0, values.byteLength] };
  const header = Buffer.from(JSON.stringify({ __metadata__: metadata, '0.weight': weight }));
  const length = BigUint64Array.of(BigInt(header.length));
  return Buffer.concat([Buffer.from(length.buffer), header, Buffer.from(values.buffer)]);
}

function printed([outputs, inputs]) {
  return `Sequential(\n  (0): Linear(in_features=${inputs}, out_features=${outputs}, bias=False)\n)`;
}

// It answers with its six inputs, which shows what it was given.
const IDENTITY = linearFile(
  [6, 6],
  new Float32Array(36).map((_, at) => at % 7 === 0),
);
const TWO_PIXELS = { task: 'regress', imageSize: { width: 2, height: 1 } };
const PIXELS = [10, 20, 30, 40, 50, 60];
const seenBy = (options) => importTorch(IDENTITY, { ...TWO_PIXELS, ...options }).predict(PIXELS).prediction;

test('a colour network is given its channels in the order that it was trained on', () => {
  assert.deepEqual(seenBy({ channels: 'last' }), PIXELS);
  assert.deepEqual(seenBy({ channels: 'first' }), [10, 40, 20, 50, 30, 60]);
});

test("a centre and a scale are for each channel, or for each input in the network's order", () => {
  const byChannel = { center: [1, 2, 3], scale: [1, 10, 100] };
  assert.deepEqual(seenBy({ channels: 'first', ...byChannel }), [9, 39, 180, 480, 2700, 5700]);
  assert.deepEqual(seenBy({ channels: 'last', ...byChannel }), [9, 180, 2700, 39, 480, 5700]);
  assert.deepEqual(seenBy({ channels: 'first', center: [1, 2, 3, 4, 5, 6] }), [9, 38, 17, 46, 25, 54]);
  assert.throws(() => seenBy({ channels: 'first', scale: [1, 2] }), /a number, or 3 or 6 of them/);
});

test('the order is asked for in colour, and not in grey', () => {
  assert.throws(() => seenBy({}), /^UsageError: .*Set `channels` to first/);
  assert.throws(() => seenBy({ channels: 'chw' }), /one of first, last/);
  assert.throws(() => seenBy({ channels: 'first', imageSize: undefined }), /needs `imageSize`/);
  assert.deepEqual(seenBy({ imageSize: { width: 3, height: 2 } }), PIXELS);
});

test('the command imports a colour network that reads image files', async () => {
  const image = encode({ width: 2, height: 1, channels: 3, data: Uint8Array.from(PIXELS) });
  const cwd = folderWith({ weights: IDENTITY, 'a.png': image });
  const command = 'import weights --task regress --image-size 2x1 --out model';
  await assertRefused(command, 2, /Set --channels to first/, { cwd });
  await output(`${command} --channels first --center 0,10,20`, { cwd });
  assert.deepEqual((await json('predict model a.png --json', { cwd })).prediction, [10, 40, 10, 40, 10, 40]);
});

test('weights in half precision keep their values', () => {
  const weightsOf = (dtype, ...bits) =>
    importTorch(linearFile([1, bits.length], Uint16Array.from(bits), dtype), { task: 'regress' }).weights;
  const valuesOf = (...given) => [...weightsOf(...given)['0.weight'].values];
  assert.deepEqual(valuesOf('F16', 0x3c00, 0xc100, 0x7bff, 0x0001), [1, -2.5, 65504, 2 ** -24]);
  assert.deepEqual(valuesOf('BF16', 0x3f80, 0xc020, 0x7f00, 0x3f81), [1, -2.5, 2 ** 127, 1 + 2 ** -7]);
  assert.throws(() => weightsOf('F16', 0x7c00), /NaN or infinity/);
  assert.throws(() => weightsOf('I16', 1), /of type "I16"/);
});

test('metadata of null is no damage, only an absence', () => {
  const bare = linearFile([1, 1], Float32Array.of(1), 'F32', null);
  assert.throws(() => importTorch(bare), /^ModelFileError: Weights alone do not tell the activations/);
});
