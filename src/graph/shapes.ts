import { UsageError } from '../core/errors.js';
import { BATCH, describeShape, type ElementwiseOp, type Shape, type StructuralOp } from './primitives.js';

/** Up to here, kernels find a row's number in the low bits of a float32. */
export const MAX_TABLE_ROWS = 2 ** 23;

/**
 * The shape of `op` applied to `operands`, or an error that shows their shapes. `size` is the side of the result
 * that they leave open: the rows of a `scatterAdd`, or the columns of a `slice`, `tile` or `sumTiles`.
 */
export function resultShape(op: ElementwiseOp | StructuralOp, operands: readonly Shape[], size = 0): Shape {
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
      demand(a.rows === b.rows || b.rows === 1, 'the indices need as many rows, or one');
      return { rows: a.rows, columns: b.columns };
    case 'slice':
    case 'tile':
    case 'sumTiles':
      demand(
        Number.isInteger(size) &&
          size > 0 &&
          (op === 'slice' || (op === 'tile' ? size % a.columns : a.columns % size) === 0),
        `it cannot give ${size} columns`,
      );
      return { rows: a.rows, columns: size };
    case 'gather':
    case 'scatterAdd': {
      const rows = op === 'gather' ? a.rows : size;
      demand(b.columns === 1 && (op === 'gather' || a.rows === b.rows), 'it needs one index a row');
      demand(
        Number.isInteger(rows) && rows > 0 && rows <= MAX_TABLE_ROWS,
        `a table has 1 to ${MAX_TABLE_ROWS} rows`,
      );
      return { rows: op === 'gather' ? b.rows : rows, columns: a.columns };
    }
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
