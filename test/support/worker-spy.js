import { Machine } from '../../dist/backends/wasm/machine.js';
import { host } from '../../dist/node/host.js';

/**
 * Offers two cores until the test ends, whatever the machine has. Returns a function that says whether a second
 * thread has computed part of a training step, which shows in the scratch memory that it alone writes to.
 */
export function spyOnSecondThread(t) {
  t.mock.method(host, 'cores', () => 2);
  const { mock } = t.mock.method(Machine.prototype, 'run');
  return () =>
    [...new Set(mock.calls.map((call) => call.this))].some(({ specification, generated: { team }, heap }) => {
      if (!specification.weightsChange || team.members < 2) return false;
      const start = team.scratch + team.scratchBytes;
      return heap.bytes.subarray(start, start + team.scratchBytes).some(Boolean);
    });
}
