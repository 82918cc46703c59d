export interface Thread {
  postMessage(message: unknown): void;
}

/** Is told of each step. `work` is the cycles spent so far. */
export interface StepGuard {
  beforeStep(work: number): void;
  afterStep(): void;
}

/** What differs between Node and a page. `#host` resolves to the right one. */
export interface Host {
  /** The threads that can run at once. */
  cores(): number;
  /** Why kernels cannot use threads here, if they cannot. */
  threadLimitation(): string | undefined;
  /** Whether the calling thread may sleep. A page's main thread may not. */
  readonly canBlock: boolean;
  /** Whether the engine joins pairs of 128-bit operations into 256-bit ones. */
  pairsVectors(): boolean;
  /** Where it may: a check on `step`. `state` is all that a step starts from, and all that it leaves behind. */
  guardPairing?(state: readonly Float32Array[], step: () => void): StepGuard;
  /**
   * Starts a thread that never keeps a process alive, or records why it cannot. `source` is a function that is
   * given a way to end the thread, and returns its handler of message events.
   */
  startThread(source: string): Thread | undefined;
  /** Resolves once waiting events have had their turn. */
  nextTurn(): Promise<void>;
}
