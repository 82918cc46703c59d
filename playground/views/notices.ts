// What the page says in words: its state, an error, the library's notes, and the run as code.

import { byId, element, prose } from '../dom.js';
import type { Choices } from '../messages.js';

export function showStatus(text: string): void {
  byId('status').textContent = text;
}

/** Shows an error, or with none, takes the last away. */
export function showProblem(error?: unknown): void {
  const problem = byId('problem');
  problem.replaceChildren(...(error ? prose((error as Error).message) : []));
  if (error) problem.scrollIntoView({ block: 'nearest' });
}

export function showNotes(notes: readonly string[]): void {
  byId('notes').replaceChildren(...[...new Set(notes)].map((note) => element('li', {}, ...prose(note))));
}

export function showCode(choices: Choices): void {
  const options = Object.entries(choices).map(([name, value]) => `${name}: ${JSON.stringify(value)}`);
  byId('code').textContent =
    `const model = await train(data${options.length > 0 ? `, { ${options.join(', ')} }` : ''});`;
}
