import type { IrModule } from '../ir/module.js';

/** What kernel generators need to know of an instruction set. */
export interface TargetFeatures {
  /** Floats in the widest vector. */
  readonly lanes: number;
  /** Vector registers that a kernel can use. */
  readonly registers: number;
  /** Whether it has fused multiply-add. */
  readonly fma: boolean;
  /** Whether it has the hints `prefetch` and `pause`. */
  readonly hints: boolean;
}

/** Turns IR into code that runs. */
export interface Target extends TargetFeatures {
  readonly name: string;
  readonly flushesSubnormals?: boolean;
  /** The code can reach `memory` alone. It must be used only while the result is referenced. */
  compile(module: IrModule, memory: WebAssembly.Memory): CompiledModule;
}

export interface CompiledModule {
  readonly exports: Readonly<Record<string, (...parameters: number[]) => void>>;
  /** What another thread needs in order to call the exports. It must stay referenced while one does. */
  readonly code: object;
}
