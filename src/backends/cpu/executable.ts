import { isSparse } from '../../core/matrix.js';
import { runSync, type Steps } from '../../core/steps.js';
import { isVariable } from '../../graph/leaves.js';
import type { Clock } from '../../graph/primitives.js';
import type { Tensor, Variable } from '../../graph/tensor.js';
import { planProgram } from '../../plan/fuse.js';
import {
  type Batch,
  countEntries,
  type Executable,
  type HostWork,
  type InputMatrices,
  nameOf,
  type Program,
  tensorsOf,
} from '../backend.js';
import { referenceBackend } from '../reference.js';
import { CompiledPlan } from './compiled-plan.js';
import { bytesPerValue, storageOf } from './input/feed.js';
import { MemoryRefusal } from './memory/allocate.js';
import type { Target } from './targets/target.js';
import type { VariantSet } from './variant-set.js';

export interface CpuOptions {
  readonly target: Target;
  readonly variants: VariantSet;
  readonly threads: number;
  readonly resident?: InputMatrices;
  /** Is told why, if the program has to go on in plain JavaScript. */
  readonly onFallback?: (reason: string) => void;
}

/** Larger data stays where it is, and is copied in a batch at a time, so that it is never held twice. */
const MAX_RESIDENT_BYTES = 2 ** 28;

/** Compiles a plan for the first batch, and a new one whenever a batch does not fit. */
export class CpuExecutable implements Executable {
  readonly #program: Program;
  readonly #options: CpuOptions;
  readonly #inputNames: string[];
  readonly #variables: Variable[];
  readonly #takesSparse: boolean;
  /** Values that were written before there was a compiled plan to take them. */
  readonly #pending = new Map<Tensor, Float32Array>();
  #compiled?: CompiledPlan;
  /** Takes over for good once memory is refused, since each refusal costs the engine several collections. */
  #fallback?: Executable;

  constructor(program: Program, options: CpuOptions) {
    this.#program = program;
    this.#options = options;
    const tensors = tensorsOf(program);
    this.#inputNames = tensors.flatMap(({ node }) => (node.op === 'input' ? [node.name] : []));
    this.#variables = tensors.filter(isVariable);
    this.#takesSparse =
      !!options.variants.writeCsc || tensors.every(({ node }) => node.op !== 'matmulTransposed');
  }

  run(batch: Batch, clock: Clock, hostWork?: HostWork): void {
    if (!this.#isReadyFor(batch)) runSync(this.prepare(batch));
    (this.#fallback ?? this.#compiled)?.run(batch, clock, hostWork);
  }

  *prepare(batch: Batch): Steps<void> {
    if (this.#isReadyFor(batch)) return;
    try {
      this.#compiled = yield* this.#build(batch);
    } catch (error) {
      if (!(error instanceof MemoryRefusal)) throw error;
      this.#fallBack(error.message);
    }
  }

  async settle(): Promise<void> {}

  read(value: Tensor, target: Float32Array): void {
    if (this.#fallback) this.#fallback.read(value, target);
    else if (this.#compiled?.plan.results.has(value)) this.#compiled.transfer(value, target, 'out');
    else if (isVariable(value)) target.set(this.#pending.get(value) ?? value.node.values);
  }

  write(variable: Variable, values: Float32Array): void {
    if (this.#fallback) this.#fallback.write(variable, values);
    else if (this.#compiled?.plan.results.has(variable)) this.#compiled.transfer(variable, values, 'in');
    else this.#pending.set(variable, values.slice());
  }

  release(): void {
    this.#compiled?.release();
  }

  #isReadyFor(batch: Batch): boolean {
    return !!this.#fallback || (!!this.#compiled && this.#fits(this.#compiled, batch));
  }

  #valuesOf(variable: Variable): Float32Array {
    if (!this.#compiled?.plan.results.has(variable))
      return this.#pending.get(variable) ?? variable.node.values;
    const values = new Float32Array(variable.rows * variable.columns);
    this.read(variable, values);
    return values;
  }

  #fallBack(reason: string): void {
    const fallback = referenceBackend.compile(this.#program);
    for (const variable of this.#variables) fallback.write(variable, this.#valuesOf(variable));
    this.release();
    this.#compiled = undefined;
    this.#pending.clear();
    this.#fallback = fallback;
    this.#options.onFallback?.(reason);
  }

  #fits({ specification }: CompiledPlan, batch: Batch): boolean {
    const { capacity, entryCapacity, resident, storage } = specification;
    if (batch.rows > capacity || (resident && batch.data !== resident)) return false;
    for (const name of this.#inputNames) {
      const matrix = batch.data[name];
      if (storageOf(matrix) !== storage[name]) return false;
      if (isSparse(matrix) && countEntries(matrix, batch) > entryCapacity) return false;
    }
    return true;
  }

  *#build(batch: Batch): Steps<CompiledPlan> {
    const { outputs, updates } = this.#program;
    const { data } = batch;
    const names = this.#inputNames;
    const sparseNames = names.filter((name) => this.#takesSparse && isSparse(data[name]));
    const { dotsPreference } = this.#options.variants;
    // Dots round differently and depend on the batch size. A prediction must not, so only training uses them.
    const prefersDots = updates.size > 0 ? dotsPreference?.(this.#options.target, batch) : undefined;
    const plan = planProgram(outputs, updates, sparseNames, { prefersDots, hasInfinity: true });
    const previous = this.#compiled?.specification;
    const entries = names
      .map((name) => data[name])
      .map((matrix) => (isSparse(matrix) ? countEntries(matrix, batch) : 0));
    const residentBytes = plan.inputs
      .filter((input) => !plan.sparseInputs.has(input))
      .map((input) => data[nameOf(input)])
      .reduce((sum, matrix) => sum + matrix.rows * matrix.columns * bytesPerValue(storageOf(matrix)), 0);
    const compiled = new CompiledPlan(plan, {
      ...this.#options,
      // Room to spare, so that slowly growing batches do not each need compiling.
      capacity: previous ? Math.max(previous.capacity, 2 ** Math.ceil(Math.log2(batch.rows))) : batch.rows,
      entryCapacity: Math.max(previous?.entryCapacity ?? 0, Math.ceil(1.5 * Math.max(0, ...entries)) + 1024),
      storage: Object.fromEntries(names.map((name) => [name, storageOf(data[name])])),
      resident: data === this.#options.resident && residentBytes <= MAX_RESIDENT_BYTES ? data : undefined,
      weightsChange: updates.size > 0,
    });
    for (const variable of this.#variables.filter((each) => plan.results.has(each))) {
      yield* compiled.load(variable, this.#valuesOf(variable));
    }
    for (const variable of plan.results.keys()) this.#pending.delete(variable);
    this.release();
    return compiled;
  }
}
