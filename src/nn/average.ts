import { checkCount } from '../core/checks.js';
import type { Tensor } from '../graph/tensor.js';
import type { Loss } from './losses.js';
import type { Layer } from './scope.js';

const memberOutputs = new WeakMap<Tensor, readonly Tensor[]>();

/**
 * An ensemble: the mean output of several networks, each with its own starting weights and noise, even if they are the same
 * function. Their parameters are named `member0.…`, `member1.…`. Train them with `forEachMember(loss)`.
 */
export function average(...networks: readonly Layer[]): Layer {
  checkCount('The number of networks to average', networks.length);
  return (x, scope) => {
    const outputs = networks.map((network, at) => network(x, scope.child(`member${at}`)));
    const mean = meanOf(outputs);
    memberOutputs.set(mean, outputs);
    return mean;
  };
}

/**
 * Given the output of `average`, the mean of the members' own losses. A loss on their mean would let them lean
 * on each other, like one wider network; apart, they make different mistakes, which cancel.
 */
export function forEachMember(loss: Loss): Loss {
  return (output, target, options) => {
    const members = memberOutputs.get(output);
    return members
      ? meanOf(members.map((member) => loss(member, target, options)))
      : loss(output, target, options);
  };
}

function meanOf(values: readonly Tensor[]): Tensor {
  return values.reduce((sum, value) => sum.add(value)).mul(1 / values.length);
}
