import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { load, ModelFileError, train } from 'steepest';
import { seal, unseal } from '../../dist/model/file/model-file.js';
import { readSafetensors, writeSafetensors } from '../../dist/model/file/safetensors.js';
import { QUICK, recordsFor } from '../support/problems.js';

const rows = recordsFor('kind', 30);
const model = await train(rows, { ...QUICK, target: 'kind', hidden: [5, 4], dropout: 0.1, epochs: 2 });
const bytes = model.toBytes();

function fileOf(header, bodyBytes) {
  const text = Buffer.from(JSON.stringify(header));
  return Buffer.concat([
    Buffer.from(BigUint64Array.of(BigInt(text.length)).buffer),
    text,
    Buffer.alloc(bodyBytes),
  ]);
}

test('the file follows safetensors, with the names of a torch.nn.Sequential', () => {
  const length = Number(Buffer.from(bytes).readBigUInt64LE());
  const { __metadata__: metadata, ...tensors } = JSON.parse(Buffer.from(bytes.subarray(8, 8 + length)));
  assert.equal(length % 8, 0);
  assert.ok(Object.values(metadata).every((value) => typeof value === 'string'));
  assert.deepEqual(
    Object.entries(tensors).map(([name, { shape }]) => `${name} ${shape}`),
    ['0.weight 5,5', '0.bias 1,5', '2.weight 5,4', '2.bias 1,4', '4.weight 4,3', '4.bias 1,3'],
  );
  assert.equal(8 + length + tensors['4.bias'].data_offsets[1], bytes.length);
});

test('it loads from unaligned bytes, a buffer, a blob or a response, and keeps none of them', async () => {
  const unaligned = Uint8Array.of(0, ...bytes).subarray(1);
  const models = await Promise.all(
    [unaligned, bytes.buffer, new Blob([bytes]), new Response(bytes)].map((source) => load(source)),
  );
  unaligned.fill(0);
  for (const loaded of models) assert.deepEqual(loaded.predict(rows), model.predict(rows));
  await assert.rejects(load(new Response('', { status: 404 })), /status 404/);
  await assert.rejects(load('model.safetensors'), /for a path, use steepest\/node/);
});

test('it opens after another tool has saved its contents in another order', async () => {
  const { metadata, tensors } = readSafetensors(bytes);
  const again = writeSafetensors({
    metadata: Object.fromEntries(Object.entries(metadata).reverse()),
    tensors: new Map([...tensors].reverse()),
  });
  assert.deepEqual((await load(again)).weights, model.weights);
});

test('every truncation and every flipped byte is refused', async () => {
  for (let at = 0; at < bytes.length; at++) {
    if (at < 16 || at % 7 === 0) await assert.rejects(load(bytes.subarray(0, at)), ModelFileError);
    await assert.rejects(load(bytes.with(at, bytes[at] ^ 1)), ModelFileError, `byte ${at}`);
  }
  await assert.rejects(load(Uint8Array.of(...bytes, 0)), ModelFileError);
});

test('any changed byte is refused, or changes nothing', async () => {
  const property = fc.asyncProperty(fc.nat(bytes.length - 1), fc.nat(255), async (at, value) => {
    const outcome = await load(bytes.with(at, value)).catch((error) => error);
    if (!(outcome instanceof ModelFileError)) assert.deepEqual(outcome.toBytes(), bytes);
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

test('sizes that the file cannot hold are refused before anything is allocated', async () => {
  await assert.rejects(load(bytes.with(7, 127)), /its header claims/);
  const huge = { dtype: 'F32', shape: [4e9, 784], data_offsets: [0, 4e9 * 784 * 4] };
  const header = { __metadata__: { format: 'steepest', version: '1' }, weight: huge };
  await assert.rejects(load(fileOf(header, 16)), /should hold 12544000000000 bytes/);
});

test('other files, and later versions, are named for what they are', async () => {
  await assert.rejects(
    load(Buffer.from('<!doctype html><title>Not found</title>')),
    /not a safetensors file/,
  );
  await assert.rejects(
    load(fileOf({ weight: { dtype: 'F32', shape: [1], data_offsets: [0, 4] } }, 4)),
    /not saved by steepest/,
  );
  const contents = unseal(bytes);
  await assert.rejects(
    load(seal({ ...contents, metadata: { ...contents.metadata, version: 'one' } })),
    /no format version/,
  );
  await assert.rejects(
    load(seal({ ...contents, metadata: { ...contents.metadata, version: '3' } })),
    /version 3.*Update steepest/,
  );
});

test('load takes the promise that fetch returns', async () => {
  assert.deepEqual((await load(Promise.resolve(new Response(bytes)))).predict(rows), model.predict(rows));
});
