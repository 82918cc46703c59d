import { DeviceError } from '../../core/errors.js';

/** A page's or a worker's entry to WebGPU. `#gpu` resolves to this, or to its twin for Node. */
export async function findGpu(): Promise<GPU> {
  const gpu = globalThis.navigator?.gpu;
  if (gpu) return gpu;
  throw new DeviceError(
    'WebGPU is not available here. It needs a browser that has it, and a page served over HTTPS or from localhost. ' +
      'Leave the backend unset to train on the CPU.',
  );
}
