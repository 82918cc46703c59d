import type { DenseMatrix } from '../core/matrix.js';
import { isVariable } from './leaves.js';
import { topologicalSort } from './primitives.js';
import type { Tensor } from './tensor.js';

/** Whether a stored tensor is learned, rather than a constant of the graph. */
export function isWeight(name: string): boolean {
  return !name.startsWith('constant.');
}

/** The learned tensors behind `output`, by name. They are not copied. */
export function weightsOf(output: Tensor): Map<string, DenseMatrix & { values: Float32Array }> {
  const learned = topologicalSort([output])
    .filter(isVariable)
    .filter(({ node }) => isWeight(node.name));
  return new Map(
    learned.map(({ node, rows, columns }) => [node.name, { rows, columns, values: node.values }]),
  );
}
