/** What a thread needs to join a team: the compiled kernels, their memory, and its place. */
export interface WorkerJob {
  readonly module: WebAssembly.Module;
  readonly memory: WebAssembly.Memory;
  readonly member: number;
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
  /** Starts a thread that calls the module's `serve`, then ends. It never keeps a process alive. */
  startWorker(job: WorkerJob): void;
  /** Resolves once waiting events have had their turn. */
  nextTurn(): Promise<void>;
}

/** All that a worker runs. It is text, so that no bundler has a second file to find. */
export const SERVE_SOURCE =
  '({ module, memory, member }) => new WebAssembly.Instance(module, { env: { memory } }).exports.serve(member)';
