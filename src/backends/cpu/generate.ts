import type { Tensor } from '../../graph/tensor.js';
import type { Plan } from '../../plan/plan.js';
import { type InputMatrices, nameOf } from '../backend.js';
import { csrWriter, type SparseWriter } from '../sparse-batch.js';
import { WORKSPACE } from './blocks.js';
import { type ByteRows, type Context, capacityOf } from './context.js';
import { roughCost } from './costs.js';
import { byteRows } from './input/byte-rows.js';
import { bytesPerValue, type DenseFeed, type SparseFeed, type Storage } from './input/feed.js';
import { ROWS_AHEAD } from './input/rows.js';
import { allocateIndex, layoutOfIndex, SPARSE_FORMAT, type SparseIndex } from './input/sparse-index.js';
import { IrModule } from './ir/module.js';
import { variantsOf } from './kernel-variants.js';
import { times } from './loops.js';
import { operandsOf } from './matmul/variant.js';
import { Arena, type Layout } from './memory/arena.js';
import { layOut } from './memory/layouts.js';
import { defineDispatch } from './phase-table.js';
import type { Target } from './targets/target.js';
import type { KernelVariant, ParallelTask, Zeros } from './task.js';
import { allocateGroup, defineBarrier, type GroupLayout } from './threads/barrier.js';
import type { VariantSet } from './variant-set.js';

/** What a module is specialised to. A batch outside of it needs a new one. */
export interface Specification {
  readonly target: Target;
  /** The most rows in a batch, and the most entries that it has in any sparse input. */
  readonly capacity: number;
  readonly entryCapacity: number;
  readonly storage: Readonly<Record<string, Storage>>;
  /** Data whose dense inputs are copied in once, rather than a batch at a time. */
  readonly resident?: InputMatrices;
  readonly variants: VariantSet;
  readonly threads: number;
  readonly weightsChange: boolean;
}

/** A module's IR, which is in `context`, and the map of its memory. */
export interface Generated {
  readonly context: Context;
  readonly variants: VariantSet;
  /** The variants of each. */
  readonly kernels: readonly (readonly KernelVariant[])[];
  readonly tasks: readonly ParallelTask[];
  /** The address of room for `phaseWords` of every phase, twice over. */
  readonly phaseTable: number;
  /** What a step must leave behind. */
  readonly results: readonly Tensor[];
  /** The zeros that some variant skips. */
  readonly skippable: readonly Zeros[];
  readonly uniforms: number;
  readonly denseFeeds: readonly DenseFeed[];
  readonly sparseFeeds: readonly SparseFeed[];
  readonly group: GroupLayout;
  /** Whether the leader copies the next batch in while the others start on this one. */
  readonly feedsAhead: boolean;
  /** A step's cycles, were every matmul dense. */
  readonly work: number;
}

/** A thread has to take about 10 microseconds of each step to be worth its barriers. */
const MIN_COST_PER_THREAD = 40_000;
/** From here a second thread sometimes gains, so it is worth a try where an autotuner can drop it. */
const MIN_COST_TO_TRY = 30_000;
/** In prediction. The fewer, the shorter the wait for the last share of a batch. */
const SHARE_ROWS = 32;

/** A step's cycles, were every matmul dense, and the threads that it is worth. */
export function sizeGroup(plan: Plan, specification: Specification): { work: number; threads: number } {
  const { target, capacity, threads, variants } = specification;
  const work = roughCost(target, plan, capacity);
  const tried = work > MIN_COST_TO_TRY && variants.threadAutotuner ? 2 : 1;
  return { work, threads: Math.min(threads, Math.max(tried, Math.floor(work / MIN_COST_PER_THREAD))) };
}

export function generate(plan: Plan, specification: Specification): Generated {
  const { target, capacity, storage, resident, variants, weightsChange } = specification;
  const arena = new Arena();
  const randoms = plan.kernels
    .flatMap(({ computed }) => [...computed])
    .filter(({ node }) => node.op === 'random');
  const scalars = [...plan.uniforms, ...randoms];
  const uniforms = arena.allocate(4 * scalars.length);
  const denseInputs = plan.inputs.filter((input) => !plan.sparseInputs.has(input));
  const { work, threads } = sizeGroup(plan, specification);
  const { layouts, overwritten } = layOut(plan, { capacity, lanes: target.lanes }, arena);
  const standIns = new Map<Tensor, ByteRows | undefined>();
  const context: Context = {
    ...target,
    capacity,
    weightsChange,
    resident,
    module: new IrModule(target.lanes),
    arena,
    batchRows: arena.allocate(4),
    order: arena.allocate(4 * (capacity + ROWS_AHEAD)),
    inputs: new Map(
      denseInputs.map((input) => [
        input,
        { pointer: arena.allocate(4), bytesPerValue: bytesPerValue(storage[nameOf(input)]) },
      ]),
    ),
    scalars: new Map(scalars.map((scalar, position) => [scalar, uniforms + 4 * position])),
    overwritten,
    layoutOf: (buffer) => layouts.get(buffer) as Layout,
    bytesOf: (buffer) => {
      if (!standIns.has(buffer)) standIns.set(buffer, byteRows(context, buffer));
      return standIns.get(buffer);
    },
  };

  // The members of an ensemble read a sparse batch alike, so it is written once for them all.
  const feeds = new Map<string, SparseFeed>();
  const indexFor = (matmul: Tensor): SparseIndex => {
    const [left, right] = matmul.operands;
    const key = `${nameOf(left)} ${matmul.node.op} ${context.layoutOf(right).rowBytes}`;
    if (!feeds.has(key)) feeds.set(key, sparseFeed(context, matmul, specification));
    return (feeds.get(key) as SparseFeed).index;
  };
  const kernels = plan.kernels.map((kernel, position) => {
    const { source } = kernel;
    const index = source && plan.sparseInputs.has(source.operands[0]) ? indexFor(source) : undefined;
    return variantsOf(context, variants, kernel, `kernel ${position}`, index);
  });
  const sparseFeeds = [...feeds.values()];
  const tasks = [...new Set(kernels.flat(2))];
  const phaseTable = arena.allocate(4 * (7 * tasks.length + 1));

  // With no weights to keep in a thread's cache, shares can be small, and go to whoever is free.
  const feedsAhead = threads > 1 && !resident && !weightsChange;
  const shares = feedsAhead ? Math.max(threads, Math.floor(capacity / SHARE_ROWS)) : threads;
  const group = allocateGroup(
    arena,
    threads,
    shares,
    WORKSPACE + Math.max(...tasks.map(({ workspaceBytes = 0 }) => workspaceBytes)),
  );
  const runShare = defineDispatch(context, tasks);
  context.module.export('alone', (fn, phase) => fn.call(runShare, phase, 0, 1, group.scratch));
  const isFed = !resident || sparseFeeds.length > 0;
  if (threads > 1) defineBarrier(context, group, runShare, isFed);

  const denseFeeds = [...context.inputs].map(([input, source]) => {
    const name = nameOf(input);
    const rowBytes = input.columns * source.bytesPerValue;
    const buffers = resident
      ? [arena.allocate(resident[name].rows * rowBytes)]
      : times(feedsAhead ? 2 : 1, () => arena.allocate(capacity * rowBytes));
    return { ...source, name, buffers };
  });
  const skippable = tasks.flatMap(({ skips }) => skips ?? []);
  return {
    work,
    skippable,
    context,
    variants,
    kernels,
    tasks,
    phaseTable,
    results: [...plan.results.values()],
    uniforms,
    denseFeeds,
    sparseFeeds,
    group,
    feedsAhead,
  };
}

const writeCsr = csrWriter(SPARSE_FORMAT);

function sparseFeed(
  context: Context,
  matmul: Tensor,
  { entryCapacity, variants }: Specification,
): SparseFeed {
  const [left, right] = matmul.operands;
  const m = capacityOf(context, matmul.rows);
  const index = allocateIndex(context.arena, m, entryCapacity, context.layoutOf(right).rowBytes);
  const write = operandsOf(matmul).transposed ? (variants.writeCsc as SparseWriter) : writeCsr;
  return { name: nameOf(left), columns: left.columns, index, layout: layoutOfIndex(index), write };
}
