import type { Backend } from '../backend.js';
import { type Device, openDevice } from './device.js';
import { WebGpuExecutable } from './executable.js';

/** All runs share one device, until it is lost. */
let shared: Device | undefined;

/** Compute shaders, generated for each program at run time. */
export async function openWebGpu(): Promise<Backend> {
  if (!shared || shared.loss.reason !== undefined) shared = await openDevice();
  return backendOn(shared);
}

export function backendOn(device: Device): Backend {
  return {
    name: 'webgpu',
    isQueued: true,
    limitation: device.isSoftware
      ? `WebGPU has only a software adapter here (${device.description}), which is far slower than the default backend.`
      : undefined,
    compile: (program, options) => new WebGpuExecutable(device, program, options?.resident),
  };
}
