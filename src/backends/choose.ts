import { checkChoice } from '../core/checks.js';
import { SteepestError, UsageError } from '../core/errors.js';
import type { Backend } from './backend.js';
import { plainJavaScript, referenceBackend } from './reference.js';
import { wasmBackend } from './wasm/backend.js';
import { wasmObstacle } from './wasm/features.js';
import { BASIC_REPERTOIRE, type Repertoire } from './wasm/repertoire.js';
import { TRAINING_REPERTOIRE } from './wasm/training-repertoire.js';

export const BACKEND_NAMES = ['wasm', 'reference', 'webgpu'] as const;
export type BackendName = (typeof BACKEND_NAMES)[number];

/** The named backend; by default, the fastest on the CPU. */
export function chooseBackend(choice?: BackendName | Backend): Backend {
  return choose(choice, TRAINING_REPERTOIRE);
}

function choose(choice: BackendName | Backend | undefined, repertoire: Repertoire): Backend {
  if (typeof choice === 'object') return choice;
  if (choice !== undefined) checkChoice('backend', choice, BACKEND_NAMES);
  if (choice === 'reference') return referenceBackend;
  if (choice === 'webgpu')
    throw new UsageError("A GPU takes a moment to open. Pass `backend: await openBackend('webgpu')`.");
  const obstacle = wasmObstacle();
  if (!obstacle) return wasmBackend(repertoire);
  if (choice === 'wasm')
    throw new SteepestError(`${obstacle}. Leave the backend unset, to run in plain JavaScript.`);
  return { ...referenceBackend, limitation: plainJavaScript(obstacle) };
}

/** Like `chooseBackend`, but it can also open the GPU, whose code it loads only then. */
export async function openBackend(choice?: BackendName | Backend): Promise<Backend> {
  if (choice !== 'webgpu') return chooseBackend(choice);
  return (await import('./webgpu/backend.js')).openWebGpu();
}

/** Like `chooseBackend`, for results that are needed at once: the CPU stands in for a GPU. */
export function chooseImmediateBackend(choice?: BackendName | Backend): Backend {
  const isQueued = typeof choice === 'object' ? choice.isQueued : choice === 'webgpu';
  return choose(isQueued ? undefined : choice, BASIC_REPERTOIRE);
}
