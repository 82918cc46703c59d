import { host } from '#host';
import type { Tensor } from '../../graph/tensor.js';
import type { Plan } from '../../plan/plan.js';
import { type InputMatrices, nameOf } from '../backend.js';
import { csrWriter, type SparseWriter } from '../sparse-batch.js';
import { Arena, type Layout, PANEL } from './arena.js';
import type { Callable, FunctionBuilder } from './assembler/function.js';
import { at, load } from './assembler/memory.js';
import { ModuleBuilder } from './assembler/module.js';
import type { Int } from './assembler/values.js';
import { ROOM } from './blocks.js';
import { byteRows } from './byte-rows.js';
import { roughCost } from './costs.js';
import type { Features } from './features.js';
import { bytesPerValue, type DenseFeed, type SparseFeed, type Storage } from './feed.js';
import { type ByteRows, type Context, capacityOf, times } from './kernels/context.js';
import { allocateLists, LISTS_FORMAT, layoutOfLists } from './kernels/lists.js';
import { allocateTeam, defineTeam, type TeamLayout } from './kernels/team.js';
import { layOut } from './layouts.js';
import { methodsOf } from './methods.js';
import { formOf } from './multipliers/multiplier.js';
import type { Repertoire } from './repertoire.js';
import type { Method, Task, Zeros } from './task.js';

/** What a module is specialised to. A batch outside of it needs a new one. */
export interface Specification extends Features {
  /** The most rows in a batch, and the most entries that it has in any sparse input. */
  readonly capacity: number;
  readonly entryCapacity: number;
  readonly storage: Readonly<Record<string, Storage>>;
  /** Data whose dense inputs are copied in once, rather than a batch at a time. */
  readonly resident?: InputMatrices;
  readonly repertoire: Repertoire;
  readonly threads: number;
  readonly weightsChange: boolean;
}

/** A module, and the map of its memory. */
export interface Generated {
  readonly bytes: Uint8Array<ArrayBuffer>;
  readonly memory: WebAssembly.MemoryDescriptor;
  readonly context: Context;
  readonly repertoire: Repertoire;
  /** For each kernel. */
  readonly methods: readonly (readonly Method[])[];
  /** A phase is the address of positions in this list, ended by -1. */
  readonly tasks: readonly Task[];
  readonly phaseTable: number;
  /** What a step must leave behind. */
  readonly results: readonly Tensor[];
  /** The zeros that some method skips. */
  readonly skippable: readonly Zeros[];
  readonly uniforms: number;
  readonly denseFeeds: readonly DenseFeed[];
  readonly sparseFeeds: readonly SparseFeed[];
  readonly team: TeamLayout;
  /** Whether the leader copies the next batch in while the others start on this one. */
  readonly feedsAhead: boolean;
  /** A step's cycles, were every product dense. */
  readonly work: number;
}

/** A thread has to take about 10 microseconds of each step to be worth its barriers. */
const MIN_COST_PER_THREAD = 40_000;

/** A step's cycles, were every product dense, and the threads that it is worth. */
export function sizeTeam(plan: Plan, specification: Specification): { work: number; members: number } {
  const work = roughCost(specification, plan, specification.capacity);
  return {
    work,
    members: Math.max(1, Math.min(specification.threads, Math.floor(work / MIN_COST_PER_THREAD))),
  };
}

export function generate(plan: Plan, specification: Specification): Generated {
  const { capacity, storage, resident, repertoire } = specification;
  const arena = new Arena();
  const randoms = plan.kernels
    .flatMap(({ computed }) => [...computed])
    .filter(({ node }) => node.op === 'random');
  const scalars = [...plan.uniforms, ...randoms];
  const allocateState = (bytes: number): number => arena.stateful(() => arena.allocate(bytes));
  const uniforms = allocateState(4 * scalars.length);
  const denseInputs = plan.inputs.filter((input) => !plan.sparseInputs.has(input));
  const { work, members } = sizeTeam(plan, specification);
  const layouts = layOut(plan, specification, arena);
  const standIns = new Map<Tensor, ByteRows | undefined>();
  const context: Context = {
    ...specification,
    module: new ModuleBuilder(),
    arena,
    batchRows: allocateState(4),
    order: allocateState(4 * capacity),
    inputs: new Map(
      denseInputs.map((input) => [
        input,
        { pointer: allocateState(4), bytesPerValue: bytesPerValue(storage[nameOf(input)]) },
      ]),
    ),
    scalars: new Map(scalars.map((scalar, position) => [scalar, uniforms + 4 * position])),
    layoutOf: (buffer) => layouts.get(buffer) as Layout,
    bytesOf: (buffer) => {
      if (!standIns.has(buffer)) standIns.set(buffer, byteRows(context, buffer));
      return standIns.get(buffer);
    },
  };

  const sparseFeeds: SparseFeed[] = [];
  const methods = plan.kernels.map((kernel, position) => {
    const { source } = kernel;
    const isSparse = source && plan.sparseInputs.has(source.operands[0]);
    if (isSparse) sparseFeeds.push(sparseFeed(context, source, specification));
    return methodsOf(
      context,
      repertoire,
      kernel,
      `kernel ${position}`,
      isSparse ? sparseFeeds.at(-1)?.lists : undefined,
    );
  });
  const tasks = [...new Set(methods.flat(2))];
  const phaseTable = arena.allocate(8 * tasks.length);

  // With no weights to keep in a thread's cache, shares can be small, and go to whoever is free.
  const feedsAhead = members > 1 && !resident && !specification.weightsChange;
  const shares = feedsAhead ? Math.max(members, Math.floor(capacity / PANEL)) : members;
  const team = allocateTeam(
    context,
    { members, shares },
    ROOM + Math.max(...tasks.map(({ roomBytes = 0 }) => roomBytes)),
  );
  const runShare = defineDispatch(context.module, tasks);
  context.module.export('alone', (fn, phase) => fn.call(runShare, phase, 0, 1, team.scratch));
  const isFed = !resident || sparseFeeds.length > 0;
  if (members > 1) defineTeam(context, team, runShare, { canBlock: host.canBlock, isFed });

  const denseFeeds = [...context.inputs].map(([input, source]) => {
    const name = nameOf(input);
    const rowBytes = input.columns * source.bytesPerValue;
    const rooms = resident
      ? [arena.allocate(resident[name].rows * rowBytes)]
      : times(feedsAhead ? 2 : 1, () => allocateState(capacity * rowBytes));
    return { ...source, name, rooms };
  });
  const memory = { initial: arena.pages, maximum: arena.pages, shared: members > 1 };
  const bytes = context.module.encode(memory);
  const skippable = tasks.flatMap(({ skips }) => skips ?? []);
  return {
    work,
    skippable,
    bytes,
    memory,
    context,
    repertoire,
    methods,
    tasks,
    phaseTable,
    results: [...plan.results.values()],
    uniforms,
    denseFeeds,
    sparseFeeds,
    team,
    feedsAhead,
  };
}

const listRows = csrWriter(LISTS_FORMAT);

function sparseFeed(
  context: Context,
  product: Tensor,
  { entryCapacity, repertoire }: Specification,
): SparseFeed {
  const [left, right] = product.operands;
  const lines = capacityOf(context, product.rows);
  const lists = context.arena.stateful(() =>
    allocateLists(context, lines, entryCapacity, context.layoutOf(right).rowBytes),
  );
  const list = formOf(product).transposed ? (repertoire.listColumns as SparseWriter) : listRows;
  return { name: nameOf(left), lists, layout: layoutOfLists(lists), list };
}

/** `(phase, share, shares, scratch)`: runs one share of each of a phase's tasks. */
function defineDispatch(module: ModuleBuilder, tasks: readonly Task[]): Callable {
  return module.define('dispatch', (fn, phase, share, shares, scratch) => {
    const next = load.int(at(phase));
    fn.while(next.differs(-1), () => {
      search(fn, fn.let(next), 0, tasks.length, (position) =>
        fn.call(tasks[position].run, share, shares, scratch),
      );
      phase.set(phase.add(4));
    });
  });
}

function search(
  fn: FunctionBuilder,
  key: Int,
  from: number,
  to: number,
  body: (value: number) => void,
): void {
  const middle = (from + to) >> 1;
  if (middle === from) body(from);
  else {
    fn.if(
      key.below(middle),
      () => search(fn, key, from, middle, body),
      () => search(fn, key, middle, to, body),
    );
  }
}
