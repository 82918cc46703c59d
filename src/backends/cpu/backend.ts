import { host } from '#host';
import type { Backend } from '../backend.js';
import { plainJavaScript } from '../reference.js';
import { CpuExecutable } from './executable.js';
import type { Target } from './targets/target.js';
import type { VariantSet } from './variant-set.js';

/** SIMD kernels, generated for each program at run time. `slower` says why a faster target was passed over. */
export function cpuBackend(target: Target, variants: VariantSet, slower?: string): Backend {
  let fallback: string | undefined;
  const onFallback = (reason: string): void => {
    fallback = plainJavaScript(reason);
  };
  return {
    name: target.name,
    flushesSubnormals: target.flushesSubnormals,

    get limitation() {
      return fallback ?? ([slower, host.threadLimitation()].filter(Boolean).join(' ') || undefined);
    },

    compile: (program, { threads = Number.POSITIVE_INFINITY, resident } = {}) => {
      // Threads beyond the cores could only take turns, and hold each other up.
      const usable = host.threadLimitation() ? 1 : Math.min(threads, host.cores());
      return new CpuExecutable(program, { target, variants, threads: usable, resident, onFallback });
    },
  };
}
