import type { Examples } from '../data/synthetic.js';
import type { Epoch, TrainingJob } from './job.js';
import { timeEpochs } from './peer-loop.js';

interface Tensor {
  dataSync(): Float32Array;
}

interface Optimizer {
  minimize(loss: () => Tensor, returnLoss: true): Tensor;
}

export interface TensorFlow {
  enableProdMode(): void;
  setBackend(name: string): Promise<boolean>;
  tidy(work: () => number): number;
  tensor(values: Float32Array, shape: number[]): Tensor;
  variable(first: Tensor): Tensor;
  zeros(shape: number[]): Tensor;
  relu(x: Tensor): Tensor;
  tanh(x: Tensor): Tensor;
  sigmoid(x: Tensor): Tensor;
  dropout(x: Tensor, rate: number): Tensor;
  readonly fused: { matMul(operands: { a: Tensor; b: Tensor; bias: Tensor }): Tensor };
  readonly losses: { softmaxCrossEntropy(labels: Tensor, logits: Tensor): Tensor };
  readonly train: {
    sgd(rate: number): Optimizer;
    adam(rate: number, beta1: number, beta2: number, epsilon: number): Optimizer;
  };
}

/** Trains on TensorFlow.js's wasm backend, in Node or in a page. */
export async function trainTfjs(
  tf: TensorFlow,
  job: TrainingJob,
  examples: Examples,
  firstWeights: Float32Array[],
): Promise<Epoch[]> {
  tf.enableProdMode();
  if (!(await tf.setBackend('wasm'))) throw new Error("TensorFlow.js's wasm backend did not start.");

  const layers = firstWeights.map((weights, index) => ({
    b: tf.variable(tf.tensor(weights, job.layers.slice(index, index + 2))),
    bias: tf.variable(tf.zeros([job.layers[index + 1]])),
  }));
  const optimizer =
    job.optimizer === 'sgd'
      ? tf.train.sgd(job.learningRate)
      : tf.train.adam(job.learningRate, 0.9, 0.999, 1e-8);

  function hidden(sums: Tensor): Tensor {
    const active = tf[job.activation](sums);
    return job.dropout > 0 ? tf.dropout(active, job.dropout) : active;
  }

  function meanLoss(x: Tensor, y: Tensor): Tensor {
    const logits = layers.reduce(
      (a, layer, index) => tf.fused.matMul({ a: index > 0 ? hidden(a) : a, ...layer }),
      x,
    );
    return tf.losses.softmaxCrossEntropy(y, logits);
  }

  return timeEpochs(job, examples, (x, y, rows) =>
    tf.tidy(() => {
      const [batch, labels] = [x, y].map((values) => tf.tensor(values, [rows, values.length / rows]));
      return optimizer.minimize(() => meanLoss(batch, labels), true).dataSync()[0];
    }),
  );
}
