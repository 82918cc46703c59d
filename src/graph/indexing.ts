// Joining and repeating columns, and looking up rows.

import { UsageError } from '../core/errors.js';
import { describeShape } from './primitives.js';
import { apply, applySized, type Tensor } from './tensor.js';

/** Tensors of equally many rows, side by side. */
export function concat(...parts: readonly Tensor[]): Tensor {
  if (parts.length === 0 || parts.some(({ rows }) => rows !== parts[0].rows)) {
    throw new UsageError(
      `concat needs tensors of equally many rows, not ${parts.map(describeShape).join(' and ') || 'none'}.`,
    );
  }
  if (parts.length === 1) return parts[0];
  // Each column reads every part, so many parts are joined in halves.
  const half = parts.length >> 1;
  const pieces = parts.length > 4 ? [concat(...parts.slice(0, half)), concat(...parts.slice(half))] : parts;
  const columns = pieces.reduce((sum, piece) => sum + piece.columns, 0);
  let end = 0;
  return pieces
    .map((piece) => {
      end += piece.columns;
      return applySized({ op: 'slice', start: piece.columns - end }, [piece], columns);
    })
    .reduce((sum, padded) => sum.add(padded));
}

/** `count` copies of `x`, side by side. */
export function tile(x: Tensor, count: number): Tensor {
  return applySized({ op: 'tile' }, [x], x.columns * count);
}

/** Cuts `x` into parts of `columns` columns, and adds them up. */
export function sumTiles(x: Tensor, columns: number): Tensor {
  return applySized({ op: 'sumTiles' }, [x], columns);
}

/** For each of a column of `indices`, that row of `table`. Indices are rounded down, and clamped to the table. */
export function gather(table: Tensor, indices: Tensor): Tensor {
  return apply('gather', table, indices);
}

/** A table of `rows` rows, each the sum of the rows of `values` whose index names it. It is the gradient of `gather`. */
export function scatterAdd(values: Tensor, indices: Tensor, rows: number): Tensor {
  return applySized({ op: 'scatterAdd' }, [values, indices], rows);
}
