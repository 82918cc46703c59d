// The one way that every hold-out and fold is drawn: at random, by group or by time.

import { UsageError } from '../core/errors.js';
import type { SplitMethod } from '../model/history.js';
import { foldRows, type Split, splitRows } from './split.js';

export type SplitOption<Key extends string = string> =
  'random' | { readonly time: Key } | { readonly group: Key };

export interface Splitter {
  readonly method: SplitMethod;
  /** Holds out about `fraction` of `rows`. They rise, and so do both parts. */
  holdOut(rows: Uint32Array, fraction: number, seed: number): Split;
  /** With `keepsSingletons`, a class's only row or group is never held out. */
  folds(rows: Uint32Array, count: number, seed: number, keepsSingletons?: boolean): Split[];
  /** One row for each set of `rows` that must stay together. */
  independentRows(rows: Uint32Array): Uint32Array;
}

/** Draws whole groups by lot, stratified by the class of each one's first row. Without `groups`, each row is its own. */
export function groupSplitter(
  method: SplitMethod,
  groups?: Uint32Array,
  strata?: ArrayLike<number>,
): Splitter {
  const independentRows = (rows: Uint32Array): Uint32Array => {
    if (!groups) return rows;
    const isMet = new Uint8Array(groups.length);
    return rows.filter((row) => isMet[groups[row]] === 0 && ++isMet[groups[row]]);
  };
  const expand = (rows: Uint32Array, ofFirsts: Split): Split => {
    if (!groups) return ofFirsts;
    const select = (held: number): Uint32Array => {
      const isHeld = new Uint8Array(groups.length);
      for (const row of ofFirsts.validation) isHeld[groups[row]] = 1;
      return rows.filter((row) => isHeld[groups[row]] === held);
    };
    return lazySplit(select);
  };
  /** A few groups of mixed classes are best drawn freely, since a first row says little of its group. */
  const strataOf = (rows: Uint32Array): ArrayLike<number> | undefined =>
    method.kind === 'group' && groups && strata && rows.some((row) => strata[row] !== strata[groups[row]])
      ? undefined
      : strata;
  return {
    method,
    independentRows,
    holdOut: (rows, fraction, seed) => ({
      ...expand(rows, splitRows(independentRows(rows), fraction, seed, strataOf(rows))),
    }),
    folds: (rows, count, seed, keepsSingletons) => {
      const firsts = independentRows(rows);
      if (!keepsSingletons)
        checkFoldCount(
          count,
          firsts.length,
          method.kind === 'group' ? 'groups' : groups ? 'different rows' : 'rows',
        );
      return foldRows(firsts, count, seed, strataOf(rows), keepsSingletons).map((fold) => expand(rows, fold));
    },
  };
}

/** Validates on later rows than it trains on. Rows of one time stay together, and those with none are trained on. */
export function timeSplitter(column: string, times: Float64Array): Splitter {
  const sortedTimes = (rows: Uint32Array): Float64Array =>
    Float64Array.from(rows, (row) => times[row])
      .filter((time) => !Number.isNaN(time))
      .sort();
  const between = (rows: Uint32Array, start: number, end: number): Split =>
    lazySplit((held) =>
      rows.filter((row) => (held ? times[row] >= start && times[row] < end : !(times[row] >= start))),
    );
  return {
    method: { kind: 'time', column },
    independentRows: (rows) => rows,
    holdOut: (rows, fraction) => {
      const sorted = sortedTimes(rows);
      const start = sorted[Math.floor((1 - fraction) * sorted.length)] ?? Infinity;
      return {
        ...between(
          rows,
          start > sorted[0] ? start : (sorted.find((time) => time > start) ?? Infinity),
          Infinity,
        ),
      };
    },
    // As in scikit-learn's TimeSeriesSplit: `count + 1` blocks, each but the first validated on all before it.
    folds: (rows, count, _, keepsSingletons) => {
      const sorted = sortedTimes(rows);
      const distinct = sorted.filter((time, at) => time !== sorted[at - 1]);
      if (!keepsSingletons) checkFoldCount(count, distinct.length - 1, 'times after the first');
      const startsIn = (some: Float64Array): number[] => [
        ...new Set(
          Array.from(
            { length: count + 1 },
            (_, block) => some[Math.floor((block * some.length) / (count + 1))],
          ),
        ),
      ];
      const even = startsIn(sorted);
      const starts = (even.length > count ? even : startsIn(distinct)).slice(1);
      return starts.map((start, at) => between(rows, start, starts[at + 1] ?? Infinity));
    },
  };
}

/** With getters, since leave-one-out would otherwise hold every row once for each row. */
function lazySplit(select: (held: 0 | 1) => Uint32Array): Split {
  return {
    get training() {
      return select(0);
    },
    get validation() {
      return select(1);
    },
  };
}

function checkFoldCount(count: number, most: number, noun: string): void {
  if (count > most)
    throw new UsageError(`\`folds\` is ${count}, but there are only ${most} ${noun}; use fewer.`);
}
