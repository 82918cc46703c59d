import type { Backend, InputMatrices } from '../backends/backend.js';
import { isSparse } from '../core/matrix.js';
import type { Tensor, Variable } from '../graph/tensor.js';
import { rowNumbers } from './batches.js';
import { addScaled, dot, Lbfgs } from './lbfgs.js';
import { choosePreconditioner, type Preconditioner } from './preconditioner.js';
import {
  type EpochOptions,
  Trainer,
  type TrainerOptions,
  type TrainerState,
  type TrainingMetrics,
} from './trainer.js';

export interface LinearSolverOptions extends Omit<TrainerOptions, 'optimizer' | 'clipNorm'> {
  /** What `network`, one dense layer with a bias, does to its input before that layer. */
  readonly inputs: (x: Tensor) => Tensor;
  /** Adds `penalty / 2` times the sum of the squared weights, but not the biases, to the mean loss. */
  readonly penalty: number;
}

/** About the loss's curvature near an optimum, summed over a row's logits. It weighs the penalty against the inputs' moments. */
const TYPICAL_CURVATURE = 0.1;
/** A decrease of the summed loss by this much moves no probability by more than a few in 10,000. */
const NEGLIGIBLE_DECREASE = 1e-5;

/** Takes a linear model to its optimum by L-BFGS. It is driven like a `Trainer`, with one step for an epoch. */
export class LinearSolver {
  readonly backend: Backend;
  readonly data: InputMatrices;
  readonly parameters: readonly Variable[];
  readonly output: Tensor;
  readonly #options: LinearSolverOptions;
  readonly #batchSize: number;
  /** Its optimizer leaves the weights alone, and adds up each batch's share of the gradient. */
  readonly #pass: Trainer;
  readonly #search: Lbfgs;
  #chosen: Promise<Preconditioner | undefined> | undefined;
  #latest: TrainingMetrics | undefined;
  #rows: Uint32Array = new Uint32Array(0);
  #isStuck = false;
  #startsFromWeights = false;

  constructor(options: LinearSolverOptions) {
    this.#options = options;
    this.#pass = new Trainer({
      ...options,
      optimizer: {
        schedule: (step) =>
          Math.min(this.#batchSize, this.#rows.length - step * this.#batchSize) / this.#rows.length,
        state: ['sum'],
        update: ({ weight, gradient, state, learningRate: share }) => ({
          weight,
          state: { sum: state.sum.add(gradient.mul(share)) },
        }),
      },
    });
    ({
      backend: this.backend,
      data: this.data,
      parameters: this.parameters,
      output: this.output,
    } = this.#pass);
    const { x } = this.data;
    // Each batch touches every weight, which only a long one repays if its rows are sparse.
    const rowWidth = this.output.columns + (isSparse(x) ? 0 : x.columns);
    const longest = Math.max(64, Math.min(2 ** 14, Math.floor(2 ** (isSparse(x) ? 20 : 19) / rowWidth)));
    this.#batchSize = Math.ceil(x.rows / Math.ceil(x.rows / longest));
    this.#search = new Lbfgs(
      (point, gradient) => this.#objective(point, gradient),
      (x.columns + 1) * this.output.columns,
    );
  }

  get converged(): boolean {
    return this.#isStuck || this.#search.recentDecrease * this.data.x.rows < NEGLIGIBLE_DECREASE;
  }

  /** The loss is without the penalty, and the learning rate is the step's length. */
  async runEpoch({ rows }: EpochOptions): Promise<TrainingMetrics> {
    this.#rows = rows ?? rowNumbers(this.data.x.rows);
    const { point } = this.#search;
    if (this.#startsFromWeights) {
      for (const [at, part] of this.#parts(point).entries()) part.set(this.parameters[at].node.values);
      (await this.#preconditioner())?.toPoint(point);
      this.#startsFromWeights = false;
    }
    const learningRate = await this.#search.step();
    this.#isStuck = learningRate === 0;
    // The weights are those of the last point tried, which a failed search did not take.
    if (this.#isStuck) await this.#objective(point, new Float32Array(point.length));
    return { ...(this.#latest as TrainingMetrics), learningRate };
  }

  state(): TrainerState {
    const weights = this.parameters.map(({ node }) => [node.name, node.values] as const);
    const tensors = [...weights, ...this.#searchTensors()].map(
      ([name, values]) => [name, values.slice()] as const,
    );
    return { steps: this.#search.steps, tensors: new Map(tensors) };
  }

  /** Goes on from a whole state, or starts from weights alone. */
  restore(state: TrainerState): void {
    this.#pass.restore(state);
    for (const [name, values] of this.#searchTensors()) values.set(state.tensors.get(name) ?? []);
    this.#startsFromWeights = !state.tensors.has('lbfgs:point');
    this.#isStuck = false;
    this.#search.steps = state.steps;
    this.#search.restart();
  }

  release(): void {
    this.#pass.release();
  }

  async #objective(point: Float32Array, gradient: Float32Array): Promise<number> {
    const [rows, { penalty }] = [this.#rows, this.#options];
    const preconditioner = await this.#preconditioner();
    const values = point.slice();
    preconditioner?.toWeights(values);
    const names = this.parameters.map(({ node }) => node.name);
    const [weights, sums] = [this.#parts(values), this.#parts(gradient)];
    const tensors = names.flatMap((name, at) => [
      [name, weights[at]] as const,
      [`${name}:sum`, sums[at]] as const,
    ]);
    this.#pass.restore({ steps: 0, tensors: new Map(tensors) });
    const epoch = this.#search.steps + 1;
    this.#latest = await this.#pass.runEpoch({ epoch, batchSize: this.#batchSize, rows, shuffle: false });
    const found = this.#pass.state().tensors;
    for (const [at, name] of names.entries()) sums[at].set(found.get(`${name}:sum`) as Float32Array);
    addScaled(sums[0], penalty, weights[0]);
    preconditioner?.toGradient(gradient);
    return this.#latest.loss + (penalty / 2) * dot(weights[0], weights[0]);
  }

  #preconditioner(): Promise<Preconditioner | undefined> {
    const { inputs, penalty } = this.#options;
    const ridge = (penalty * this.output.columns) / TYPICAL_CURVATURE;
    this.#chosen ??= choosePreconditioner(this.backend, this.data, this.#rows, inputs, ridge);
    return this.#chosen;
  }

  #parts(vector: Float32Array): [weights: Float32Array, biases: Float32Array] {
    return [vector.subarray(0, -this.output.columns), vector.subarray(-this.output.columns)];
  }

  #searchTensors(): (readonly [string, Float32Array])[] {
    return (['point', 'moves', 'changes'] as const).map((name) => [`lbfgs:${name}`, this.#search[name]]);
  }
}
