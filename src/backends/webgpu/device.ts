import { findGpu } from '#gpu';
import { DeviceError } from '../../core/errors.js';

/** An opened device, and what the backend suits itself to. */
export interface Device {
  readonly handle: GPUDevice;
  readonly description: string;
  /** Whether the CPU is only playing a GPU. */
  readonly isSoftware: boolean;
  /** The most bytes that one buffer may hold and a shader may see. */
  readonly bufferBytes: number;
  /** A matmul with fewer tiles than this cannot fill the device, and gets smaller ones. */
  readonly fewestTiles: number;
  /** In a workgroup. One size for all, so that any jobs can share a dispatch. */
  readonly threads: number;
  /** Set once the device is lost. */
  readonly loss: { reason?: string };
}

/** The specification's flags. Node has no globals for them. */
export const USAGE = { mapRead: 1, copySource: 4, copyTarget: 8, uniform: 64, storage: 128 } as const;
export const MAP_READ = 1;
export const COMPUTE_STAGE = 4;

/** Keeps the position of every byte within a shader's 32-bit integers. */
const MAX_BUFFER_BYTES = 2 ** 31;

export async function openDevice(): Promise<Device> {
  const adapter = await (await findGpu()).requestAdapter({ powerPreference: 'high-performance' });
  if (!adapter) {
    throw new DeviceError(
      'WebGPU found no GPU that it can use. Check the graphics driver, or leave the backend unset to train on the CPU.',
    );
  }
  const { maxBufferSize, maxStorageBufferBindingSize, maxStorageBuffersPerShaderStage } = adapter.limits;
  const { vendor, architecture, description, isFallbackAdapter } = adapter.info;
  const requiredLimits = { maxBufferSize, maxStorageBufferBindingSize, maxStorageBuffersPerShaderStage };
  const handle = await adapter.requestDevice({ requiredLimits }).catch((cause: Error) => {
    throw new DeviceError(`The GPU could not be opened: ${cause.message}`, { cause });
  });
  const loss: Device['loss'] = {};
  handle.lost.then(({ message, reason }) => {
    loss.reason = message || reason;
  });
  return {
    handle,
    description: description || `${vendor} ${architecture}`.trim(),
    isSoftware: isFallbackAdapter,
    bufferBytes: Math.min(maxBufferSize, maxStorageBufferBindingSize, MAX_BUFFER_BYTES),
    fewestTiles: 80,
    // A CPU gains nothing from more, and takes far longer to compile for them.
    threads: isFallbackAdapter ? 64 : 256,
    loss,
  };
}
