import { rowsOf } from '../../graph/interpreter.js';
import type { Tensor } from '../../graph/tensor.js';
import { CACHE_LINE, columnOffset, FLOAT, PANEL, roundUp } from './arena.js';
import type { FunctionBuilder } from './assembler/function.js';
import { at, load } from './assembler/memory.js';
import { type Int, int } from './assembler/values.js';
import { BLOCK_BYTES } from './blocks.js';
import type { ByteRows } from './byte-rows.js';
import { denseCost, dotsCost, maskingCost, type ProductSize, sparseCost } from './costs.js';
import { type Context, capacityOf, rowCount } from './kernels/context.js';
import { denseBlock } from './kernels/dense.js';
import { dotBlock } from './kernels/dots.js';
import { BOUNDS_BYTES, type Lists } from './kernels/lists.js';
import { paddedWidth } from './kernels/map.js';
import { forMasked, MASK_BYTES, MASK_TERMS, masker } from './kernels/masks.js';
import { cellBytes, type Operand, splatCell } from './kernels/operand.js';
import { sparseBlock, type Terms } from './kernels/sparse.js';
import { transposeBlock } from './kernels/transpose.js';
import type { Conditions, Zeros } from './task.js';

/** A product as the kernels see it: single values of `left` times vectors of `right`. */
export interface Form {
  readonly left: Tensor;
  readonly right: Tensor;
  /** Whether the left side's lines are its columns. */
  readonly transposed: boolean;
  /** Aᵀ B is worked out as Bᵀ A and turned over, which exploits zeros in B, or avoids padding a narrow B. */
  readonly swapped: boolean;
}

/** Lines of the left side times the panel at `column` of the right, into `target`. */
interface Piece {
  readonly line: Int;
  readonly lines: Int;
  readonly column: Int;
  /** The panel's width, without padding. */
  readonly columns: number;
  readonly target: Int;
  readonly room: Int;
}

/** Fills a block with part of a product. */
export interface Multiplier {
  readonly skips?: Zeros;
  /** What it reads in place of an operand. */
  readonly standIn?: { readonly operand: Tensor; readonly bytes: ByteRows };
  readonly roomBytes?: number;
  /** Work on a block of lines that serves all of its panels. */
  prepare?(fn: FunctionBuilder, piece: Pick<Piece, 'line' | 'lines' | 'room'>): void;
  emit(fn: FunctionBuilder, piece: Piece): void;
  cost(conditions: Conditions): number;
}

/** Beyond this many terms, a dense product goes in parts, so that its operands stay in cache. */
const MAX_DEPTH = { rows: 1024, columns: 256 };

/** A sparse one goes in parts this long, so that the rows of a panel that it picks from stay in L1. */
const SEGMENT = 128;

export function sizeOf({ left, right, transposed }: Form, batchRows: number): ProductSize {
  const lines = transposed ? left.columns : rowsOf(left, batchRows);
  return { lines, depth: rowsOf(right, batchRows), width: right.columns };
}

export function denseMultiplier(context: Context, form: Form): Multiplier {
  const [left, right] = [form.left, form.right].map(context.layoutOf);
  const [lineBytes, termBytes] = form.transposed ? [FLOAT, left.rowBytes] : [left.rowBytes, FLOAT];
  const part = form.transposed ? MAX_DEPTH.columns : MAX_DEPTH.rows;
  return {
    cost: ({ batchRows }) => denseCost(context, sizeOf(form, batchRows)),
    emit: (fn, { line, lines, column, columns, target }) =>
      forParts(context, fn, form, part, (term, terms, accumulates) => {
        const block = denseBlock(context, {
          lineBytes,
          termBytes,
          rightRowBytes: right.rowBytes,
          vectors: Math.ceil(columns / context.lanes),
          accumulates,
        });
        const from = line.mul(lineBytes).add(term.mul(termBytes)).add(left.address);
        const panel = columnOffset(right, column).add(term.mul(right.rowBytes)).add(right.address);
        fn.call(block, from, panel, target, lines, terms);
      }),
  };
}

/** Skips the zeros of the left side, which it masks first. */
export function sparseMultiplier(context: Context, form: Form): Multiplier {
  const bytes = context.bytesOf(form.left);
  const left: Operand = bytes ?? context.layoutOf(form.left);
  const right = context.layoutOf(form.right);
  const { transposed } = form;
  const termBytes = cellBytes(left);
  const maxDepth = roundUp(capacityOf(context, form.right.rows), MASK_TERMS);
  const masksBytes = maxDepth * MASK_BYTES;
  // Columns are turned into rows first, since values that lie far apart would crowd the cache.
  const lineBytes = transposed ? maxDepth * termBytes + CACHE_LINE : left.rowBytes;
  const valuesOf = (line: Int, room: Int): Int =>
    transposed ? room.add(masksBytes) : line.mul(lineBytes).add(left.address);
  const terms: Terms = {
    name: `${lineBytes} ${termBytes} ${right.rowBytes} ${left.scale}`,
    each: (fn, { index, left: corner, right: strip, depth, line }, use) => {
      const walks = [
        { start: strip, step: right.rowBytes },
        { start: line.mul(lineBytes).add(corner), step: termBytes },
      ];
      forMasked(fn, line.mul(MASK_BYTES).add(index), depth, walks, ([row, cell]) =>
        use(row, splatCell(context, left, at(cell))),
      );
    },
  };
  const skips = { operand: form.left, run: 1 };
  return {
    skips,
    standIn: bytes && { operand: form.left, bytes },
    roomBytes: masksBytes + (transposed ? PANEL * lineBytes : 0),
    prepare: (fn, { line, lines, room }) => {
      const depth = rowCount(context, form.right);
      const values = valuesOf(line, room);
      if (transposed) {
        const transpose = transposeBlock(context, left.rowBytes, lineBytes, termBytes);
        fn.call(transpose, line.mul(termBytes).add(left.address), values, depth, lines);
      }
      fn.call(masker(context, lineBytes, termBytes, termBytes === FLOAT), values, lines, depth, room);
    },
    cost: ({ batchRows, densityOf }) => {
      const size = sizeOf(form, batchRows);
      return (
        maskingCost(size, termBytes, transposed) +
        sparseCost(context, size, densityOf(skips), Math.ceil(size.depth / MASK_TERMS))
      );
    },
    emit: (fn, { line, lines, column, columns, target, room }) => {
      forParts(context, fn, form, SEGMENT, (term, depth, accumulates) =>
        fn.call(
          sparseBlock(context, terms, Math.ceil(columns / context.lanes), accumulates),
          term.mul(MASK_BYTES).add(room),
          term.mul(termBytes).add(valuesOf(line, room)),
          columnOffset(right, column).add(term.mul(right.rowBytes)).add(right.address),
          target,
          lines,
          depth,
        ),
      );
    },
  };
}

/** For a left side that is a sparse input. */
export function inputMultiplier(context: Context, form: Form, { bounds, valueDistance }: Lists): Multiplier {
  const right = context.layoutOf(form.right);
  const terms: Terms = {
    name: `input ${valueDistance}`,
    each: (fn, { index, right: strip, line }, use) => {
      const bound = fn.let(line.mul(BOUNDS_BYTES).add(index));
      fn.for(load.int(at(bound)), load.int(at(bound, 4)), FLOAT, (entry) =>
        use(load.int(at(entry)).add(strip), load.splat(at(entry, valueDistance))),
      );
    },
  };
  const skips = { operand: form.left, run: 1 };
  return {
    skips,
    cost: ({ batchRows, densityOf }) => sparseCost(context, sizeOf(form, batchRows), densityOf(skips), 1),
    emit: (fn, { line, lines, column, columns, target }) => {
      const block = sparseBlock(context, terms, Math.ceil(columns / context.lanes), false);
      const panel = columnOffset(right, column).add(right.address);
      fn.call(block, line.mul(BOUNDS_BYTES).add(bounds), 0, panel, target, lines, 0);
    },
  };
}

/** For a right side that is stored transposed. */
export function dotMultiplier(context: Context, form: Form): Multiplier {
  const [left, right] = [form.left, form.right].map(context.layoutOf);
  const depth = form.left.columns;
  const strides = {
    leftRowBytes: left.rowBytes,
    rightRowBytes: right.rowBytes,
    depthBytes: paddedWidth(context, depth),
  };
  return {
    cost: ({ batchRows }) =>
      dotsCost(context, { lines: rowsOf(form.left, batchRows), depth, width: form.right.rows }),
    emit: (fn, { line, lines, column, columns, target }) => {
      const from = line.mul(left.rowBytes).add(left.address);
      const rows = column.shr(2).mul(right.rowBytes).add(right.address);
      fn.call(dotBlock(context, { ...strides, columns }), from, rows, target, lines, target.add(BLOCK_BYTES));
    },
  };
}

/** Runs `body` on a product's terms, `part` at a time. */
function forParts(
  context: Context,
  fn: FunctionBuilder,
  form: Form,
  part: number,
  body: (term: Int, terms: Int, accumulates: boolean) => void,
): void {
  const depth = fn.let(rowCount(context, form.right));
  body(int(0), depth.min(part), false);
  if (capacityOf(context, form.right.rows) <= part) return;
  fn.for(part, depth, part, (term) => body(term, fn.let(depth.sub(term)).min(part), true));
}
