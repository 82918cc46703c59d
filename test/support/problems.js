import { Random } from '../../dist/core/random.js';

/** Seeded records with a target of every kind, each a clean function of `u`, `v` and `colour`. */
export function records(count, seed = 0) {
  const random = new Random(seed, 'records');
  return Array.from({ length: count }, () => {
    const [u, v] = [random.normal(), random.normal()];
    const colour = ['red', 'green', 'blue'][random.below(3)];
    const [high, red] = [u > 0, colour === 'red'];
    return {
      u,
      v,
      colour,
      kind: red ? 'fox' : high ? 'owl' : 'cod',
      price: 5e6 + 1000 * (u - v),
      drift: 0.001 * v,
      high,
      red,
      tags: [...(high ? ['high'] : []), ...(red ? ['red'] : [])],
    };
  });
}

/** `records` with the inputs and the named targets alone. */
export function recordsFor(targets, count, seed) {
  const names = ['u', 'v', 'colour', ...[targets].flat()];
  return records(count, seed).map((row) => Object.fromEntries(names.map((name) => [name, row[name]])));
}

/** `each` rows for each label, around a corner of its own. */
export function blobs(labels, each = 10, seed = 0) {
  const random = new Random(seed, 'blobs');
  const y = labels.flatMap((label) => new Array(each).fill(label));
  const x = y.map((_, row) =>
    labels.map((_, at) => Number(at === Math.floor(row / each)) + 0.05 * random.normal()),
  );
  return { x, y };
}

/** A recipe that learns these problems in a moment. */
export const QUICK = { preset: 'plain', hidden: [], lr: 0.1, epochs: 15 };
