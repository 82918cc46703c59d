import type { Backend, Program } from '../backends/backend.js';
import { UsageError } from '../core/errors.js';
import { gather } from '../graph/indexing.js';
import { clock, input, variable } from '../graph/leaves.js';
import { BATCH, describeShape, sameShape } from '../graph/primitives.js';
import { gradients } from '../graph/reverse.js';
import { type Operand, SCALAR, scalar, select, Tensor, type Variable } from '../graph/tensor.js';
import { oneHot } from '../nn/labels.js';
import type { Loss } from '../nn/losses.js';
import type { Optimizer } from '../nn/optimizers.js';
import type { Layer, Parameters } from '../nn/scope.js';
import { argmax } from '../nn/softmax.js';

export interface StepDefinition {
  readonly network: Layer;
  readonly loss: Loss;
  readonly optimizer: Optimizer;
  /** If given, `y` is a column of class indices: the loss gets one-hot rows, and accuracy is counted. */
  readonly classes?: number;
  /** Scales the gradients down whenever their joint L2 norm is larger than this. */
  readonly clipNorm?: number;
}

export interface DataShape {
  readonly inputs: number;
  readonly targets: number;
  readonly weighted: boolean;
}

/** A float32 total with Kahan's compensation, which stays accurate over millions of steps. */
export interface RunningSum {
  readonly sum: Variable;
  readonly excess: Variable;
}

export interface TrainingStep extends Program {
  readonly optimizerState: readonly Variable[];
  readonly totals: { readonly loss: RunningSum; readonly correct?: RunningSum };
}

/** Far above the subnormals, which are slow and which WebAssembly cannot flush; far below any real moment. */
const NEGLIGIBLE_STATE = 1e-30;
/** Once rows are learned well, gradients get so small that their squares would be subnormal. */
const NEGLIGIBLE_GRADIENT = 1e-17;

/** Traces one step: forward, loss, gradients, update, and the running metrics. */
export function traceStep(
  definition: StepDefinition,
  shape: DataShape,
  parameters: Parameters,
  { flushesSubnormals }: Pick<Backend, 'flushesSubnormals'> = {},
): TrainingStep {
  const { network, optimizer, classes, clipNorm } = definition;
  const y = input('y', shape.targets);
  const output = network(input('x', shape.inputs), parameters.scope(true));
  const losses = rowLosses(definition.loss, output, classes ? oneHot(y, classes) : y, shape.weighted);
  const weights = parameters.all;
  if (weights.length === 0) throw new UsageError('The network has nothing to learn. Give it a dense layer.');
  const slopes = gradients(losses.mean(), weights);
  const factor = clipNorm === undefined ? 1 : clippingFactor(slopes, clipNorm);

  const updates = new Map<Variable, Tensor>();
  const totals = {
    loss: accumulate('loss', losses.sum(), updates),
    correct: classes ? accumulate('correct', argmax(output).equal(y).sum(), updates) : undefined,
  };
  const flush: typeof flushed = flushesSubnormals ? (value) => value : flushed;
  const optimizerState = weights.flatMap((weight, at) =>
    optimize(optimizer, weight, slopes[at], factor, updates, flush),
  );
  return { outputs: [], updates, optimizerState, totals };
}

function rowLosses(loss: Loss, output: Tensor, target: Tensor, weighted: boolean): Tensor {
  const column = { rows: BATCH, columns: 1 };
  const losses = loss(output, target, { reduction: 'none' });
  if (!(losses instanceof Tensor)) throw new UsageError('A loss must return a tensor.');
  if (sameShape(losses, column)) return weighted ? losses.mul(input('weights', 1)) : losses;
  if (sameShape(losses, SCALAR) && !weighted) return losses.broadcast(column);
  throw new UsageError(
    `The loss is ${describeShape(losses)}, but must be one value a row${weighted ? ' for weights to act' : ''}. ` +
      "End it with .sum('row') or .mean('row').",
  );
}

function clippingFactor(slopes: readonly Tensor[], limit: number): Tensor {
  const squares = slopes.map((slope) => {
    const [values, indices] = slope.operands;
    // The same sum, with no pass over the whole table.
    return (slope.node.op === 'scatterAdd' ? gather(slope, indices).mul(values) : slope.square()).sum();
  });
  return scalar(limit).div(
    squares
      .reduce((total, part) => total.add(part))
      .sqrt()
      .max(limit),
  );
}

/** Adds the updates of one weight and of its state, and returns that state. */
function optimize(
  optimizer: Optimizer,
  weight: Variable,
  slope: Tensor,
  factor: Operand,
  updates: Map<Variable, Tensor>,
  flush: typeof flushed,
): Variable[] {
  const { name } = weight.node;
  const slots = (optimizer.state ?? []).map((slot) => [slot, variable(`${name}:${slot}`, weight)] as const);
  const indices = optimizer.sparse && slope.node.op === 'scatterAdd' ? slope.operands[1] : undefined;
  const read = (whole: Tensor): Tensor => (indices ? gather(whole, indices) : whole);
  const write = (target: Variable, value: Tensor): unknown =>
    updates.set(target, indices ? new Tensor({ op: 'setRows' }, [value, indices, target], target) : value);
  const gradient = factor === 1 ? read(slope) : read(slope).mul(factor);
  const next = optimizer.update({
    name,
    shape: { rows: weight.rows, columns: weight.columns },
    weight: read(weight),
    gradient: slots.length > 0 ? flush(gradient, NEGLIGIBLE_GRADIENT) : gradient,
    state: Object.fromEntries(slots.map(([slot, state]) => [slot, read(state)])),
    learningRate: clock('learningRate'),
    step: clock('step'),
  });
  const checked = (value: Tensor | undefined, what: string): Tensor => {
    if (value instanceof Tensor && sameShape(value, gradient)) return value;
    throw new UsageError(
      `The optimizer must return ${what} for ${name}, as a ${describeShape(gradient)} tensor.`,
    );
  };
  write(weight, checked(next.weight, 'weight'));
  for (const [slot, state] of slots) {
    const value = checked(next.state?.[slot], `state.${slot}`);
    write(state, flush(value, NEGLIGIBLE_STATE));
  }
  return slots.map(([, state]) => state);
}

/** Keeps a NaN, which must reach the weights to be reported. */
function flushed(value: Tensor, limit: number): Tensor {
  return select(scalar(limit).greater(value.abs()), 0, value);
}

function accumulate(name: string, amount: Tensor, updates: Map<Variable, Tensor>): RunningSum {
  const sum = variable(`${name}:sum`, SCALAR);
  const excess = variable(`${name}:excess`, SCALAR);
  const corrected = amount.sub(excess);
  const next = sum.add(corrected);
  updates.set(sum, next).set(excess, next.sub(sum).sub(corrected));
  return { sum, excess };
}
