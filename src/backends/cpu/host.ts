import type { Target } from './targets/target.js';

export interface Thread {
  postMessage(message: unknown): void;
}

/** What differs between Node and a page. `#host` resolves to the right one. */
export interface Host {
  /** The threads that can run at once. */
  cores(): number;
  /** Why kernels cannot use threads here, if they cannot. */
  threadLimitation(): string | undefined;
  /** Whether the calling thread may sleep. A page's main thread may not. */
  readonly canBlock: boolean;
  /** This processor's machine code, or the reason that it cannot be used. A page has neither. */
  nativeTarget?(): Target | string;
  /**
   * Starts a thread that never keeps a process alive, or records why it cannot. `source` is a function that returns
   * the thread's handler of message events. It is given a way to end the thread and, if the host has a native target,
   * a way to turn that target's `code` into its function `serve`.
   */
  startThread(source: string): Thread | undefined;
  /** Resolves once waiting events have had their turn. */
  nextTurn(): Promise<void>;
}
