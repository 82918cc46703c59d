import { host } from '#host';
import type { Backend } from '../backend.js';
import { plainJavaScript } from '../reference.js';
import { WasmExecutable } from './executable.js';
import { detectFeatures } from './features.js';
import type { Repertoire } from './repertoire.js';

/** SIMD kernels, generated for each program at run time. */
export function wasmBackend(repertoire: Repertoire): Backend {
  let fallback: string | undefined;
  const onFallback = (reason: string): void => {
    fallback = plainJavaScript(reason);
  };
  return {
    name: 'wasm',

    get limitation() {
      return fallback ?? host.threadLimitation();
    },

    compile: (program, { threads = Number.POSITIVE_INFINITY, resident } = {}) => {
      // Threads beyond the cores could only take turns, and hold each other up.
      const usable = host.threadLimitation() ? 1 : Math.min(threads, host.cores());
      return new WasmExecutable(program, {
        ...detectFeatures(),
        repertoire,
        threads: usable,
        resident,
        onFallback,
      });
    },
  };
}
