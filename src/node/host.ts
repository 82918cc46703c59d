import { availableParallelism } from 'node:os';
import { setImmediate } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { type Host, SERVE_SOURCE } from '../core/host.js';
import { cpuQuota } from './cpu-quota.js';
import { wideVectorsAreOn } from './wide-vectors.js';

// `import()` works whether the process takes evaluated code as a script or as a module.
const WORKER_SOURCE = `import('node:worker_threads').then(({ workerData }) => (${SERVE_SOURCE})(workerData))`;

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

  pairsVectors: wideVectorsAreOn,

  startWorker: (job) => {
    // The team works without a member that never arrives, so a refusal only needs recording.
    const refuse = (error: unknown): void => {
      refusal = `One thread, because a worker could not run: ${error}`;
    };
    try {
      new Worker(WORKER_SOURCE, { eval: true, workerData: job, execArgv: [], env: {} })
        .on('error', refuse)
        .unref();
    } catch (error) {
      refuse(error);
    }
  },

  nextTurn: () => setImmediate(),
};
