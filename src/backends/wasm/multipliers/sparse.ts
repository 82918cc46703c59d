import { CACHE_LINE, columnOffset, FLOAT, PANEL, roundUp } from '../arena.js';
import { type Address, at, load } from '../assembler/memory.js';
import type { Int, Vec } from '../assembler/values.js';
import { denseCost, maskingCost, sparseCost } from '../costs.js';
import { type Context, capacityOf } from '../kernels/context.js';
import { BOUNDS_BYTES, type Lists } from '../kernels/lists.js';
import { forMasked, MASK_BYTES, MASK_TERMS, masker } from '../kernels/masks.js';
import { touchLines } from '../kernels/prefetch.js';
import { sparseBlock, type Terms } from '../kernels/sparse.js';
import { transposeBlock } from '../kernels/transpose.js';
import { denseMultiplier } from './dense.js';
import { type Form, forParts, type Multiplier, sizeOf } from './multiplier.js';

/** A sparse product goes in parts this long, so that the rows of a panel that it picks from stay in L1. */
const SEGMENT = 128;

/** Skips the zeros of the left side, which it masks first. */
export function sparseMultiplier(context: Context, form: Form): Multiplier {
  const { transposed } = form;
  const bytes = context.bytesOf(form.left);
  const [left, right] = [bytes ?? context.layoutOf(form.left), context.layoutOf(form.right)];
  const termBytes = bytes ? 1 : FLOAT;
  const maxDepth = roundUp(capacityOf(context, form.right.rows), MASK_TERMS);
  const masksBytes = maxDepth * MASK_BYTES;
  // Columns are turned into rows first, since values that lie far apart would crowd the cache.
  const lineBytes = transposed ? maxDepth * termBytes + CACHE_LINE : left.rowBytes;
  const valuesOf = (line: Int, room: Int): Int =>
    transposed ? room.add(masksBytes) : line.mul(lineBytes).add(left.address);
  const factorAt = (cell: Address): Vec =>
    load.splat(bytes ? at(load.byte(cell).mul(FLOAT), bytes.values) : cell);
  const terms: Terms = {
    name: `${lineBytes} ${right.rowBytes} ${bytes?.values}`,
    each: (fn, { index, left: corner, right: strip, depth, line }, use) => {
      const walks = [
        { start: strip, step: right.rowBytes },
        { start: line.mul(lineBytes).add(corner), step: termBytes },
      ];
      forMasked(fn, line.mul(MASK_BYTES).add(index), depth, walks, ([row, cell]) =>
        use(row, factorAt(at(cell))),
      );
    },
  };
  // A few sums would wait on each other for longer than the zeros take, so a narrow last panel stays dense.
  const dense = denseMultiplier(context, form);
  const rest = form.right.columns % PANEL;
  const denseWidth = !bytes && rest <= 2 * context.lanes ? rest : 0;
  const skips = { operand: form.left, run: 1 };
  return {
    form,
    skips,
    bytes,
    roomBytes: masksBytes + (transposed ? Math.min(PANEL, roundUp(form.left.columns, 16)) * lineBytes : 0),
    cost: ({ batchRows, densityOf }) => {
      const size = sizeOf(form, batchRows);
      const masks = Math.ceil(size.depth / MASK_TERMS);
      return (
        maskingCost(size, termBytes, transposed) +
        sparseCost(context, { ...size, width: size.width - denseWidth }, densityOf(skips), masks) +
        denseCost(context, { ...size, width: denseWidth })
      );
    },
    prepare: (fn, { line, lines, room, first, depth }) => {
      const values = valuesOf(line, room);
      if (transposed) {
        const transpose = transposeBlock(context, left.rowBytes, lineBytes, termBytes);
        fn.call(
          transpose,
          line.mul(termBytes).add(first.mul(left.rowBytes)).add(left.address),
          values,
          depth,
          lines,
        );
      } else {
        // Bare loads fetch rows from another core's cache several times as fast as the masker's own would.
        touchLines(fn, values, lines.mul(lineBytes).add(values));
      }
      fn.call(masker(context, lineBytes, termBytes, !bytes), values, lines, depth, room);
    },
    emit: (fn, piece) => {
      const { line, lines, column, columns, target, room } = piece;
      if (columns === denseWidth) return dense.emit(fn, piece);
      forParts(context, fn, form, piece.depth, SEGMENT, (term, depth, accumulates) =>
        fn.call(
          sparseBlock(context, terms, Math.ceil(columns / context.lanes), accumulates),
          term.mul(MASK_BYTES).add(room),
          term.mul(termBytes).add(valuesOf(line, room)),
          columnOffset(right, column).add(term.add(piece.first).mul(right.rowBytes)).add(right.address),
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
    form,
    skips,
    cost: ({ batchRows, densityOf }) => sparseCost(context, sizeOf(form, batchRows), densityOf(skips), 1),
    emit: (fn, { line, lines, column, columns, target }) => {
      const block = sparseBlock(context, terms, Math.ceil(columns / context.lanes), false);
      const panel = columnOffset(right, column).add(right.address);
      fn.call(block, line.mul(BOUNDS_BYTES).add(bounds), 0, panel, target, lines, 0);
    },
  };
}
