import { host } from '#host';
import { checkChoice } from '../core/checks.js';
import { SteepestError, UsageError } from '../core/errors.js';
import type { Backend } from './backend.js';
import { cpuBackend } from './cpu/backend.js';
import { wasmObstacle, wasmTarget } from './cpu/targets/wasm/target.js';
import { TRAINING_VARIANTS } from './cpu/training-variants.js';
import { PREDICTION_VARIANTS, type VariantSet } from './cpu/variant-set.js';
import { plainJavaScript, referenceBackend } from './reference.js';

export const BACKEND_NAMES = ['native', 'wasm', 'reference', 'webgpu'] as const;
export type BackendName = (typeof BACKEND_NAMES)[number];

/** The named backend; by default, the fastest on the CPU. */
export function chooseBackend(choice?: BackendName | Backend): Backend {
  return choose(choice, TRAINING_VARIANTS);
}

function choose(choice: BackendName | Backend | undefined, variants: VariantSet): Backend {
  if (typeof choice === 'object') return choice;
  if (choice !== undefined) checkChoice('backend', choice, BACKEND_NAMES);
  if (choice === 'reference') return referenceBackend;
  if (choice === 'webgpu')
    throw new UsageError("A GPU takes a moment to open. Pass `backend: await openBackend('webgpu')`.");
  // Native kernels need WebAssembly too, for their memory.
  const obstacle = wasmObstacle();
  if (obstacle && choice)
    throw new SteepestError(`${obstacle}. Leave the backend unset, to run in plain JavaScript.`);
  if (obstacle) return { ...referenceBackend, limitation: plainJavaScript(obstacle) };
  const native = choice === 'wasm' ? undefined : host.nativeTarget?.();
  if (typeof native === 'object') return cpuBackend(native, variants);
  if (choice === 'native')
    throw new SteepestError(`${native ?? 'A page cannot run native kernels.'} Leave the backend unset.`);
  return cpuBackend(wasmTarget(), variants, native);
}

/** Like `chooseBackend`, but it can also open the GPU, whose code it loads only then. */
export async function openBackend(choice?: BackendName | Backend): Promise<Backend> {
  if (choice !== 'webgpu') return chooseBackend(choice);
  return (await import('./webgpu/backend.js')).openWebGpu();
}

/** Like `chooseBackend`, for results that are needed at once: the CPU stands in for a GPU. */
export function chooseImmediateBackend(choice?: BackendName | Backend): Backend {
  const isQueued = typeof choice === 'object' ? choice.isQueued : choice === 'webgpu';
  return choose(isQueued ? undefined : choice, PREDICTION_VARIANTS);
}
