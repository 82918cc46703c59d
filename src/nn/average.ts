import { checkCount } from '../core/checks.js';
import { UsageError } from '../core/errors.js';
import { BATCH } from '../graph/primitives.js';
import { select, type Tensor } from '../graph/tensor.js';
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
    if (outputs.length > 1) memberOutputs.set(mean, outputs);
    return mean;
  };
}

/**
 * Given the output of `average`, the mean of the members' own losses. A loss on their mean would let them lean
 * on each other, like one wider network; apart, they make different mistakes, which cancel.
 */
export function forEachMember(loss: Loss): Loss {
  return (output, target, options) =>
    meanOf(membersOf(output).map((member) => loss(member, target, options)));
}

/** Like `forEachMember`, but member k does not learn from the rows whose number in the column `folds` is k. */
export function leavingFoldsOut(loss: Loss, folds: Tensor): Loss {
  return (output, target, options) => {
    const losses = membersOf(output).map((member, fold) => {
      const own = loss(member, target, options);
      if (own.rows === BATCH) return select(folds.equal(fold), 0, own);
      throw new UsageError(
        "To leave rows out, `outOfFold` needs a loss with a value a row. End it with .mean('row').",
      );
    });
    return meanOf(losses).mul(losses.length / (losses.length - 1));
  };
}

/** The outputs that `average` made this one of, or else itself alone. */
export function membersOf(output: Tensor): readonly Tensor[] {
  return memberOutputs.get(output) ?? [output];
}

function meanOf(values: readonly Tensor[]): Tensor {
  const sum = values.reduce((total, value) => total.add(value));
  return values.length > 1 ? sum.mul(1 / values.length) : sum;
}
