import { availableParallelism } from 'node:os';
import { setImmediate } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import type { Host } from '../backends/cpu/host.js';
import { cpuQuota } from './cpu-quota.js';
import { nativeTarget } from './native/target.js';
import { LINK_SOURCE, linkGuard } from './native/worker-link.js';

let cores: number | undefined;
let refusal = /^1\.[0-4]\./.test(process.versions.bun ?? '')
  ? 'One thread, because Bun before 1.5 can crash when a worker that shares WebAssembly memory ends.'
  : undefined;

export const host: Host = {
  cores: () => {
    // Deno would ask its user for every permission before it read /proc.
    cores ??= Math.min(
      availableParallelism(),
      process.versions.deno ? Infinity : Math.max(1, Math.round(cpuQuota())),
    );
    return cores;
  },

  threadLimitation: () => refusal,

  canBlock: true,

  nativeTarget,

  startThread: (source) => {
    // A group works without a worker that never arrives, so a refusal only needs recording.
    const refuse = (error: unknown): void => {
      refusal = `One thread, because a worker could not run: ${error}`;
    };
    // `import()` works whether the process takes evaluated code as a script or as a module.
    const program = `import('node:worker_threads').then(({ parentPort, workerData }) => {
      const handle = (${source})(() => parentPort.close(), (${LINK_SOURCE})(workerData));
      parentPort.on('message', (data) => handle({ data }));
    })`;
    try {
      const worker = new Worker(program, { eval: true, execArgv: [], env: {}, workerData: linkGuard() }).on(
        'error',
        refuse,
      );
      worker.unref();
      return worker;
    } catch (error) {
      refuse(error);
      return undefined;
    }
  },

  nextTurn: () => setImmediate(),
};
