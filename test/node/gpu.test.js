import assert from 'node:assert/strict';
import { test } from 'node:test';
import { openBackend } from 'steepest';

test("a runtime's own WebGPU, as Deno has, is asked in place of the package", async (t) => {
  const requestAdapter = t.mock.fn(async () => null);
  Object.defineProperty(globalThis, 'navigator', { value: { gpu: { requestAdapter } }, configurable: true });
  await assert.rejects(openBackend('webgpu'), /^DeviceError: WebGPU found no GPU/);
  assert.equal(requestAdapter.mock.callCount(), 1);
});
