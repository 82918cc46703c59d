import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import {
  adam,
  chooseBackend,
  dense,
  load,
  openBackend,
  Parameters,
  relu,
  sequential,
  sgd,
  softmaxCrossEntropy,
  Trainer,
  train,
} from 'steepest';
import { backendOn } from '../../dist/backends/webgpu/backend.js';
import { openDevice } from '../../dist/backends/webgpu/device.js';
import { orderDispatches } from '../../dist/backends/webgpu/dispatches.js';
import { input } from '../../dist/graph/leaves.js';
import { planProgram } from '../../dist/plan/fuse.js';
import { traceStep } from '../../dist/training/step.js';
import { assertRefused, json, steepest } from '../support/command.js';
import { DATA, needsData } from '../support/files.js';
import { recordsFor } from '../support/problems.js';
import { assertNear, randomLabels, randomMatrix } from '../support/programs.js';
import { skipWebGpu } from '../support/webgpu.js';

const step = {
  network: sequential(dense(16), relu, dense(3)),
  loss: softmaxCrossEntropy,
  optimizer: adam({ learningRate: 0.001 }),
  classes: 3,
};
const data = { x: randomMatrix(1, 600, 30), y: randomLabels(1, 600, 3) };
const rows = recordsFor('kind', 200);
const RECIPE = { target: 'kind', preset: 'plain', hidden: [8], dropout: 0.1, lr: 0.03, epochs: 4 };
const DIGITS = 'train digits --preset plain --hidden none --epochs 2 --batch-size 128 --json';

const hasPackage = await import('webgpu').then(Boolean, () => false);

test('a step of a 784-128-10 network is four dispatches', () => {
  const definition = { ...step, network: sequential(dense(128), relu, dense(10)), classes: 10 };
  const { outputs, updates } = traceStep(definition, { inputs: 784, targets: 1 }, new Parameters(0));
  assert.equal(orderDispatches(planProgram(outputs, updates), 32).dispatches.length, 4);
});

test('a Trainer says how to open the GPU', () => {
  assert.throws(() => new Trainer({ ...step, data, backend: 'webgpu' }), /await openBackend\('webgpu'\)/);
});

test('a model that is loaded for the GPU predicts at once, without one', async () => {
  const model = await train(rows, RECIPE);
  const loaded = await load(model.toBytes(), { backend: 'webgpu' });
  assert.deepEqual(loaded.predict(rows), model.predict(rows));
});

test(
  'without the package, the command says how to install it',
  { skip: hasPackage && 'it is installed' },
  () => assertRefused(`${DIGITS} --backend webgpu`, 1, /npm install webgpu/),
);

/** Replaces some of an object's members, each by a function of the original. */
function altered(object, changes) {
  return new Proxy(object, {
    get(_, name) {
      const member = typeof object[name] === 'function' ? object[name].bind(object) : object[name];
      return changes[name]?.(member) ?? member;
    },
  });
}

async function weightsAfterEpoch(backend) {
  const trainer = new Trainer({ ...step, data, backend });
  await trainer.runEpoch({ batchSize: 16, epoch: 1 });
  return trainer.state();
}

function assertSameWeights(model, expected) {
  for (const [name, { values }] of Object.entries(expected.weights)) {
    assertNear(model.weights[name].values, values, 1e-3, name);
  }
}

describe('on an adapter', { skip: skipWebGpu }, () => {
  test('the command trains like the CPU, and exits by itself', async () => {
    const [gpu, cpu] = await Promise.all([json(`${DIGITS} --backend webgpu`), json(DIGITS)]);
    assert.deepEqual([gpu.backend, cpu.backend], ['webgpu', chooseBackend().name]);
    const losses = ({ history }) => history.map(({ loss }) => loss);
    assertNear(losses(gpu), losses(cpu), 1e-4);
  });

  test('without a driver, the command says so', { skip: process.platform !== 'linux' }, async () => {
    const { status, stderr } = await steepest(`${DIGITS} --backend webgpu`, {
      env: { VK_ICD_FILENAMES: 'none' },
    });
    assert.equal(status, 1);
    assert.match(stderr, /error: WebGPU found no GPU/);
  });

  test('validation rows get the same scores as on the CPU', async () => {
    const options = { ...RECIPE, validation: 0.3, loss: 'mse' };
    const [gpu, cpu] = [await train(rows, { ...options, backend: 'webgpu' }), await train(rows, options)];
    const scores = ({ history }) => history.map(({ validation }) => [validation.loss, validation.accuracy]);
    assertNear(scores(gpu), scores(cpu).flat(), 1e-3);
    assert.deepEqual((await load(gpu.toBytes())).predict(rows), gpu.predict(rows));
  });

  test('a checkpoint from the CPU resumes on the GPU', async () => {
    const checkpoints = [];
    const whole = await train(rows, { ...RECIPE, checkpoint: (bytes) => void checkpoints.push(bytes) });
    assertSameWeights(await train(rows, { ...RECIPE, resume: checkpoints[1], backend: 'webgpu' }), whole);
  });

  test('a lost device is a clear error, and its last checkpoint resumes on the CPU', async () => {
    const device = await openDevice();
    const checkpoints = [];
    const doomed = train(rows, {
      ...RECIPE,
      backend: backendOn(device),
      checkpoint: (bytes) => void checkpoints.push(bytes),
      onEpoch: ({ epoch }) => epoch === 2 && device.handle.destroy(),
    });
    await assert.rejects(doomed, { name: 'DeviceError', message: /GPU was lost.*last checkpoint/ });
    assert.equal(checkpoints.length, 2);
    assertSameWeights(await train(rows, { ...RECIPE, resume: checkpoints[1] }), await train(rows, RECIPE));
  });

  test('exhausted memory is a clear error', async () => {
    const device = await openDevice();
    const scopes = [];
    const handle = altered(device.handle, {
      pushErrorScope: () => (filter) => scopes.push(filter),
      popErrorScope: () => async () => (scopes.pop() === 'internal' ? null : { message: 'No room.' }),
    });
    await assert.rejects(
      weightsAfterEpoch(backendOn({ ...device, handle })),
      /ran out of memory.*smaller batch/,
    );
  });

  test('data and weights beyond one buffer go in parts, and give the same bits', async () => {
    const device = await openDevice();
    const whole = await weightsAfterEpoch(backendOn(device));
    assert.deepEqual(await weightsAfterEpoch(backendOn({ ...device, bufferBytes: 4096 })), whole);
    await assert.rejects(weightsAfterEpoch(backendOn({ ...device, bufferBytes: 1024 })), {
      name: 'DeviceError',
      message: /A 30 x 16 matrix needs/,
    });
  });

  test('an epoch binds once, submits many steps at a time, and reads only at its end', async () => {
    const device = await openDevice();
    const calls = [];
    const logged = (name) => (call) => (argument) => {
      calls.push(name);
      return call(argument);
    };
    const handle = altered(device.handle, {
      createBindGroup: logged('bind'),
      createBuffer: (create) => (options) => (options.usage & 1 ? logged('read')(create) : create)(options),
      queue: (queue) => altered(queue, { submit: logged('submit') }),
    });
    const trainer = new Trainer({ ...step, data, backend: backendOn({ ...device, handle }) });
    await trainer.runEpoch({ batchSize: 4, epoch: 1 });
    assert.deepEqual(calls, ['bind', 'submit', 'submit', 'submit', 'read', 'submit']);
    calls.length = 0;
    await trainer.runEpoch({ batchSize: 4, epoch: 2 });
    assert.deepEqual(calls, ['submit', 'submit', 'submit', 'submit']);
  });

  test('an abort does not wait for a whole epoch of queued steps', async () => {
    const trainer = new Trainer({ ...step, data, backend: await openBackend('webgpu') });
    const controller = new AbortController();
    const many = Uint32Array.from({ length: 100_000 }, (_, at) => at % 600);
    const onProgress = (done) => done > 100 && controller.abort();
    const metrics = await trainer.runEpoch({
      batchSize: 1,
      epoch: 1,
      rows: many,
      signal: controller.signal,
      onProgress,
    });
    assert.ok(metrics.rows < 1000, `${metrics.rows} rows`);
  });

  test('overflow is an error, as on the CPU', () =>
    assert.rejects(train(rows, { ...RECIPE, optimizer: 'sgd', lr: 1e30, backend: 'webgpu' }), {
      name: 'DivergenceError',
    }));

  test('a dispatch may have more workgroups than one side of a grid holds', async () => {
    const x = randomMatrix(2, 70_001, 33);
    const output = input('x', 33).neg();
    const executable = (await openBackend('webgpu')).compile({ outputs: [output], updates: new Map() });
    executable.run({ data: { x }, start: 0, rows: x.rows }, { seed: 0, step: 0, learningRate: 0 });
    const values = new Float32Array(x.values.length);
    assert.throws(() => executable.read(output, values), /still queued/);
    await executable.settle();
    executable.read(output, values);
    assertNear(
      values,
      x.values.map((value) => -value),
      0,
    );
  });

  test("every size of tile gives the CPU's weights, in a real GPU's workgroups", async () => {
    const device = await openDevice();
    const network = sequential(dense(70), relu, dense(67), relu, dense(3));
    const problem = { ...step, network, optimizer: sgd(), data: { ...data, x: randomMatrix(1, 600, 150) } };
    const trained = async (backend) => {
      const trainer = new Trainer({ ...problem, backend });
      await trainer.runEpoch({ batchSize: 140, epoch: 1, rows: Uint32Array.from(Array(173).keys()) });
      return trainer.state().tensors;
    };
    const expected = await trained('reference');
    for (const fewestTiles of [1, 4, 100]) {
      const found = await trained(backendOn({ ...device, threads: 256, fewestTiles }));
      for (const [name, values] of expected) assertNear(found.get(name), values, 1e-5, name, 0);
    }
  });

  test("softmax regression on MNIST reaches the CPU's accuracy", needsData, async () => {
    const flags =
      '--preset plain --hidden none --optimizer adam --lr 0.01 --schedule cosine --batch-size 256 --epochs 1 --json';
    const run = (backend) => json(['train', `${DATA}/mnist`, ...flags.split(' '), '--backend', backend]);
    const [gpu, cpu] = [await run('webgpu'), await run('wasm')];
    assert.ok(cpu.test.accuracy > 0.91, `${cpu.test.accuracy} on the CPU`);
    assertNear([gpu.test.accuracy, gpu.test.loss], [cpu.test.accuracy, cpu.test.loss], 5e-4);
  });
});
