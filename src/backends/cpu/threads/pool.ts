import { host } from '#host';
import type { Thread } from '../host.js';
import type { GroupLayout } from './barrier.js';

/** What a thread needs to join a group: the compiled kernels, their memory, and its place. */
export interface Job {
  readonly code: object;
  readonly memory: WebAssembly.Memory;
  readonly group: GroupLayout;
  readonly thread: number;
}

const [BUSY, FREE, GONE] = [0, 1, 2];
const IDLE_MILLISECONDS = 1000;
/** A thread makes too little garbage ever to collect its old jobs' memories, so it ends once it holds this much. */
const MAX_HELD_BYTES = 2 ** 26;

/**
 * All that a thread runs. It serves a group, with naps between phases, until it is released or idle. It is text, so
 * that no bundler has a second file to find.
 */
const SOURCE = `(close, link) => {
  let timer, held = 0;
  return ({ data: { code, memory, group, thread, state } }) => {
    clearTimeout(timer);
    const end = (from) => Atomics.compareExchange(state, 0, from, ${GONE}) === from && close();
    if (code) {
      const serve = code instanceof WebAssembly.Module ? new WebAssembly.Instance(code, { env: { memory } }).exports.serve : link(code);
      const words = new Int32Array(memory.buffer);
      while (serve) {
        serve(thread);
        if (Atomics.exchange(words, group.leaderSleeps / 4, 0)) Atomics.notify(words, group.leaderSleeps / 4);
        const seen = words[group.idleAt / 4 + thread];
        Atomics.add(words, group.sleepers / 4, 1);
        const over = Atomics.load(words, group.released / 4) || Atomics.wait(words, group.ticket / 4, seen, ${IDLE_MILLISECONDS}) === 'timed-out';
        Atomics.add(words, group.sleepers / 4, -1);
        if (over && Atomics.load(words, group.ticket / 4) === seen) break;
      }
      Atomics.store(words, group.present / 4 + thread, 0);
      held += memory.buffer.byteLength;
      if (held > ${MAX_HELD_BYTES}) return end(${BUSY});
      Atomics.store(state, 0, ${FREE});
    }
    timer = setTimeout(() => end(${FREE}), ${IDLE_MILLISECONDS});
  };
}`;

interface PooledThread {
  readonly thread: Thread;
  /** A shared word, since a loop of steps may never let a message from the thread in. */
  readonly state: Int32Array;
  /** Its last job's, which must not be collected while it may still run. */
  code?: object;
}

let pool: PooledThread[] = [];

/** Training, its validation and one more can each hold threads. Any further group has fewer until one ends. */
const GROUPS_AT_ONCE = 3;

/** Starts threads, which takes tens of milliseconds, until `count` are idle or the pool is full. */
export function startThreads(count: number, groupSize: number): void {
  pool = pool.filter(({ state }) => Atomics.load(state, 0) !== GONE);
  const idle = pool.filter(({ state }) => Atomics.load(state, 0) === FREE).length;
  for (let left = count - idle; left > 0 && pool.length < GROUPS_AT_ONCE * (groupSize - 1); left--) {
    const [thread, state] = [host.startThread(SOURCE), new Int32Array(new SharedArrayBuffer(4)).fill(FREE)];
    if (!thread) return;
    pool.push({ thread, state });
    thread.postMessage({ state });
  }
}

/** Gives `job` to an idle thread, if there is one. Returns whether it did. */
export function assign(job: Job): boolean {
  const chosen = pool.find(({ state }) => Atomics.compareExchange(state, 0, FREE, BUSY) === FREE);
  if (!chosen) return false;
  chosen.code = job.code;
  chosen.thread.postMessage({ ...job, state: chosen.state });
  return true;
}
