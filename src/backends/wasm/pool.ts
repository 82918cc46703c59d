import { host } from '#host';
import type { Thread } from '../../core/host.js';

/** What a thread needs to join a team: the compiled kernels, their memory, and its place. */
export interface Job {
  readonly module: WebAssembly.Module;
  readonly memory: WebAssembly.Memory;
  readonly member: number;
}

const [BUSY, FREE, GONE] = [0, 1, 2];
const IDLE_MILLISECONDS = 1000;
/** A thread makes too little garbage ever to collect its old jobs' memories, so it ends once it holds this much. */
const MAX_HELD_BYTES = 2 ** 26;

/** All that a thread runs. It is text, so that no bundler has a second file to find. */
const SOURCE = `(close) => {
  let timer, held = 0;
  return ({ data: { module, memory, member, state } }) => {
    clearTimeout(timer);
    new WebAssembly.Instance(module, { env: { memory } }).exports.serve(member);
    held += memory.buffer.byteLength;
    const end = (from) => Atomics.compareExchange(state, 0, from, ${GONE}) === from && close();
    if (held > ${MAX_HELD_BYTES}) return end(${BUSY});
    Atomics.store(state, 0, ${FREE});
    timer = setTimeout(() => end(${FREE}), ${IDLE_MILLISECONDS});
  };
}`;

/** Each thread's state is a shared word, since a loop of steps may never let a message from it in. */
let threads: { readonly thread: Thread; readonly state: Int32Array }[] = [];

/** Gives `job` to an idle thread, or to a new one while there are fewer than `limit`. Returns whether it did. */
export function assign(job: Job, limit: number): boolean {
  threads = threads.filter(({ state }) => Atomics.load(state, 0) !== GONE);
  let chosen = threads.find(({ state }) => Atomics.compareExchange(state, 0, FREE, BUSY) === FREE);
  const thread = !chosen && threads.length < limit && host.startThread(SOURCE);
  if (thread) {
    chosen = { thread, state: new Int32Array(new SharedArrayBuffer(4)) };
    threads.push(chosen);
  }
  chosen?.thread.postMessage({ ...job, state: chosen.state });
  return chosen !== undefined;
}
