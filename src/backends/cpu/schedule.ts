import { type Conditions, type KernelVariant, type ParallelTask, type Resource, ROW_GRAIN } from './task.js';

/** Tasks that need no barrier between them. */
export interface Phase {
  readonly tasks: readonly ParallelTask[];
  readonly cost: number;
  /** Whether it is worth a barrier, rather than being left to one thread. */
  readonly shared: boolean;
}

interface Placed {
  readonly level: number;
  readonly byRows: boolean;
}

/** Below this many cycles, a barrier and moving the data cost more than a second thread saves. */
const MIN_SHARED_COST = 8000;
/** A variant in use stays unless another is clearly cheaper, since a change starts with cold code and caches. */
const HYSTERESIS = 0.9;
/** Of a chunk's widest buffer. A few of them fit in any L2 cache. */
const CHUNK_BYTES = 2 ** 15;
/** Fewer rows would not pay for reading the weights again. */
const MIN_CHUNK_ROWS = 64;
const MAX_CHUNKS = 128;

function costOf(tasks: readonly ParallelTask[], conditions: Conditions): number {
  return tasks.reduce((sum, task) => sum + task.cost(conditions), 0);
}

export function cheapestVariant(
  variants: readonly KernelVariant[],
  conditions: Conditions,
  current?: KernelVariant,
): KernelVariant {
  if (variants.length === 1) return variants[0];

  const costs = variants.map(
    (variant) =>
      costOf(
        variant.filter(({ isStandIn }) => !isStandIn),
        conditions,
      ) * (variant === current ? HYSTERESIS : 1),
  );
  return variants[costs.indexOf(Math.min(...costs))];
}

/** The tasks that `results` depend on, each once. Which they are depends on the variants. */
export function neededTasks(
  variants: readonly KernelVariant[],
  results: readonly Resource[],
): ParallelTask[] {
  const wanted = new Set(results);
  return [...new Set(variants.flat())]
    .reverse()
    .filter(({ reads, writes }) => {
      const isNeeded = writes.some((resource) => wanted.has(resource));
      if (isNeeded) for (const resource of reads) wanted.add(resource);
      return isNeeded;
    })
    .reverse();
}

/** Puts each task, given in program order, in the earliest phase that its dependencies allow. */
export function schedule(tasks: readonly ParallelTask[], conditions: Conditions): Phase[] {
  const groups: ParallelTask[][] = [];
  const readers = new Map<Resource, Placed[]>();
  const writers = new Map<Resource, Placed[]>();
  for (const task of tasks) {
    let level = 0;
    const follow = (earlier: readonly Placed[] = []): void => {
      for (const other of earlier)
        level = Math.max(level, other.level + (other.byRows && task.byRows ? 0 : 1));
    };
    for (const resource of task.reads) follow(writers.get(resource));
    for (const resource of task.writes) follow(readers.get(resource));
    const placed = { level, byRows: task.byRows };
    for (const resource of task.reads) readers.set(resource, [...(readers.get(resource) ?? []), placed]);
    for (const resource of task.writes) writers.set(resource, [placed]);
    groups[level] ??= [];
    groups[level].push(task);
  }
  return groups.map((group) => {
    const cost = costOf(group, conditions);
    const divides = conditions.batchRows > ROW_GRAIN || group.some(({ byRows }) => !byRows);
    return { tasks: group, cost, shared: divides && cost >= MIN_SHARED_COST };
  });
}

/**
 * How many pieces to cut so many rows of a phase into, each of which goes through all of its tasks in turn. What one
 * task writes is then still in the cache when the next reads it.
 */
export function chunkCount({ tasks }: Phase, rows: number): number {
  const chained = tasks.filter(({ byRows }) => byRows);
  const columns = chained.flatMap(({ writes }) =>
    writes.map((written) => ('columns' in written ? written.columns : 0)),
  );
  const chunkRows = Math.max(MIN_CHUNK_ROWS, CHUNK_BYTES / (4 * Math.max(1, ...columns)));
  return chained.length > 1 ? Math.max(1, Math.min(Math.round(rows / chunkRows), MAX_CHUNKS)) : 1;
}
