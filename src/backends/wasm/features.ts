import { host } from '#host';
import { ModuleBuilder } from './assembler/module.js';
import { f32x4, v128 } from './assembler/values.js';
import { allocateMemory, MemoryRefusal } from './memory.js';

/** What the engine can do, which decides the instructions and tiles that kernels use. */
export interface Features {
  /** Relaxed SIMD: fused multiply-add. */
  readonly relaxed: boolean;
  /** Floats that kernels handle together. At 8, each operation is emitted twice, for V8 to join. */
  readonly lanes: 4 | 8;
}

let hasRelaxed: boolean | undefined;

export function detectFeatures(): Features {
  hasRelaxed ??= WebAssembly.validate(probe(f32x4.madd(v128.zero, v128.zero, v128.zero)));
  return { relaxed: hasRelaxed, lanes: hasRelaxed && host.pairsVectors() ? 8 : 4 };
}

let obstacle: { readonly reason?: string } | undefined;

/** Why WebAssembly with SIMD cannot run here, if it cannot. */
export function wasmObstacle(): string | undefined {
  obstacle ??= { reason: findObstacle() };
  return obstacle.reason;
}

function findObstacle(): string | undefined {
  try {
    new WebAssembly.Module(probe(v128.zero));
    allocateMemory({ initial: 1, maximum: 1 });
    return undefined;
  } catch (error) {
    const { message } = error as Error;
    return error instanceof MemoryRefusal
      ? message
      : `WebAssembly with SIMD cannot be compiled here (${message})`;
  }
}

function probe(expression: typeof v128.zero): Uint8Array<ArrayBuffer> {
  const module = new ModuleBuilder();
  module.define('probe', (fn) => fn.let(expression));
  return module.encode({ initial: 1 });
}
