import { CACHE_LINE } from '../arena.js';
import type { Callable, FunctionBuilder } from '../assembler/function.js';
import { type Address, at, atomic, load, TIMED_OUT } from '../assembler/memory.js';
import type { Int, IntLike } from '../assembler/values.js';
import type { Context } from './context.js';

// The calling thread leads: it posts one phase at a time, split into at least a share a member. A member claims
// its own share, then any that is left. So nobody waits for a thread that is starting, asleep or off its
// core, unless that thread is in the middle of a share.

/** The words by which a team works together. */
export interface TeamLayout {
  readonly members: number;
  readonly shares: number;
  /** Rises by 2 with each phase. A share's state is the ticket less 1 when claimed, and the ticket when done. */
  readonly ticket: number;
  readonly states: number;
  readonly sleepers: number;
  readonly dismissed: number;
  /** For each member, whether a thread has been started for it and has not left. */
  readonly present: number;
  readonly scratch: number;
  readonly scratchBytes: number;
}

/** Two lines, because processors fetch them in pairs. */
const STATE_BYTES = 2 * CACHE_LINE;
/**
 * About a tenth of a millisecond: long enough for most gaps, short enough to waste little on a shared core.
 * Where the leader copies each batch in, members have to sit that out too.
 */
const SPINS = { resident: 300_000, fed: 1_500_000 };
const IDLE_MILLISECONDS = 1000;

export function allocateTeam(
  { arena }: Context,
  { members, shares }: Pick<TeamLayout, 'members' | 'shares'>,
  scratchBytes: number,
): TeamLayout {
  return {
    members,
    shares,
    ticket: arena.allocate(CACHE_LINE),
    states: arena.allocate(shares * STATE_BYTES),
    sleepers: arena.allocate(4),
    dismissed: arena.allocate(4),
    present: arena.allocate(members * 4),
    scratch: arena.allocate(members * scratchBytes),
    scratchBytes,
  };
}

/** Exports `post(phase, wake)`, `finish(phase)` and `serve(member)`. `runShare` is `(phase, share, shares, scratch)`. */
export function defineTeam(
  context: Context,
  team: TeamLayout,
  runShare: Callable,
  { canBlock, isFed }: { canBlock: boolean; isFed: boolean },
): void {
  const { module, arena } = context;
  const ticket = at(0, team.ticket);
  const posted = at(0, team.ticket + 4);
  const sleepers = at(0, team.sleepers);
  const leaderSleeps = at(0, arena.allocate(4));
  const stateOf = (share: Int): Address => at(share.mul(STATE_BYTES), team.states);
  const scratchOf = (member: Int): Int => member.mul(team.scratchBytes).add(team.scratch);

  const claimShares = module.define('claim shares', (fn, member, current) => {
    fn.for(0, team.shares - 1, 1, (turn) => {
      const share = fn.let(
        member
          .add(team.shares - 2)
          .add(turn)
          .rem(team.shares - 1)
          .add(1),
      );
      const [free, claimed] = [current.sub(2), current.sub(1)];
      fn.if(atomic.load(stateOf(share)).equals(free), () => {
        fn.if(atomic.compareExchange(stateOf(share), free, claimed).equals(free), () => {
          // Only now is the phase sure not to change: it cannot end without this share.
          fn.call(runShare, load.int(posted), share, team.shares, scratchOf(member));
          fn.do(atomic.store(stateOf(share), current));
          fn.if(atomic.load(leaderSleeps), () => fn.do(atomic.wakeAll(stateOf(share))));
        });
      });
    });
  });

  const spin = module.define('spin', (fn, address, value) => {
    fn.for(0, isFed ? SPINS.fed : SPINS.resident, 1, () =>
      fn.if(atomic.load(at(address)).differs(value), () => fn.return()),
    );
  });

  const sleepWhile = (fn: FunctionBuilder, word: Address, value: IntLike, announcement: Address): Int => {
    fn.do(atomic.add(announcement, 1));
    const outcome = fn.let(atomic.wait(word, value, IDLE_MILLISECONDS));
    fn.do(atomic.add(announcement, -1));
    return outcome;
  };

  module.export('post', (fn, phase, wake) => {
    fn.store(posted, phase);
    fn.do(atomic.store(ticket, load.int(ticket).add(2)));
    fn.if(wake, () => fn.do(atomic.wakeAll(ticket)));
  });

  module.export('finish', (fn, phase) => {
    const current = fn.let(load.int(ticket));
    fn.call(runShare, phase, 0, team.shares, team.scratch);
    fn.call(claimShares, 0, current);
    fn.for(1, team.shares, 1, (share) => {
      const busy = atomic.load(stateOf(share)).differs(current);
      fn.while(busy, () => {
        fn.call(spin, share.mul(STATE_BYTES).add(team.states), current.sub(1));
        if (canBlock) fn.if(busy, () => sleepWhile(fn, stateOf(share), current.sub(1), leaderSleeps));
      });
    });
  });

  module.export('serve', (fn, member) => {
    const leave = (): void => {
      fn.do(atomic.store(at(member.mul(4), team.present), 0));
      fn.return();
    };
    fn.forever(() => {
      const seen = fn.let(atomic.load(ticket));
      fn.call(claimShares, member, seen);
      fn.call(spin, team.ticket, seen);
      fn.if(atomic.load(ticket).equals(seen), () => {
        fn.if(atomic.load(at(0, team.dismissed)), leave);
        const timedOut = sleepWhile(fn, ticket, seen, sleepers).equals(TIMED_OUT);
        fn.if(timedOut.and(atomic.load(ticket).equals(seen)), leave);
      });
    });
  });
}
