import { backendOn } from '../../dist/backends/webgpu/backend.js';
import { openDevice } from '../../dist/backends/webgpu/device.js';

/** WebGPU is tested only on request. Then a missing adapter is a failure, not a reason to skip. */
export const skipWebGpu = process.env.STEEPEST_TEST_WEBGPU ? false : 'STEEPEST_TEST_WEBGPU is not set';

/** WebGPU as users get it, and set so that small shapes take the paths of large ones. */
export async function webGpuBackends() {
  if (skipWebGpu) return {};
  const device = await openDevice();
  // Compiling shaders takes most of the time, and Chromium has the same compiler as Node.
  if (globalThis.document) return { webgpu: backendOn(device) };
  const streaming = backendOn({ ...device, fewestTiles: 0.2 });
  return {
    webgpu: backendOn(device),
    'webgpu, tiles, streamed data': { ...streaming, compile: (program) => streaming.compile(program) },
  };
}
