import assert from 'node:assert/strict';
import { chooseBackend } from 'steepest';
import { WasmExecutable } from '../../dist/backends/wasm/executable.js';
import { detectFeatures } from '../../dist/backends/wasm/features.js';
import { TRAINING_REPERTOIRE } from '../../dist/backends/wasm/training-repertoire.js';
import { Random } from '../../dist/core/random.js';
import { webGpuBackends } from './webgpu.js';

/** The wasm backend with features or a team size that this machine would not choose. */
export function wasmWith(overrides) {
  return {
    name: 'wasm',
    compile: (program, { resident } = {}) =>
      new WasmExecutable(program, {
        ...detectFeatures(),
        repertoire: TRAINING_REPERTOIRE,
        threads: 1,
        resident,
        ...overrides,
      }),
  };
}

/** Every backend that must agree with the reference, by name. */
export const compiledBackends = {
  ...(await webGpuBackends()),
  wasm: wasmWith({}),
  'wasm, plain SIMD': wasmWith({ relaxed: false, lanes: 4 }),
  'wasm, paired vectors, 3 threads': wasmWith({ lanes: 8, threads: 3 }),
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
