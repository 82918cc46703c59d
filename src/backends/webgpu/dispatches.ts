import { rowsOf } from '../../graph/interpreter.js';
import type { Tensor } from '../../graph/tensor.js';
import { type Kernel, loadsOf, type Plan, readsOf, writesOf } from '../../plan/plan.js';
import { hasRole, isMatmul } from '../../plan/roles.js';

/** What a range of workgroups does: one matmul, one scatter, or kernels that stay within their rows, one after another. */
export interface Job {
  readonly kind: 'matmul' | 'scatter' | 'rows';
  readonly kernels: Kernel[];
}

export interface DispatchOrder {
  /** The jobs of one dispatch do not depend on each other. */
  readonly dispatches: readonly Job[][];
  /** Transposes that are never made, because matmuls read the original with its indices swapped. */
  readonly transposedViews: ReadonlySet<Tensor>;
}

/** A kernel's traffic. `across` are the reads that leave the row being computed. */
interface Footprint {
  readonly kernel: Kernel;
  readonly kind: Job['kind'];
  readonly reads: readonly Tensor[];
  readonly across: readonly Tensor[];
  readonly writes: readonly Tensor[];
}

/** A matmul with a matrix this small costs less than a dispatch of its own. */
const SMALL_DEPTH = 128;
const SMALL_VALUES = 4096;

/** Puts each kernel into the earliest dispatch that it can run in, since small steps pay mostly for dispatches. */
export function orderDispatches(plan: Plan, capacity: number): DispatchOrder {
  const transposedViews = needlessTransposes(plan.kernels);
  const dispatches: Job[][] = [];
  const placed: (Footprint & { readonly level: number })[] = [];
  for (const kernel of plan.kernels) {
    if (kernel.source && transposedViews.has(kernel.source)) continue;
    const footprint = footprintOf(kernel, kindOf(kernel, plan, capacity), transposedViews);
    const level = placed.reduce(
      (earliest, other) =>
        clash(other, footprint, 'reads')
          ? Math.max(earliest, other.level + (canFollowInJob(other, footprint) ? 0 : 1))
          : earliest,
      0,
    );
    placed.push({ ...footprint, level });
    dispatches[level] ??= [];
    const { kind } = footprint;
    const job = dispatches[level].find(
      (other) => kind === 'rows' && other.kind === kind && other.kernels[0].shape.rows === kernel.shape.rows,
    );
    if (job) job.kernels.push(kernel);
    else dispatches[level].push({ kind, kernels: [kernel] });
  }
  return { dispatches, transposedViews };
}

function kindOf({ source }: Kernel, { sparseInputs }: Plan, capacity: number): Job['kind'] {
  if (source && hasRole(source.node.op, 'scatter')) return 'scatter';
  if (!source || !isMatmul(source) || sparseInputs.has(source.operands[0])) return 'rows';
  const depth = rowsOf(source.operands[1], capacity);
  const isSmall = depth <= SMALL_DEPTH && depth * source.columns <= SMALL_VALUES;
  return source.node.op === 'matmul' && isSmall ? 'rows' : 'matmul';
}

function footprintOf(kernel: Kernel, kind: Job['kind'], transposedViews: ReadonlySet<Tensor>): Footprint {
  const stored = (value: Tensor): Tensor => (transposedViews.has(value) ? value.operands[0] : value);
  const { source, computed } = kernel;
  const tables = [...computed].filter(({ node }) => node.op === 'gather').map(({ operands }) => operands[0]);
  const across = [...tables, ...(source?.operands.slice(source.node.op === 'matmul' ? 1 : 0) ?? [])].map(
    stored,
  );
  return { kernel, kind, reads: [...readsOf(kernel)].map(stored), across, writes: writesOf(kernel) };
}

/** Whether one writes what the other reads in the given way. Nothing is written twice. */
function clash(a: Footprint, b: Footprint, way: 'reads' | 'across'): boolean {
  return a.writes.some((value) => b[way].includes(value)) || b.writes.some((value) => a[way].includes(value));
}

/** A workgroup owns its rows throughout a job, so it need wait for no other. */
function canFollowInJob(a: Footprint, b: Footprint): boolean {
  const sameRows = a.kernel.shape.rows === b.kernel.shape.rows;
  return a.kind === 'rows' && b.kind === 'rows' && sameRows && !clash(a, b, 'across');
}

/** Those that serve only as the right side of matmuls, all of which run before the original changes. */
function needlessTransposes(kernels: readonly Kernel[]): Set<Tensor> {
  const needless = new Set<Tensor>();
  for (const [at, { source }] of kernels.entries()) {
    if (source?.node.op !== 'transpose') continue;
    let hasChanged = false;
    const allCanDoWithout = kernels.slice(at + 1).every((kernel) => {
      hasChanged ||= writesOf(kernel).includes(source.operands[0]);
      if (!readsOf(kernel).has(source)) return true;
      return !hasChanged && !loadsOf(kernel).has(source) && kernel.source?.operands[0] !== source;
    });
    if (allCanDoWithout) needless.add(source);
  }
  return needless;
}
