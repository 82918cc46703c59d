import { BATCH, type Shape } from '../../graph/primitives.js';
import type { Tensor } from '../../graph/tensor.js';
import { type Context, paddedWidth, rowCount } from './context.js';
import type { FunctionBuilder } from './ir/function.js';
import { type Int, int } from './ir/values.js';
import { PANEL, PANEL_BYTES } from './memory/arena.js';

export const BLOCK_BYTES = PANEL * PANEL_BYTES;
/** Each thread's scratch starts with a block and its transpose. A task's own workspace follows. */
export const WORKSPACE = 2 * BLOCK_BYTES;

/** At most `PANEL` rows of one panel. `column` and `bytes` are in bytes, and the width is padded. */
export interface Block {
  readonly row: Int;
  readonly rows: Int;
  readonly column: Int;
  readonly bytes: Int;
}

export interface Division {
  readonly shape: Shape;
  /** The first and the end of the share's rows, if it takes rows of the batch. */
  readonly ownRows?: readonly Int[];
  /** Whether blocks of the same rows follow each other, rather than those of a panel. */
  readonly rowsFirst?: boolean;
  readonly share: Int;
  readonly shares: Int;
}

/**
 * Runs `body` on a share's blocks. Unless a share takes rows of the batch, it takes whole panels as far as it
 * can, so that a thread meets the same weights in every kernel and they stay in its cache.
 */
export function forBlocks(
  context: Context,
  fn: FunctionBuilder,
  division: Division,
  body: (block: Block) => void,
): void {
  const { shape, ownRows, share, shares } = division;
  const width = paddedWidth(context, shape.columns);
  const [firstRow, endRow] = ownRows ?? [int(0), fn.let(rowCount(context, shape))];
  // Edge blocks are smaller, so shares are cut by area. A block belongs where its middle falls.
  const portion = ownRows
    ? undefined
    : fn.let(
        endRow
          .mul(width / 16)
          .div(shares)
          .add(1),
      );
  const eachColumn = (visit: (column: Int) => void): void =>
    width <= PANEL_BYTES ? visit(int(0)) : fn.for(0, width, PANEL_BYTES, visit);
  const eachRow = (visit: (row: Int) => void): void => fn.for(firstRow, endRow, PANEL, visit);
  const visit = (row: Int, column: Int): void => {
    const bytes = width <= PANEL_BYTES ? int(width) : fn.let(fn.let(int(width).sub(column)).min(PANEL_BYTES));
    const rows = fn.let(fn.let(endRow.sub(row)).min(PANEL));
    const block = { row, rows, column, bytes };
    const middle = column
      .shr(4)
      .mul(endRow)
      .add(rows.shr(1).add(row).mul(bytes.shr(4)));
    if (portion) fn.if(middle.sub(portion.mul(share)).below(portion), () => body(block));
    else body(block);
  };
  if (division.rowsFirst) eachRow((row) => eachColumn((column) => visit(row, column)));
  else eachColumn((column) => eachRow((row) => visit(row, column)));
}

/** Runs `body` with the width of the panel at `column`, as a constant: only the last panel's differs. */
export function withWidth(
  fn: FunctionBuilder,
  columns: number,
  column: Int,
  body: (width: number) => void,
): void {
  const fullPanels = Math.floor(columns / PANEL);
  const full = (): void => body(PANEL);
  const last = (): void => body(columns % PANEL);
  if (columns % PANEL === 0) full();
  else if (fullPanels === 0) last();
  else fn.if(column.below(fullPanels * PANEL_BYTES), full, last);
}

/** Splitting a matmul by rows sends the weights to every thread; splitting by panels sends the activations. */
export function splitsByRows({ capacity, weightsChange }: Context, matmul: Tensor): boolean {
  const [k, n] = [matmul.operands[0].columns, matmul.columns];
  if (matmul.rows !== BATCH) return false;
  return n <= PANEL || (weightsChange ? k * n <= capacity * (k + n) : capacity >= PANEL);
}
