import { type Model, type TrainOptions, train } from 'steepest';
import type { Examples } from './data/synthetic.js';
import { classCount, type Workload } from './workloads.js';

/** The same names serve as the library's options and, in kebab case, as the command's. */
function recipeOf(workload: Workload): TrainOptions {
  const { layers, activation, dropout, optimizer, learningRate: lr, batchSize, epochs } = workload;
  const hidden = layers.slice(1, -1);
  return {
    preset: 'plain',
    task: 'classify',
    hidden,
    ...(hidden.length > 0 && { activation, dropout }),
    optimizer,
    lr,
    batchSize,
    epochs,
    seed: 0,
  };
}

export function recipeFlags(workload: Workload): string[] {
  return Object.entries(recipeOf(workload)).flatMap(([name, value]) => [
    `--${name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`,
    String(value) || 'none',
  ]);
}

export function trainWorkload(
  workload: Workload,
  { x, y }: Examples,
  options: TrainOptions = {},
): Promise<Model> {
  const classes = Array.from({ length: classCount(workload) }, (_, label) => label);
  const data = { x: { rows: y.length, columns: workload.layers[0], values: x }, y };
  return train(data, { ...recipeOf(workload), classes, ...options });
}

export interface DenseLayer {
  /** Inputs by outputs. */
  readonly weight: Float32Array;
  readonly bias: Float32Array;
}

export function layersOf({ weights }: Model): DenseLayer[] {
  const named = (ending: string): Float32Array[] =>
    Object.entries(weights)
      .filter(([name]) => name.endsWith(ending))
      .sort(([a], [b]) => a.localeCompare(b, 'en', { numeric: true }))
      .map(([, { values }]) => Float32Array.from(values));
  const biases = named('bias');
  return named('weight').map((weight, index) => ({ weight, bias: biases[index] }));
}
