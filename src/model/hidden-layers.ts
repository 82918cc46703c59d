import { checkArgument } from '../core/checks.js';
import { UsageError } from '../core/errors.js';
import { concat } from '../graph/indexing.js';
import { BATCH, topologicalSort } from '../graph/primitives.js';
import type { Tensor } from '../graph/tensor.js';

/**
 * Hidden layer `layer` of a prediction graph, counted from 0, or from -1 for the last. It is whatever a dense layer is
 * given after `layer + 1` others. In an ensemble, that is every network's, side by side.
 */
export function hiddenLayer(output: Tensor, layer: number): Tensor {
  const depths = new Map<Tensor, number>();
  const layers: Set<Tensor>[] = [];
  for (const value of topologicalSort([output])) {
    const [left, right] = value.operands;
    const depth = Math.max(0, ...value.operands.map((operand) => depths.get(operand) as number));
    const isDense =
      value.node.op === 'matmul' &&
      value.rows === BATCH &&
      'name' in right.node &&
      right.node.name.endsWith('weight');
    depths.set(value, depth + Number(isDense));
    if (isDense && depth > 0) layers[depth - 1] = (layers[depth - 1] ?? new Set()).add(left);
  }
  const { length } = layers;
  if (length === 0) throw new UsageError('This model has no hidden layer.');
  const found = Number.isInteger(layer) && layers.at(layer);
  checkArgument('layer', layer, !!found, `a whole number from ${-length} to ${length - 1}`);
  return concat(...(found as Set<Tensor>));
}
