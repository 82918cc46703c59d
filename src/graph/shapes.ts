import { UsageError } from '../core/errors.js';
import { BATCH, describeShape, type ElementwiseOp, type Shape, type StructuralOp } from './primitives.js';

/** The shape of `op` applied to `operands`, or an error that shows their shapes. */
export function resultShape(op: ElementwiseOp | StructuralOp, operands: readonly Shape[]): Shape {
  const [a, b] = operands;
  const demand = (holds: boolean, rule: string): void => {
    if (!holds)
      throw new UsageError(`${op} was given ${operands.map(describeShape).join(' and ')}: ${rule}.`);
  };
  switch (op) {
    case 'matmul':
      demand(a.columns === b.rows, 'the first needs as many columns as the second has rows');
      return { rows: a.rows, columns: b.columns };
    case 'matmulTransposed':
      demand(a.rows === b.rows, 'both need the same number of rows');
      return { rows: a.columns, columns: b.columns };
    case 'transpose':
      demand(a.rows !== BATCH, 'a batch cannot be transposed; for Aᵀ B, use a.matmulTransposed(b)');
      return { rows: a.columns, columns: a.rows };
    case 'rowSum':
    case 'rowMax':
      return { rows: a.rows, columns: 1 };
    case 'columnSum':
      return { rows: 1, columns: a.columns };
    case 'take':
      demand(a.rows === b.rows, 'both need the same number of rows');
      return { rows: b.rows, columns: b.columns };
    default: {
      op satisfies ElementwiseOp;
      const common = (sizes: number[]): number => {
        const size = sizes.find((other) => other !== 1) ?? 1;
        demand(
          sizes.every((other) => other === size || other === 1),
          'along each side, sizes must be equal or 1',
        );
        return size;
      };
      return {
        rows: common(operands.map((operand) => operand.rows)),
        columns: common(operands.map((operand) => operand.columns)),
      };
    }
  }
}
