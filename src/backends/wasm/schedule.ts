import type { Conditions, Method, Task } from './task.js';

/** Tasks that need no barrier between them. */
export interface Phase {
  readonly tasks: readonly Task[];
  readonly cost: number;
  /** Whether it is worth a barrier, rather than being left to one thread. */
  readonly shared: boolean;
}

/** Below this many cycles, a barrier and moving the data cost more than a second thread saves. */
const MIN_SHARED_COST = 8000;
/** A method in use stays unless another is clearly cheaper, since new code starts in V8's slow tier. */
const LOYALTY = 0.9;

export function costOf(tasks: readonly Task[], conditions: Conditions): number {
  return tasks.reduce((sum, task) => sum + task.cost(conditions), 0);
}

export function cheapestMethod(methods: readonly Method[], conditions: Conditions, current?: Method): Method {
  const costs = methods.map((method) => costOf(method, conditions) * (method === current ? LOYALTY : 1));
  return methods[costs.indexOf(Math.min(...costs))];
}

/** Puts each task, given in program order, in the earliest phase that its dependencies allow. */
export function schedule(tasks: readonly Task[], conditions: Conditions): Phase[] {
  const levels: number[] = [];
  const groups: Task[][] = [];
  for (const task of tasks) {
    const after = levels.map((level, at) => {
      const earlier = tasks[at];
      if (!feeds(earlier, task) && !feeds(task, earlier)) return 0;
      return earlier.byRows && task.byRows ? level : level + 1;
    });
    const level = Math.max(0, ...after);
    levels.push(level);
    groups[level] = [...(groups[level] ?? []), task];
  }
  return groups.map((group) => {
    const cost = costOf(group, conditions);
    return {
      tasks: group,
      cost,
      shared: cost >= MIN_SHARED_COST,
    };
  });
}

function feeds(writer: Task, reader: Task): boolean {
  return writer.writes.some((resource) => reader.reads.has(resource));
}
