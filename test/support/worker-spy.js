import { CompiledPlan } from '../../dist/backends/cpu/compiled-plan.js';
import { host } from '../../dist/node/host.js';

/**
 * Offers two cores until the test ends, whatever the machine has. Returns a function that says whether a second
 * thread has computed part of a training step, which shows in the scratch memory that it alone writes to.
 */
export function spyOnSecondThread(t) {
  t.mock.method(host, 'cores', () => 2);
  const { mock } = t.mock.method(CompiledPlan.prototype, 'run');
  return () =>
    [...new Set(mock.calls.map((call) => call.this))].some(
      ({ specification, generated: { group }, heap }) => {
        if (!specification.weightsChange || group.threads < 2) return false;
        const start = group.scratch + group.scratchBytes;
        return heap.bytes.subarray(start, start + group.scratchBytes).some(Boolean);
      },
    );
}
