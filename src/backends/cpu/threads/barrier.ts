// The calling thread leads: it posts one phase at a time, split into at least a share a thread. A worker claims
// its own share, then any that is left. So nobody waits for a thread that is starting, asleep or off its
// core, unless that thread is in the middle of a share. This code only spins. Sleeping is left to JavaScript.

import type { Context } from '../context.js';
import type { IrFunction } from '../ir/function.js';
import { type Address, at, atomic, load } from '../ir/memory.js';
import { type Int, int } from '../ir/values.js';
import { type Arena, CACHE_LINE } from '../memory/arena.js';

/** The addresses of the words by which a group of threads works together. Thread 0 is the leader. */
export interface GroupLayout {
  readonly threads: number;
  readonly shares: number;
  /** Rises by 2 with each phase. A share's state is the ticket less 1 when claimed, and the ticket when done. */
  readonly ticket: number;
  readonly states: number;
  /** The state of the share that `wait` gave up on, or 0 once the phase is done. */
  readonly awaited: number;
  readonly leaderSleeps: number;
  readonly sleepers: number;
  readonly released: number;
  /** For each worker, whether a thread has taken its place and has not left. */
  readonly present: number;
  /** For each worker, the ticket that it gave up spinning on, or 1 if it stopped only to wake the leader. */
  readonly idleAt: number;
  readonly scratch: number;
  readonly scratchBytes: number;
}

/** Two lines, because processors fetch them in pairs. */
const STATE_BYTES = 2 * CACHE_LINE;
/**
 * Cycles, about a tenth of a millisecond: long enough for most gaps, short enough to waste little on a shared core.
 * Where the leader copies each batch in, workers have to sit that out too.
 */
const SPIN_CYCLES = { resident: 300_000, fed: 1_500_000 };
const PAUSE_CYCLES = 64;

export function allocateGroup(
  arena: Arena,
  threads: number,
  shares: number,
  scratchBytes: number,
): GroupLayout {
  return {
    threads,
    shares,
    ticket: arena.allocate(CACHE_LINE),
    states: arena.allocate(shares * STATE_BYTES),
    awaited: arena.allocate(4),
    leaderSleeps: arena.allocate(4),
    sleepers: arena.allocate(4),
    released: arena.allocate(4),
    present: arena.allocate(threads * 4),
    idleAt: arena.allocate(threads * 4),
    scratch: arena.allocate(threads * scratchBytes),
    scratchBytes,
  };
}

/**
 * Exports `post(phase)`, `join(phase)` and `wait()` for the leader, and `serve(thread)` for the workers.
 * `runShare` is `(phase, share, shares, scratch)`.
 */
export function defineBarrier(
  { module, hints }: Context,
  group: GroupLayout,
  runShare: IrFunction,
  isFed: boolean,
): void {
  const [ticket, posted] = [at(0, group.ticket), at(0, group.ticket + 4)];
  const stateOf = (share: Int): Address => at(share.mul(STATE_BYTES), group.states);

  const claimShares = module.define('claim shares', (fn, thread, current) => {
    const [others, spacing] = [group.shares - 1, Math.floor(group.shares / group.threads)];
    fn.for(0, others, 1, (turn) => {
      // The leader goes down from the last share and workers go up, so that a share tends to stay with one core.
      const share = fn.let(int(others).sub(turn));
      fn.if(thread, () => share.set(thread.sub(1).mul(spacing).add(turn).rem(others).add(1)));
      const [free, claimed] = [current.sub(2), current.sub(1)];
      fn.if(atomic.load(stateOf(share)).equals(free), () => {
        fn.if(atomic.compareExchange(stateOf(share), free, claimed).equals(free), () => {
          // Only now is the phase sure not to change: it cannot end without this share.
          const scratch = thread.mul(group.scratchBytes).add(group.scratch);
          fn.call(runShare, load.int(posted), share, group.shares, scratch);
          fn.store(stateOf(share), current, 'atomic');
        });
      });
    });
  });

  const spin = module.define('spin', (fn, address, value) => {
    fn.for(0, isFed ? SPIN_CYCLES.fed : SPIN_CYCLES.resident, hints ? PAUSE_CYCLES : 1, () => {
      fn.if(atomic.load(at(address)).differs(value), () => fn.return());
      fn.pause();
    });
  });

  module.export('post', (fn, phase) => {
    fn.store(posted, phase);
    fn.store(ticket, load.int(ticket).add(2), 'atomic');
  });

  const wait = module.export('wait', (fn) => {
    const [current, awaited] = [fn.let(load.int(ticket)), at(0, group.awaited)];
    fn.for(group.states + STATE_BYTES, group.states + group.shares * STATE_BYTES, STATE_BYTES, (state) => {
      fn.call(spin, state, current.sub(1));
      fn.if(atomic.load(at(state)).differs(current), () => {
        fn.store(awaited, state);
        fn.return();
      });
    });
    fn.store(awaited, 0);
  });

  module.export('join', (fn, phase) => {
    fn.call(runShare, phase, 0, group.shares, group.scratch);
    fn.call(claimShares, 0, load.int(ticket));
    fn.call(wait);
  });

  module.export('serve', (fn, thread) => {
    const [idleAt, seen] = [at(thread.mul(4), group.idleAt), fn.let(0)];
    fn.doWhile(() => {
      seen.set(atomic.load(ticket));
      fn.call(claimShares, thread, seen);
      fn.if(atomic.load(at(0, group.leaderSleeps)), () => {
        fn.store(idleAt, 1);
        fn.return();
      });
      fn.call(spin, group.ticket, seen);
    }, atomic.load(ticket).differs(seen));
    fn.store(idleAt, seen);
  });
}
