import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import wabt from 'wabt';
import { generate } from '../../dist/backends/cpu/generate.js';
import { cheapestVariant, neededTasks } from '../../dist/backends/cpu/schedule.js';
import { emitModule } from '../../dist/backends/cpu/targets/wasm/module.js';
import { wasmTarget } from '../../dist/backends/cpu/targets/wasm/target.js';
import { ThreadAutotuner } from '../../dist/backends/cpu/threads/autotuner.js';
import { TRAINING_VARIANTS } from '../../dist/backends/cpu/training-variants.js';
import { input } from '../../dist/graph/leaves.js';
import { mnistPlan } from '../support/plans.js';
import { cpuWith } from '../support/programs.js';

function planned(resident) {
  const plan = mnistPlan();
  const storage = { x: 'bytes', y: 'floats' };
  const specification = {
    target: wasmTarget({ fma: true }),
    capacity: 32,
    entryCapacity: 0,
    variants: TRAINING_VARIANTS,
    threads: 4,
    weightsChange: true,
  };
  return { plan, generated: generate(plan, { ...specification, storage, resident }) };
}

test('an independent reader finds the module valid', async () => {
  const features = { threads: true, relaxed_simd: true };
  const bytes = emitModule(planned().generated.context.module, { initial: 100, shared: true }, true);
  const module = (await wabt()).readWasm(bytes, { readDebugNames: true, ...features });
  module.validate(features);
  const text = module.toText({});
  for (const instruction of ['f32x4.relaxed_madd', 'v128.load32_splat', 'i32.atomic.rmw.cmpxchg']) {
    assert.ok(text.includes(instruction), instruction);
  }
});

test('zeros are skipped when there are many, and not when there are few', () => {
  const { plan, generated } = planned();
  const variants = generated.kernels[plan.kernels.findIndex(({ source }) => source?.node.op === 'matmul')];
  const skips = (density) =>
    cheapestVariant(variants, { batchRows: 32, densityOf: () => density }).some((task) => task.skips);
  assert.deepEqual([skips(0.1), skips(0.95)], [true, false]);
});

test('only the variants that can win on the resident data are generated', () => {
  const skipping = (pixel) => {
    const x = { rows: 100, columns: 784, values: new Uint8Array(78_400).map((_, at) => pixel(at)) };
    const { plan, generated } = planned({ x, y: { rows: 100, columns: 1, values: new Float32Array(100) } });
    const variants = generated.kernels[plan.kernels.findIndex(({ source }) => source?.node.op === 'matmul')];
    return variants.map((tasks) => tasks.some((task) => task.skips));
  };
  assert.deepEqual(
    skipping((at) => (at % 11 ? 0 : 9)),
    [true],
  );
  assert.deepEqual(
    skipping(() => 9),
    [false],
  );
});

test('bytes are widened only while some variant reads the floats', () => {
  const { plan, generated } = planned();
  const [[widening]] = generated.kernels
    .filter((_, at) => !plan.kernels[at].source && plan.kernels[at].shape.columns === 784)
    .flat();
  const widens = (choose) => neededTasks(generated.kernels.map(choose), generated.results).includes(widening);
  assert.equal(
    widens(([dense]) => dense),
    true,
  );
  assert.equal(
    widens(([dense, sparse]) => sparse ?? dense),
    false,
  );
});

test('exp and log give the limits at the ends of their ranges', () => {
  const values = Float32Array.of(-1000, 0, 1000, -1);
  const x = input('x', 4);
  const outputs = [x.exp(), x.log(), x.exp().log(), x.log().exp()];
  const executable = cpuWith({}).compile({ outputs, updates: new Map() });
  executable.run(
    { data: { x: { rows: 1, columns: 4, values } }, start: 0, rows: 1 },
    { seed: 0, step: 0, learningRate: 0 },
  );
  const [exp, log, logOfExp, expOfLog] = outputs.map((output) => {
    const found = new Float32Array(4);
    executable.read(output, found);
    return [...found];
  });
  assert.deepEqual(exp.slice(0, 3), [0, 1, Infinity]);
  assert.deepEqual(log.slice(0, 2), [Number.NaN, -Infinity]);
  assert.deepEqual(logOfExp.slice(0, 3), [-Infinity, 0, Infinity]);
  assert.deepEqual(expOfLog.slice(0, 2), [Number.NaN, 0]);
});

test('steps go to one thread while that is quicker, and back to the workers when it is not', () => {
  const autotuner = new ThreadAutotuner();
  const shareAlone = (sharedTime) => {
    let steps = 0;
    for (let step = 0; step < 20_000; step++) {
      if (autotuner.isAlone) steps++;
      autotuner.record(autotuner.isAlone ? 0.2 : sharedTime);
    }
    return steps / 20_000;
  };
  assert.ok(shareAlone(0.1) < 0.02);
  assert.ok(shareAlone(0.3) > 0.95);
  assert.ok(shareAlone(0.1) < 0.1);
});

test('slow windows now and then do not send steps to one thread', () => {
  const autotuner = new ThreadAutotuner();
  let alone = 0;
  for (let step = 0; step < 20_000; step++) {
    if (autotuner.isAlone) alone++;
    autotuner.record(autotuner.isAlone ? 0.2 : step % 100 < 4 ? 0.5 : 0.1);
  }
  assert.ok(alone < 400, `${alone} steps`);
});

for (const failure of ['', 'from a callback']) {
  test(`a process that trained on two threads exits by itself${failure && ', also after an error'}`, () => {
    const script = `
      import { adam, dense, softmaxCrossEntropy, Trainer } from 'steepest';
      import { randomLabels, randomMatrix, cpuWith } from './support/programs.js';
      let workers = 0;
      process.on('worker', () => workers++);
      const data = { x: randomMatrix(1, 512, 300), y: randomLabels(1, 512, 200) };
      const options = { data, classes: 200, network: dense(200), loss: softmaxCrossEntropy, optimizer: adam() };
      const trainer = new Trainer({ ...options, backend: cpuWith({ threads: 2 }) });
      for (let epoch = 1; epoch <= 30; epoch++) await trainer.runEpoch({ batchSize: 128, epoch });
      const [failure, caught] = ['${failure}', []];
      const onProgress = () => { throw new Error(failure); };
      // Progress is reported only in an epoch that is long enough to pause.
      const rows = Uint32Array.from({ length: 2 ** 20 }, (_, at) => at % 512);
      if (failure) await trainer.runEpoch({ batchSize: 128, epoch: 31, rows, onProgress }).catch(({ message }) => caught.push(message));
      console.log(JSON.stringify({ usedThreads: workers > 0, caught }));`;
    const cwd = new URL('..', import.meta.url);
    const output = execFileSync(process.execPath, ['--input-type=module', '-e', script], {
      cwd,
      timeout: 120_000,
    });
    assert.deepEqual(JSON.parse(output), { usedThreads: true, caught: failure ? [failure] : [] });
  });
}
