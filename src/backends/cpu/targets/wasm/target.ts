import { IrModule } from '../../ir/module.js';
import { f32, vec } from '../../ir/values.js';
import { allocateMemory, MemoryRefusal, PAGE } from '../../memory/allocate.js';
import type { Target, TargetFeatures } from '../target.js';
import { emitModule } from './module.js';

/** What engines leave of each processor's 16 or 32. */
const REGISTERS = { x64: 15, arm64: 28 };

let hasRelaxedSimd: boolean | undefined;

/** WebAssembly SIMD, by default with what this engine and this processor have. */
export function wasmTarget(features: Partial<Pick<TargetFeatures, 'fma' | 'registers'>> = {}): Target {
  hasRelaxedSimd ??= WebAssembly.validate(probe(true));
  const { fma = hasRelaxedSimd, registers = isX64() ? REGISTERS.x64 : REGISTERS.arm64 } = features;
  return {
    name: 'wasm',
    lanes: 4,
    registers,
    fma,
    hints: false,
    compile: (module, memory) => {
      const { buffer } = memory;
      const descriptor = {
        initial: buffer.byteLength / PAGE,
        shared: buffer.constructor.name !== 'ArrayBuffer',
      };
      const code = new WebAssembly.Module(emitModule(module, descriptor, fma));
      const { exports } = new WebAssembly.Instance(code, { env: { memory } });
      return { code, exports: exports as Record<string, (...parameters: number[]) => void> };
    },
  };
}

let obstacle: { readonly reason?: string } | undefined;

/** Why WebAssembly with SIMD cannot run here, if it cannot. */
export function wasmObstacle(): string | undefined {
  obstacle ??= { reason: findObstacle() };
  return obstacle.reason;
}

function findObstacle(): string | undefined {
  try {
    new WebAssembly.Module(probe(false));
    allocateMemory(1, false);
    return undefined;
  } catch (error) {
    const { message } = error as Error;
    return error instanceof MemoryRefusal
      ? message
      : `WebAssembly with SIMD cannot be compiled here (${message})`;
  }
}

function probe(fma: boolean): Uint8Array<ArrayBuffer> {
  const module = new IrModule(4);
  module.define('probe', (fn) => fn.let(f32.fma(vec.zero, vec.zero, vec.zero)));
  return emitModule(module, { initial: 1 }, fma);
}

/** A page is not told its processor, but only x86 sets the sign of a NaN that it makes. */
function isX64(): boolean {
  const cell = Float32Array.of(Number.POSITIVE_INFINITY);
  cell[0] -= cell[0];
  return new Int32Array(cell.buffer)[0] < 0;
}
