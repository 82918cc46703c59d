import { Random } from '../dist/core/random.js';

export type ImageSet = 'mnist' | 'fashion-mnist';
export type Activation = 'relu' | 'tanh' | 'sigmoid';

/** One training run, defined fully enough that every contender does the same arithmetic. */
export interface Workload {
  readonly name: string;
  readonly data: ImageSet | 'synthetic';
  readonly rows: number;
  /** Inputs, hidden widths, classes. */
  readonly layers: readonly number[];
  readonly activation: Activation;
  readonly dropout: number;
  readonly batchSize: number;
  readonly optimizer: 'sgd' | 'adam';
  readonly learningRate: number;
  readonly epochs: number;
}

const ADAM = { activation: 'relu', dropout: 0, optimizer: 'adam', learningRate: 0.001, epochs: 4 } as const;
const MNIST = { ...ADAM, data: 'mnist', rows: 60_000 } as const;
const SYNTHETIC = { ...ADAM, data: 'synthetic', rows: 20_000 } as const;

export const STANDARD_WORKLOADS: readonly Workload[] = [
  {
    ...MNIST,
    name: 'mnist-softmax',
    layers: [784, 10],
    batchSize: 256,
    optimizer: 'sgd',
    learningRate: 0.1,
    epochs: 8,
  },
  { ...MNIST, name: 'mnist-small', layers: [784, 128, 10], batchSize: 32 },
  { ...MNIST, name: 'mnist-wide', layers: [784, 512, 512, 10], batchSize: 128, epochs: 3 },
  { ...MNIST, name: 'fashion', data: 'fashion-mnist', layers: [784, 256, 10], batchSize: 128 },
  { ...SYNTHETIC, name: 'embeddings', layers: [768, 256, 77], batchSize: 128 },
  { ...SYNTHETIC, name: 'table', layers: [16, 64, 64, 26], batchSize: 32, epochs: 8 },
];

const DRAWN = 8;
const ACTIVATIONS: readonly Activation[] = ['tanh', 'sigmoid', 'relu'];
/** Rows are chosen so that an epoch stays within both, which keeps the whole suite to minutes. */
const EPOCH_BUDGET = { multiplyAdds: 2e9, steps: 1000, rows: 30_000 };
const UPDATE_COST_IN_ROWS = 16;

export function standardWorkload(name: string): Workload {
  const workload = STANDARD_WORKLOADS.find((candidate) => candidate.name === name);
  if (!workload) throw new Error(`No standard workload is named ${name}.`);
  return workload;
}

/** Workloads that nobody tuned for. Every draw has batches of 1 and 4,096, and 2 and 1,000 classes. */
export function drawWorkloads(seed: number): Workload[] {
  const random = new Random(seed, 'workloads');
  const batchSizes = spread(random, 1, 4096);
  const classCounts = spread(random, 2, 1000);
  const oddWidth = (low: number, high: number): number =>
    Math.round(low * (high / low) ** random.uniform()) | 1;
  return batchSizes.map((batchSize, index) => {
    const depth = index === 0 ? 0 : 1 + random.below(3);
    const hidden = Array.from({ length: depth }, () => oddWidth(17, 500));
    const layers = [oddWidth(9, 1000), ...hidden, classCounts[index]];
    const activation = ACTIVATIONS[index % ACTIVATIONS.length];
    // Plain descent hardly moves a deep sigmoid network in a few epochs, which would leave no loss to check.
    const optimizer = activation !== 'sigmoid' && random.below(3) === 0 ? 'sgd' : 'adam';
    const affordable = Math.min(
      (EPOCH_BUDGET.multiplyAdds / stepCost({ layers, batchSize })) * batchSize,
      EPOCH_BUDGET.steps * batchSize,
      EPOCH_BUDGET.rows,
    );
    const baseRate = optimizer === 'sgd' ? 0.03 : 0.002;
    return {
      name: `drawn-${index + 1}`,
      data: 'synthetic',
      // Every class needs some rows, and every epoch some steps.
      rows: Math.round(Math.max(affordable, 1.5 * classCounts[index], 3.5 * batchSize)),
      layers,
      activation,
      dropout: depth > 0 && index % 2 === 0 ? (1 + random.below(3)) / 10 : 0,
      batchSize,
      optimizer,
      learningRate: Number((baseRate * (batchSize / 64) ** 0.25).toPrecision(1)),
      epochs: 4,
    };
  });
}

/** `low`, `high`, and one value from each equal part of the log range between them, shuffled. */
function spread(random: Random, low: number, high: number): number[] {
  const parts = DRAWN - 2;
  const between = Array.from({ length: parts }, (_, part) =>
    Math.round(low * (high / low) ** ((part + random.uniform()) / parts)),
  );
  return Array.from(random.shuffle(Uint32Array.of(low, ...between, high)));
}

export function weightCount(layers: readonly number[]): number {
  return layers.slice(1).reduce((sum, width, index) => sum + width * layers[index], 0);
}

/** A rough price of one step, in the multiply-adds of its forward pass, with an allowance for the update. */
export function stepCost({ layers, batchSize }: Pick<Workload, 'layers' | 'batchSize'>): number {
  return weightCount(layers) * (batchSize + UPDATE_COST_IN_ROWS);
}

export function classCount({ layers }: Workload): number {
  return layers[layers.length - 1];
}

export function describeWorkload(workload: Workload): string {
  const { layers, activation, dropout, batchSize, optimizer } = workload;
  return [
    layers.join('-') + (layers.length > 2 && activation !== 'relu' ? ` ${activation}` : ''),
    ...(dropout > 0 ? [`dropout ${dropout}`] : []),
    `batch ${batchSize}`,
    optimizer === 'sgd' ? 'SGD' : 'Adam',
  ].join(', ');
}
