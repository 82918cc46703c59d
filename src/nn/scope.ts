import { LimitError, UsageError } from '../core/errors.js';
import { Random } from '../core/random.js';
import { runSync, type Steps } from '../core/steps.js';
import { random, variable } from '../graph/leaves.js';
import { describeShape, type Shape, sameShape } from '../graph/primitives.js';
import type { Tensor, Variable } from '../graph/tensor.js';
import type { Initializer } from './initializers.js';

/** What a layer can ask for while its network is traced. */
export interface Scope {
  /** False in prediction, where noise and dropout are off. */
  readonly training: boolean;
  /** A new learned tensor. To share one between two places, use the same tensor in both. */
  parameter(name: string, shape: Shape, initializer: Initializer): Tensor;
  /** Numbers between 0 and 1, drawn afresh at every step. */
  uniform(shape: Shape): Tensor;
  /** A scope whose parameters' names start with `name` and a dot. */
  child(name: string): Scope;
}

/** A layer, an activation or a whole network. */
export type Layer = (x: Tensor, scope: Scope) => Tensor;

/** With Adam's two moments and a transposed copy, this many fill a 32-bit WebAssembly memory. */
const MAX_PARAMETERS = 200_000_000;
const DRAWS_A_STEP = 2 ** 16;

/** A network's parameters by name. Tracing again, say for prediction, finds the same ones. */
export class Parameters {
  readonly #seed: number;
  readonly #byName = new Map<string, Variable>();
  readonly #deferred: Steps<void>[] | undefined;
  #count = 0;

  /** If it `defers`, new parameters are zeros until `initialize` has run. */
  constructor(seed = 0, defers = false) {
    this.#seed = seed;
    this.#deferred = defers ? [] : undefined;
  }

  *initialize(): Steps<void> {
    for (const steps of this.#deferred?.splice(0) ?? []) yield* steps;
  }

  get all(): Variable[] {
    return [...this.#byName.values()];
  }

  /** The scope for one trace of the network. */
  scope(training: boolean): Scope {
    const taken = new Set<string>();
    let streams = 0;
    const scopeAt = (prefix: string): Scope => ({
      training,
      parameter: (name, shape, initializer) => {
        let unique = prefix + name;
        for (let repeat = 1; taken.has(unique); repeat++) unique = `${prefix}${repeat}_.${name}`;
        taken.add(unique);
        return this.#find(unique, shape) ?? this.#create(unique, shape, initializer);
      },
      uniform: (shape) => random(shape, streams++),
      child: (name) => scopeAt(`${prefix}${name}.`),
    });
    return scopeAt('');
  }

  #find(name: string, shape: Shape): Variable | undefined {
    const found = this.#byName.get(name);
    if (found && !sameShape(found, shape)) {
      throw new UsageError(
        `Parameter ${name} is ${describeShape(found)}, and cannot become ${describeShape(shape)}.`,
      );
    }
    return found;
  }

  #create(name: string, shape: Shape, initializer: Initializer): Variable {
    if (![shape.rows, shape.columns].every((size) => Number.isInteger(size) && size > 0)) {
      throw new UsageError(
        `Parameter ${name} needs a fixed size of 1 x 1 or more, not ${describeShape(shape)}.`,
      );
    }
    this.#count += shape.rows * shape.columns;
    if (this.#count > MAX_PARAMETERS) {
      throw new LimitError(
        `The network has over ${MAX_PARAMETERS / 1e6} million weights. Use narrower layers.`,
      );
    }
    const created = variable(name, shape);
    const steps = draw(created, initializer, new Random(this.#seed, name));
    if (this.#deferred) this.#deferred.push(steps);
    else runSync(steps);
    this.#byName.set(name, created);
    return created;
  }
}

function* draw(
  { node: { values }, rows, columns }: Variable,
  initializer: Initializer,
  random: Random,
): Steps<void> {
  const shape = { rows, columns };
  const fill = (first: number, end: number): void => {
    for (let at = first; at < end; at++) values[at] = initializer(random, shape, at);
  };
  for (let first = 0; first < values.length; first += DRAWS_A_STEP) {
    fill(first, Math.min(values.length, first + DRAWS_A_STEP));
    yield;
  }
}
