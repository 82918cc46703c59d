import { requirePeer } from '../paths.js';
import { printResult, readExamples, readJob, readWeights, type TrainingJob } from './job.js';
import { timeEpochs } from './peer-loop.js';

/** Every use of an array consumes it; `ref` makes one more use. */
interface Value {
  readonly ref: Value;
  readonly shape: number[];
  add(other: Value | number): Value;
  sub(other: Value | number): Value;
  mul(other: Value | number): Value;
  div(other: Value | number): Value;
  sum(): Value;
  dataSync(): Float32Array;
}

interface JaxJs {
  init(device: string): Promise<unknown>;
  defaultDevice(device: string): void;
  jit<Work>(work: Work): Work;
  valueAndGrad(loss: (parameters: Value[]) => Value): (parameters: Value[]) => [Value, Value[]];
  readonly numpy: {
    array(values: Float32Array, options: { shape: number[] }): Value;
    dot(a: Value, b: Value): Value;
    where(condition: Value, a: Value, b: number): Value;
    sqrt(x: Value): Value;
    tanh(x: Value): Value;
  };
  readonly nn: Record<'relu' | 'sigmoid' | 'logSoftmax', (x: Value) => Value>;
  readonly random: { key(seed: number): Value; bernoulli(key: Value, p: number, shape: number[]): Value };
}

const [BETA1, BETA2, EPSILON] = [0.9, 0.999, 1e-8];

const job = readJob<TrainingJob>();
const jax: JaxJs = requirePeer('@jax-js/jax');
const { numpy: np, nn, random } = jax;
await jax.init('wasm');
jax.defaultDevice('wasm');

const activation = job.activation === 'tanh' ? np.tanh : nn[job.activation];
const array = (values: Float32Array, ...shape: number[]): Value => np.array(values, { shape });
const zeros = (shape: number[]): Value => array(new Float32Array(shape.reduce((a, b) => a * b)), ...shape);

function meanLoss(parameters: Value[], x: Value, y: Value, keys: Value[]): Value {
  let values = x;
  for (let at = 0; at < parameters.length; at += 2) {
    if (at > 0) values = activation(values);
    if (at > 0 && job.dropout > 0) {
      const keep = random.bernoulli(keys[at / 2 - 1], 1 - job.dropout, values.shape);
      values = np.where(keep, values.div(1 - job.dropout), 0);
    }
    values = np.dot(values, parameters[at]).add(parameters[at + 1]);
  }
  const rows = y.shape[0];
  return nn.logSoftmax(values).mul(y).sum().div(-rows);
}

const lossAndGradients = jax.jit((parameters: Value[], x: Value, y: Value, keys: Value[]) =>
  jax.valueAndGrad((trained) => meanLoss(trained, x, y, keys))(parameters),
);

/** Each takes and gives a parameter followed by its moments. */
const UPDATES = {
  sgd: ([weights]: Value[], gradient: Value, rate: Value): Value[] => [weights.sub(gradient.mul(rate))],
  adam: ([weights, mean, square]: Value[], gradient: Value, rate: Value): Value[] => {
    const nextMean = mean.mul(BETA1).add(gradient.ref.mul(1 - BETA1));
    const nextSquare = square.mul(BETA2).add(gradient.ref.mul(gradient).mul(1 - BETA2));
    const change = nextMean.ref.mul(rate).div(np.sqrt(nextSquare.ref).add(EPSILON));
    return [weights.sub(change), nextMean, nextSquare];
  },
};
const update = jax.jit((states: Value[][], gradients: Value[], rate: Value) =>
  states.map((state, at) =>
    UPDATES[job.optimizer](state, gradients[at], at < states.length - 1 ? rate.ref : rate),
  ),
);

let states = readWeights(job)
  .flatMap((weights, index) => [
    array(weights, ...job.layers.slice(index, index + 2)),
    zeros([job.layers[index + 1]]),
  ])
  .map((first) => (job.optimizer === 'adam' ? [first, zeros(first.shape), zeros(first.shape)] : [first]));
let steps = 0;
let seed = 0;

const history = timeEpochs(job, readExamples(job), (x, y, rows) => {
  steps++;
  const keys = job.dropout > 0 ? job.layers.slice(2).map(() => random.key(seed++)) : [];
  const [batch, labels] = [x, y].map((values) => array(values, rows, values.length / rows));
  const parameters = states.map(([weights]) => weights.ref);
  const [loss, gradients] = lossAndGradients(parameters, batch, labels, keys);
  const correction = job.optimizer === 'adam' ? Math.sqrt(1 - BETA2 ** steps) / (1 - BETA1 ** steps) : 1;
  states = update(states, gradients, array(Float32Array.of(job.learningRate * correction)));
  return loss.dataSync()[0];
});
printResult({ history });
