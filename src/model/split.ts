import { Random } from '../core/random.js';

export interface Split {
  readonly training: Uint32Array;
  readonly validation: Uint32Array;
}

/**
 * Holds out a seeded `fraction` of `rows`, the same share of each stratum as nearly as whole rows allow.
 * Every stratum keeps a row for training. Both parts come in rising order.
 */
export function splitRows(
  rows: Uint32Array,
  fraction: number,
  seed: number,
  strata?: ArrayLike<number>,
): Split {
  if (fraction === 0) return { training: rows, validation: new Uint32Array(0) };
  const groups = new Map<number, number[]>();
  for (const row of new Random(seed, 'split').shuffle(rows.slice())) {
    const stratum = strata ? strata[row] : 0;
    const group = groups.get(stratum);
    if (group) group.push(row);
    else groups.set(stratum, [row]);
  }
  const shares = [...groups.values()].map((members) => {
    const exact = members.length * fraction;
    return { members, held: Math.floor(exact), remainder: exact % 1 };
  });
  let wanted = Math.max(1, Math.round(rows.length * fraction));
  for (const { held } of shares) wanted -= held;
  for (const share of shares.sort((a, b) => b.remainder - a.remainder)) {
    if (wanted > 0 && share.held + 1 < share.members.length) {
      share.held++;
      wanted--;
    }
  }
  return {
    training: new Uint32Array(shares.flatMap(({ members, held }) => members.slice(held))).sort(),
    validation: new Uint32Array(shares.flatMap(({ members, held }) => members.slice(0, held))).sort(),
  };
}
