import type { Conditions, Method, Resource, Task } from './task.js';

/** Tasks that need no barrier between them. */
export interface Phase {
  readonly tasks: readonly Task[];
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
/** A method in use stays unless another is clearly cheaper, since new code starts in V8's slow tier. */
const LOYALTY = 0.9;

function costOf(tasks: readonly Task[], conditions: Conditions): number {
  return tasks.reduce((sum, task) => sum + task.cost(conditions), 0);
}

export function cheapestMethod(methods: readonly Method[], conditions: Conditions, current?: Method): Method {
  if (methods.length === 1) return methods[0];

  const costs = methods.map(
    (method) =>
      costOf(
        method.filter(({ isStandIn }) => !isStandIn),
        conditions,
      ) * (method === current ? LOYALTY : 1),
  );
  return methods[costs.indexOf(Math.min(...costs))];
}

/** The tasks that `results` depend on, each once. Which they are depends on the methods. */
export function neededTasks(methods: readonly Method[], results: readonly Resource[]): Task[] {
  const wanted = new Set(results);
  return [...new Set(methods.flat())]
    .reverse()
    .filter(({ reads, writes }) => {
      const isNeeded = writes.some((resource) => wanted.has(resource));
      if (isNeeded) for (const resource of reads) wanted.add(resource);
      return isNeeded;
    })
    .reverse();
}

/** Puts each task, given in program order, in the earliest phase that its dependencies allow. */
export function schedule(tasks: readonly Task[], conditions: Conditions): Phase[] {
  const groups: Task[][] = [];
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
    return { tasks: group, cost, shared: cost >= MIN_SHARED_COST };
  });
}
