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
    const end = (from) => Atomics.compareExchange(state, 0, from, ${GONE}) === from && close();
    if (module) {
      new WebAssembly.Instance(module, { env: { memory } }).exports.serve(member);
      held += memory.buffer.byteLength;
      if (held > ${MAX_HELD_BYTES}) return end(${BUSY});
      Atomics.store(state, 0, ${FREE});
    }
    timer = setTimeout(() => end(${FREE}), ${IDLE_MILLISECONDS});
  };
}`;

/** Each thread's state is a shared word, since a loop of steps may never let a message from it in. */
let threads: { readonly thread: Thread; readonly state: Int32Array }[] = [];

/** Training, its validation and one more can each hold threads. Any further team works short-handed until one ends. */
const TEAMS_AT_ONCE = 3;

/** Starts threads, which takes tens of milliseconds, until `count` are idle or the pool is full. */
export function startThreads(count: number, teamSize: number): void {
  threads = threads.filter(({ state }) => Atomics.load(state, 0) !== GONE);
  const idle = threads.filter(({ state }) => Atomics.load(state, 0) === FREE).length;
  for (let left = count - idle; left > 0 && threads.length < TEAMS_AT_ONCE * (teamSize - 1); left--) {
    const [thread, state] = [host.startThread(SOURCE), new Int32Array(new SharedArrayBuffer(4)).fill(FREE)];
    if (!thread) return;
    threads.push({ thread, state });
    thread.postMessage({ state });
  }
}

/** Gives `job` to an idle thread, if there is one. Returns whether it did. */
export function assign(job: Job): boolean {
  const chosen = threads.find(({ state }) => Atomics.compareExchange(state, 0, FREE, BUSY) === FREE);
  chosen?.thread.postMessage({ ...job, state: chosen.state });
  return chosen !== undefined;
}
