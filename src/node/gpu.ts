import { DeviceError } from '../core/errors.js';

/** In a variable, so that neither the compiler nor a bundler looks for an optional package. */
const PACKAGE = 'webgpu';

/** The shaders write shared memory before they read it, and clearing it doubles SwiftShader's time to compile. */
const DAWN_OPTIONS = ['enable-dawn-features=disable_workgroup_init'];

/** Dawn's devices work only while this is referenced. */
let gpu: GPU | undefined;

/** The runtime's own entry to WebGPU, as Deno has, or else Dawn's. */
export async function findGpu(): Promise<GPU> {
  const own = globalThis.navigator?.gpu;
  if (own) return own;
  const dawn = await import(/* webpackIgnore: true */ PACKAGE).catch((cause: NodeJS.ErrnoException) => {
    const problem =
      cause.code === 'ERR_MODULE_NOT_FOUND'
        ? `In Node, the webgpu backend needs the ${PACKAGE} package. Run \`npm install ${PACKAGE}\` where steepest is installed`
        : `The ${PACKAGE} package does not load on this system (${cause.message}). Reinstall it`;
    throw new DeviceError(`${problem}, or leave the backend unset to train on the CPU.`, { cause });
  });
  gpu ??= dawn.create(DAWN_OPTIONS) as GPU;
  return gpu;
}
