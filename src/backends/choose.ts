import { checkChoice } from '../core/checks.js';
import { SteepestError } from '../core/errors.js';
import type { Backend } from './backend.js';
import { referenceBackend } from './reference.js';
import { wasmBackend } from './wasm/backend.js';
import { wasmObstacle } from './wasm/features.js';

export const BACKEND_NAMES = ['wasm', 'reference'] as const;
export type BackendName = (typeof BACKEND_NAMES)[number];

/** The named backend; by default, the fastest that runs here. */
export function chooseBackend(choice?: BackendName | Backend): Backend {
  if (typeof choice === 'object') return choice;
  if (choice !== undefined) checkChoice('backend', choice, BACKEND_NAMES);
  if (choice === 'reference') return referenceBackend;
  const obstacle = wasmObstacle();
  if (!obstacle) return wasmBackend;
  if (choice === 'wasm')
    throw new SteepestError(`${obstacle}. Leave the backend unset, to run in plain JavaScript.`);
  return { ...referenceBackend, limitation: `Plain JavaScript, because ${obstacle}.` };
}
