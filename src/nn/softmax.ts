import { columnIndex } from '../graph/leaves.js';
import { select, type Tensor } from '../graph/tensor.js';

const softmaxLogits = new WeakMap<Tensor, Tensor>();

/** e^z_i / Σ_j e^z_j, over the classes of each row. */
export function softmax(logits: Tensor): Tensor {
  const powers = shifted(logits).exp();
  const probabilities = powers.div(powers.sum('row'));
  softmaxLogits.set(probabilities, logits);
  return probabilities;
}

/** z_i - ln Σ_j e^z_j: the logarithm of the softmax, with no rounded probability in between. */
export function logSoftmax(logits: Tensor): Tensor {
  const z = shifted(logits);
  return z.sub(z.exp().sum('row').log());
}

/** If `value` came straight out of a softmax or a sigmoid, which of the two, and what went in. */
export function squashedFrom(value: Tensor): { by: 'softmax' | 'sigmoid'; logits: Tensor } | undefined {
  const logits = softmaxLogits.get(value);
  if (logits) return { by: 'softmax', logits };
  return value.node.op === 'sigmoid' ? { by: 'sigmoid', logits: value.operands[0] } : undefined;
}

/** The column of each row's largest value; the first, at a tie. */
export function argmax(x: Tensor): Tensor {
  return select(x.equal(x.rowMax()), columnIndex(x.columns).neg(), -x.columns).rowMax().neg();
}

/** Subtracting each row's maximum changes no softmax, and keeps e^z from overflowing. */
function shifted(logits: Tensor): Tensor {
  return logits.sub(logits.rowMax().detach());
}
