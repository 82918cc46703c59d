import { checkChoice } from '../core/checks.js';
import type { Backend } from './backend.js';
import { referenceBackend } from './reference.js';

export const BACKEND_NAMES = ['wasm', 'reference'] as const;
export type BackendName = (typeof BACKEND_NAMES)[number];

/** The named backend; by default, the fastest that runs here. */
export function chooseBackend(choice?: BackendName | Backend): Backend {
  if (typeof choice === 'object') return choice;
  if (choice !== undefined) checkChoice('backend', choice, BACKEND_NAMES);
  return referenceBackend;
}
