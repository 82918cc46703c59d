import { train } from 'steepest';
import { Random } from '../../dist/core/random.js';

/** `count` seeded rows. `make` gets a source of random numbers, and the row's number. */
export function drawRows(count, seed, make) {
  const random = new Random(seed, 'rows');
  return Array.from({ length: count }, (_, at) => make(random, at));
}

export const dayAfter = (days) => new Date(Date.UTC(2023, 0, 1 + days)).toISOString().slice(0, 10);

/** Options that train a linear model in a few milliseconds. */
export const LINEAR = { optimizer: 'lbfgs' };

/** The plan of a run, which is stopped before its first step. */
export function planOf(data, options) {
  const stop = new AbortController();
  return new Promise((resolve, reject) => {
    const onStart = (plan) => {
      resolve(plan);
      stop.abort();
    };
    train(data, { ...options, signal: stop.signal, onStart }).catch(reject);
  });
}
