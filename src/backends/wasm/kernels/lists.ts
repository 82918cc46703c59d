import { FLOAT, type Layout, PANEL, roundUp } from '../arena.js';
import type { Callable } from '../assembler/function.js';
import { at, load } from '../assembler/memory.js';
import { f32x4, i32x4, v128 } from '../assembler/values.js';
import { type Context, times } from './context.js';
import { transposeBlock } from './transpose.js';

/** Terms are listed in segments this long, so that the rows of a panel that they name stay in L1. */
export const SEGMENT = 128;
export const BOUNDS_BYTES = 8;

/**
 * The non-zero terms of each line of a product's left side. An entry is the byte offset of a row of the
 * right side; its factor lies `valueDistance` further on.
 */
export interface Lists {
  /** For each segment and line, the address of its first entry and of the one after its last. */
  readonly bounds: number;
  readonly entries: number;
  readonly valueDistance: number;
  /** Lines that there is room for. */
  readonly lines: number;
  readonly rightRowBytes: number;
}

export function allocateLists(
  context: Context,
  size: { lines: number; segments: number; entries: number },
  rightRowBytes: number,
): Lists {
  const bounds = context.arena.allocate(size.segments * size.lines * BOUNDS_BYTES);
  const [entries, values] = times(2, () => context.arena.allocate(size.entries * FLOAT));
  return { bounds, entries, valueDistance: values - entries, lines: size.lines, rightRowBytes };
}

/** Room to list every term of a dense operand. */
export function allocateFullLists(
  context: Context,
  lines: number,
  depth: number,
  rightRowBytes: number,
): Lists {
  const size = { lines: roundUp(lines, 4), segments: Math.ceil(depth / SEGMENT) };
  return allocateLists(context, { ...size, entries: size.lines * roundUp(depth, 4) }, rightRowBytes);
}

/** The scratch bytes that listing columns needs. */
export const LISTING_SCRATCH = 16 * (SEGMENT + 16) * FLOAT;

/**
 * `(firstLine, endLine, depth, scratch)`: lists the rows of `source`, or its columns if `transposed`.
 * Each range of lines packs its entries tightly into its own part of the room, so threads never meet.
 */
export function listBuilder(context: Context, source: Layout, transposed: boolean, lists: Lists): Callable {
  const scratchRowBytes = LISTING_SCRATCH / 16;
  const group = transposed ? 16 : PANEL;
  return context.module.define(`list ${lists.bounds}`, (fn, firstLine, endLine, depth, scratch) => {
    const compress = compressor(context, transposed ? scratchRowBytes : source.rowBytes, lists);
    const paddedDepth = fn.let(depth.add(3).and(-4));
    fn.for(firstLine, endLine, group, (line) => {
      const lines = fn.let(fn.let(endLine.sub(line)).min(group));
      fn.for(0, depth, SEGMENT, (term) => {
        const terms = fn.let(fn.let(depth.sub(term)).min(SEGMENT));
        const bounds = term.div(SEGMENT).mul(lists.lines).add(line).mul(BOUNDS_BYTES).add(lists.bounds);
        const entries = line.mul(paddedDepth).add(lines.mul(term)).mul(FLOAT).add(lists.entries);
        if (transposed) {
          const corner = term.mul(source.rowBytes).add(line.mul(FLOAT)).add(source.address);
          fn.call(transposeBlock(context, source.rowBytes, scratchRowBytes), corner, scratch, terms, lines);
          // Below a short batch lie the rows of an earlier one.
          const tail = fn.let(scratch.add(terms.mul(FLOAT)));
          fn.if(terms.and(3), () =>
            times(group, (row) => fn.store(at(tail, row * scratchRowBytes), v128.zero)),
          );
        }
        const start = transposed
          ? scratch
          : line.mul(source.rowBytes).add(term.mul(FLOAT)).add(source.address);
        fn.call(compress, start, lines, terms, term.mul(lists.rightRowBytes), bounds, entries);
      });
    });
  });
}

/** Moves non-zero lanes to the front by table, four at a time, with no branch on the data. */
function compressor(context: Context, sourceRowBytes: number, lists: Lists): Callable {
  const { rightRowBytes, valueDistance } = lists;
  const keptLanes = (mask: number): number[] =>
    [0, 1, 2, 3].sort((a, b) => ((mask >> b) & 1) - ((mask >> a) & 1));
  const table = (name: string, word: (lane: number) => number): number =>
    context.arena.constant(name, () => Int32Array.from(times(16, keptLanes).flat(), word));
  const swizzles = table('kept lanes', (lane) => 0x03020100 + lane * 0x04040404);
  const offsets = table(`kept offsets ${rightRowBytes}`, (lane) => lane * rightRowBytes);
  const swizzle = context.relaxed ? v128.relaxedSwizzle : v128.swizzle;

  const name = `compress ${sourceRowBytes} ${rightRowBytes} ${valueDistance}`;
  return context.module.define(name, (fn, source, lines, terms, firstOffset, bounds, entry) => {
    const stride = fn.let(load.splat(at(0, context.arena.word(4 * rightRowBytes))));
    const zero = fn.let(load.splat(at(0, context.arena.word(0))));
    fn.for(0, lines, 1, () => {
      fn.store(at(bounds), entry);
      const offset = fn.let(i32x4.splat(firstOffset));
      const from = fn.let(source);
      const end = fn.let(source.add(terms.mul(FLOAT)));
      fn.doWhile(() => {
        const values = fn.let(load.vector(at(from)));
        const kept = fn.let(i32x4.bitmask(f32x4.ne(values, zero)));
        const tableRow = fn.let(kept.mul(16));
        fn.store(at(entry, valueDistance), swizzle(values, load.vector(at(tableRow, swizzles))));
        fn.store(at(entry), i32x4.add(offset, load.vector(at(tableRow, offsets))));
        entry.set(entry.add(kept.countOnes().mul(FLOAT)));
        offset.set(i32x4.add(offset, stride));
        from.set(from.add(16));
      }, from.below(end));
      fn.store(at(bounds, 4), entry);
      bounds.set(bounds.add(BOUNDS_BYTES));
      source.set(source.add(sourceRowBytes));
    });
  });
}
