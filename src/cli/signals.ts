// Handlers are installed only while they are needed, since a signal that has one must wait for the event loop.

import { constants } from 'node:os';
import { SteepestError } from '../core/errors.js';

/** The exit status that shells take for "ended by Ctrl-C". */
export const INTERRUPTED = 130;

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** `npx`, `timeout` and a closing terminal each deliver one request twice, so signals this close count as one. */
const REPEAT_MS = 500;

let exitPostponed = false;

/** Until the result is called, a signal ends the process through `exit`, whose listeners remove temporary files. */
export function exitOnSignal(): () => void {
  return listen((signal) => {
    if (exitPostponed) return;
    // An exit waits for a read from a named pipe, which Ctrl-C ends by reaching the writer too. The others may not.
    if (signal !== 'SIGINT')
      process.once('exit', () => process.removeAllListeners(signal).kill(process.pid, signal));
    process.exit(128 + constants.signals[signal]);
  });
}

/** The first signal aborts the result, and leaves the process to save its work. A later one ends it at once. */
export function abortOnSignal(): AbortSignal {
  const controller = new AbortController();
  exitPostponed = true;
  const stopListening = listen(() => {
    controller.abort(new Interruption('Interrupted before the first step, so there is no model to save.'));
    setTimeout(() => {
      exitPostponed = false;
      stopListening();
    }, REPEAT_MS).unref();
  });
  return controller.signal;
}

export class Interruption extends SteepestError {}

function listen(handler: (signal: NodeJS.Signals) => void): () => void {
  for (const signal of SIGNALS) process.on(signal, handler);
  return () => {
    for (const signal of SIGNALS) process.off(signal, handler);
  };
}
