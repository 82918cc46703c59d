import type { Host } from './host.js';

let workerAddress: string | undefined;
let workersRefused = false;

export const host: Host = {
  cores: () => globalThis.navigator?.hardwareConcurrency ?? 1,

  threadLimitation: () => {
    if (!globalThis.crossOriginIsolated) return 'One thread, because the page is not cross-origin isolated.';
    return workersRefused ? 'One thread, because the page does not allow blob: workers.' : undefined;
  },

  canBlock: typeof document === 'undefined',

  startThread: (source) => {
    // A group works without a worker that never arrives, so a refusal only needs recording.
    const refuse = (): void => {
      workersRefused = true;
    };
    const program = `onmessage = (${source})(() => close());`;
    workerAddress ??= URL.createObjectURL(new Blob([program], { type: 'text/javascript' }));
    try {
      const worker = new Worker(workerAddress);
      worker.onerror = refuse;
      return worker;
    } catch {
      refuse();
      return undefined;
    }
  },

  // A message, because timers are slowed to 4 ms, and to a second in a background tab.
  nextTurn: () =>
    new Promise((resolve) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => {
        port1.close();
        resolve();
      };
      port2.postMessage(null);
    }),
};
