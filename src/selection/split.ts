import { Random } from '../core/random.js';
import { sum } from '../metrics/scores.js';

export interface Split {
  readonly training: Uint32Array;
  readonly validation: Uint32Array;
}

/**
 * Holds out a seeded `fraction` of `rows`, the same share of each stratum as nearly as whole rows allow.
 * Every stratum keeps a row for training. `rows` rise, and so do both parts.
 */
export function splitRows(
  rows: Uint32Array,
  fraction: number,
  seed: number,
  strata?: ArrayLike<number>,
): Split {
  if (fraction === 0) return { training: rows, validation: new Uint32Array(0) };
  const sizes: number[] = [];
  for (let at = 0; at < rows.length; at++) {
    const stratum = strata ? strata[rows[at]] : 0;
    sizes[stratum] = (sizes[stratum] ?? 0) + 1;
  }
  const random = new Random(seed, 'split');
  const wanted = quotas(
    Array.from(sizes, (size) => size ?? 0),
    fraction,
    random,
  );
  const validation = new Uint32Array(sum(wanted));
  const training = new Uint32Array(rows.length - validation.length);
  // Selection sampling: each row is held with the chance of its stratum's open places among its rows to come.
  for (let at = 0, held = 0; at < rows.length; at++) {
    const stratum = strata ? strata[rows[at]] : 0;
    if (random.below(sizes[stratum]--) < wanted[stratum]) {
      wanted[stratum]--;
      validation[held++] = rows[at];
    } else training[at - held] = rows[at];
  }
  return { training, validation };
}

/**
 * Deals `rows` into `count` seeded folds, each with its share of every stratum, and holds out each in turn.
 * With `keepsSingletons`, a stratum's only row is never held out.
 */
export function foldRows(
  rows: Uint32Array,
  count: number,
  seed: number,
  strata?: ArrayLike<number>,
  keepsSingletons = false,
): Split[] {
  const dealt = new Random(seed, 'folds').shuffle(rows.slice());
  if (strata) dealt.sort((a, b) => strata[a] - strata[b]);
  const foldOf = new Int32Array((rows.at(-1) ?? 0) + 1);
  dealt.forEach((row, at) => {
    const isLoner = strata && strata[dealt[at - 1]] !== strata[row] && strata[dealt[at + 1]] !== strata[row];
    foldOf[row] = keepsSingletons && isLoner ? -1 : at % count;
  });
  // Getters, since leave-one-out would otherwise hold every row once for each row.
  return Array.from({ length: count }, (_, fold) => ({
    get training() {
      return rows.filter((row) => foldOf[row] !== fold);
    },
    get validation() {
      return rows.filter((row) => foldOf[row] === fold);
    },
  }));
}

/** Each stratum's share rounded down, and then up for the largest remainders, with ties broken by lot. */
function quotas(sizes: readonly number[], fraction: number, random: Random): number[] {
  const held = sizes.map((size) => Math.floor(size * fraction));
  const spare = Math.max(1, Math.round(sum(sizes) * fraction)) - sum(held);
  const candidates = random
    .shuffle(Uint32Array.from(sizes.keys()))
    .filter((stratum) => held[stratum] + 1 < sizes[stratum])
    .sort((a, b) => ((sizes[b] * fraction) % 1) - ((sizes[a] * fraction) % 1));
  for (const stratum of candidates.subarray(0, spare)) held[stratum]++;
  return held;
}
