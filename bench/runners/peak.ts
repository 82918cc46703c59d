// One core's peak: multiply-adds that wait for nothing, in the instruction set that the kernels use.

import { IrModule } from '../../dist/backends/cpu/ir/module.js';
import { f32, vec } from '../../dist/backends/cpu/ir/values.js';
import { allocateMemory } from '../../dist/backends/cpu/memory/allocate.js';
import { nativeTarget } from '../../dist/node/native/target.js';
import { printResult } from './job.js';
import { latency } from './latency.js';

const [SUMS, TURNS] = [12, 1e6];

const target = nativeTarget();
if (typeof target === 'string') throw new Error(`The peak is measured with native code. ${target}`);
const module = new IrModule(target.lanes);
module.export('run', (fn) => {
  const factor = fn.let(vec.zero);
  const sums = Array.from({ length: SUMS }, () => fn.let(vec.zero));
  fn.for(0, TURNS, 1, () => {
    for (const sum of sums) sum.set(f32.fma(factor, factor, sum));
  });
});
const { exports } = target.compile(module, allocateMemory(1, false));
printResult<number>((2 * target.lanes * SUMS * TURNS) / (await latency(() => exports.run())));
