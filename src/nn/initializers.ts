import type { Random } from '../core/random.js';
import type { Shape } from '../graph/primitives.js';

/** Draws one starting value for a parameter. A weight's rows are its inputs, and its columns its outputs. Positions run row by row. */
export type Initializer = (random: Random, shape: Shape, position: number) => number;

export function constantInit(value: number): Initializer {
  return () => value;
}

/** N(0, deviation²). The textbook start for softmax regression is `normalInit(0.01)`. */
export function normalInit(deviation: number): Initializer {
  return (random) => deviation * random.normal();
}

/** Uniform from -limit to limit. */
export function uniformInit(limit: number): Initializer {
  return (random) => limit * (2 * random.uniform() - 1);
}

/** Variance 2 / (inputs + outputs): suits tanh and sigmoid (Glorot and Bengio 2010). */
export const glorotInit: Initializer = (random, { rows, columns }) =>
  Math.sqrt(6 / (rows + columns)) * (2 * random.uniform() - 1);

/** Variance 2 / inputs: suits ReLU (He et al. 2015). */
export const heInit: Initializer = (random, { rows }) => Math.sqrt(6 / rows) * (2 * random.uniform() - 1);

/** Variance 1 / inputs: suits SELU. */
export const lecunInit: Initializer = (random, { rows }) => Math.sqrt(3 / rows) * (2 * random.uniform() - 1);
