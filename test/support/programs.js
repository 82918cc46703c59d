import assert from 'node:assert/strict';
import { chooseBackend } from 'steepest';
import { CpuExecutable } from '../../dist/backends/cpu/executable.js';
import { wasmTarget } from '../../dist/backends/cpu/targets/wasm/target.js';
import { TRAINING_VARIANTS } from '../../dist/backends/cpu/training-variants.js';
import { Random } from '../../dist/core/random.js';
import { x64Targets } from '../../dist/node/native/target.js';
import { webGpuBackends } from './webgpu.js';

/** Every instruction set that this machine can run, by name. */
export const targets = {
  ...(chooseBackend().name === 'native' && Object.fromEntries(x64Targets())),
  wasm: wasmTarget(),
  'wasm without FMA': wasmTarget({ fma: false }),
  'wasm with 32 registers': wasmTarget({ registers: 28 }),
};

/** The CPU backend with a target, variants or a number of threads that this machine would not choose. */
export function cpuWith({ target = Object.values(targets)[0], ...overrides }) {
  return {
    name: target.name,
    compile: (program, { resident } = {}) =>
      new CpuExecutable(program, { target, variants: TRAINING_VARIANTS, threads: 1, resident, ...overrides }),
  };
}

/** Every backend that must agree with the reference, by name. */
export const compiledBackends = {
  ...(await webGpuBackends()),
  ...Object.fromEntries(Object.entries(targets).map(([name, target]) => [name, cpuWith({ target })])),
  '3 threads': cpuWith({ threads: 3 }),
};

export const allBackends = { reference: chooseBackend('reference'), ...compiledBackends };

/** Normal numbers, of which about `density` are not zero. */
export function randomMatrix(seed, rows, columns, density = 1) {
  const random = new Random(seed, 'matrix');
  const values = Float32Array.from({ length: rows * columns }, () =>
    random.uniform() < density ? random.normal() : 0,
  );
  return { rows, columns, values };
}

export function randomLabels(seed, rows, classes) {
  const random = new Random(seed, 'labels');
  return Float32Array.from({ length: rows }, () => random.below(classes));
}

export function toSparse({ rows, columns, values }) {
  const kept = [...values.keys()].filter((at) => values[at] !== 0);
  const offsets = new Uint32Array(rows + 1);
  for (const at of kept) offsets[Math.floor(at / columns) + 1]++;
  for (let row = 0; row < rows; row++) offsets[row + 1] += offsets[row];
  const indices = Uint32Array.from(kept, (at) => at % columns);
  return { rows, columns, offsets, indices, values: Float32Array.from(kept, (at) => values[at]) };
}

/** Within `tolerance` times the largest expected magnitude, or times `floor` if that is more. */
export function assertNear(actual, expected, tolerance, label = '', floor = 1) {
  const [found, wanted] = [actual, expected].map((values) =>
    Array.isArray(values) ? values.flat() : values,
  );
  assert.equal(found.length, wanted.length, `${label}: length`);
  const scale = wanted.reduce((largest, value) => Math.max(largest, Math.abs(value)), floor);
  const at = wanted.findIndex((value, position) => !(Math.abs(found[position] - value) <= tolerance * scale));
  assert.equal(at, -1, `${label}[${at}] is ${found[at]}, not ${wanted[at]}`);
}
