import type { SparseMatrix } from '../../core/matrix.js';
import { rowsOf, streamKey } from '../../graph/interpreter.js';
import type { Clock } from '../../graph/primitives.js';
import type { Tensor } from '../../graph/tensor.js';
import type { Plan } from '../../plan/plan.js';
import { uniformEvaluator } from '../../plan/uniforms.js';
import { type Batch, sourceRow } from '../backend.js';
import { sampleDensity, transfer } from './buffers.js';
import { countEntries, feedDense, feedSparse, type Heap } from './feed.js';
import { type Generated, generate, nameOf, type Specification } from './generate.js';
import { cheapestMethod, schedule } from './schedule.js';
import type { Method } from './task.js';
import { Team } from './team.js';

interface PostedPhase {
  readonly address: number;
  readonly cost: number;
  readonly shared: boolean;
}

/** Methods are reconsidered after this many cycles of work, about 10 ms, and more often at the start. */
const WORK_BETWEEN_REVIEWS = 4e7;

/** One generated module with its memory and threads. */
export class Machine {
  readonly specification: Specification;
  readonly plan: Plan;
  readonly heap: Heap;
  readonly generated: Generated;
  /** Estimated cycles spent so far. */
  work = 0;
  readonly #alone: (phase: number) => void;
  readonly #team?: Team;
  readonly #uniforms: Float32Array;
  readonly #evaluateUniforms: ReturnType<typeof uniformEvaluator>;
  readonly #randomKeys: { readonly stream: number; readonly word: number }[] = [];
  readonly #densities = new Map<Tensor, number>();
  #methods: readonly Method[];
  #phases: readonly PostedPhase[] = [];
  #reviewAt = 0;
  #batchRows = 0;
  #last?: Batch;

  constructor(plan: Plan, specification: Specification) {
    this.plan = plan;
    this.specification = specification;
    const generated = generate(plan, specification);
    this.generated = generated;
    const memory = new WebAssembly.Memory(generated.memory);
    const module = new WebAssembly.Module(generated.bytes);
    const { exports } = new WebAssembly.Instance(module, { env: { memory } });
    const { alone, lead } = exports as Record<string, (...parameters: number[]) => void>;
    const { buffer } = memory;
    this.heap = {
      bytes: new Uint8Array(buffer),
      words: new Uint32Array(buffer),
      floats: new Float32Array(buffer),
    };
    this.#alone = alone;
    if (lead) this.#team = new Team(generated.team, { module, memory }, lead);
    this.#uniforms = this.heap.floats.subarray(generated.uniforms / 4);
    this.#evaluateUniforms = uniformEvaluator([...plan.uniforms]);
    for (const [{ node }, address] of generated.context.scalars) {
      if (node.op === 'random') this.#randomKeys.push({ stream: node.stream, word: address / 4 });
    }
    this.#methods = generated.methods.map(([first]) => first);
    this.#fillMemory();
    this.#post(specification.capacity);
  }

  run(batch: Batch, clock: Clock): void {
    this.#feed(batch);
    this.#evaluateUniforms(batch.rows, clock, this.#uniforms);
    for (const { stream, word } of this.#randomKeys) this.heap.words[word] = streamKey(clock, stream);
    for (const { address, cost, shared } of this.#phases) {
      if (shared && this.#team) this.#team.run(address, cost);
      else this.#alone(address);
      this.work += cost;
    }
    if (this.work >= this.#reviewAt) this.#review(batch);
  }

  /** Copies a variable or an output in or out. */
  transfer(value: Tensor, plain: Float32Array, direction: 'in' | 'out'): void {
    const layout = this.generated.context.layoutOf(this.plan.results.get(value) ?? value);
    const shape = { rows: rowsOf(value, this.#batchRows), columns: value.columns };
    transfer(this.heap.floats, layout, shape, plain, direction);
  }

  release(): void {
    this.#team?.dismiss();
  }

  #fillMemory(): void {
    const { context, denseFeeds } = this.generated;
    const { resident: data, capacity } = this.specification;
    context.arena.writeConstants(this.heap.words);
    for (let row = 0; row < capacity; row++) this.heap.words[context.order / 4 + row] = row;
    for (const buffer of this.plan.buffers) {
      if (buffer.node.op === 'constant') this.transfer(buffer, Float32Array.from(buffer.node.values), 'in');
    }
    for (const feed of denseFeeds) {
      this.heap.words[feed.pointer / 4] = feed.address;
      if (data) feedDense(this.heap, feed, { data, start: 0, rows: data[feed.name].rows });
    }
  }

  #feed(batch: Batch): void {
    const { context, denseFeeds, sparseFeeds } = this.generated;
    const { resident } = this.specification;
    const { words } = this.heap;
    // A full-batch method gives the same batch again and again.
    if (resident && batch === this.#last) return;
    if (resident) this.#last = batch;
    this.#batchRows = batch.rows;
    words[context.batchRows / 4] = batch.rows;
    if (resident)
      for (let at = 0; at < batch.rows; at++) words[context.order / 4 + at] = sourceRow(batch, at);
    else for (const feed of denseFeeds) feedDense(this.heap, feed, batch);
    for (const feed of sparseFeeds) feedSparse(this.heap, feed, batch);
  }

  /** Measures how many zeros the last step's operands held, and picks each kernel's cheapest method. */
  #review(batch: Batch): void {
    const batchRows = batch.rows;
    this.#reviewAt = this.work + Math.min(this.work, WORK_BETWEEN_REVIEWS);
    const measured = new Set<Tensor>();
    const densityOf = (operand: Tensor): number => {
      if (!measured.has(operand)) {
        const now = this.#measure(operand, batch);
        this.#densities.set(operand, (now + (this.#densities.get(operand) ?? now)) / 2);
        measured.add(operand);
      }
      return this.#densities.get(operand) as number;
    };
    this.#methods = this.generated.methods.map((methods, kernel) =>
      cheapestMethod(methods, { batchRows, densityOf }, this.#methods[kernel]),
    );
    this.#post(batchRows);
  }

  #measure(operand: Tensor, batch: Batch): number {
    const shape = { rows: rowsOf(operand, batch.rows), columns: operand.columns };
    if (!this.plan.sparseInputs.has(operand)) {
      return sampleDensity(this.heap.floats, this.generated.context.layoutOf(operand), shape);
    }
    return countEntries(batch.data[nameOf(operand)] as SparseMatrix, batch) / (shape.rows * shape.columns);
  }

  /** Schedules the chosen methods, and writes the phases where the module reads them. */
  #post(batchRows: number): void {
    const { tasks, phaseTable } = this.generated;
    const densityOf = (operand: Tensor): number => this.#densities.get(operand) ?? 0;
    let next = phaseTable;
    this.#phases = schedule(this.#methods.flat(), { batchRows, densityOf }).map((phase) => {
      const address = next;
      this.heap.words.set([...phase.tasks.map((task) => tasks.indexOf(task)), -1], address / 4);
      next += 4 * (phase.tasks.length + 1);
      return { address, cost: phase.cost, shared: phase.shared };
    });
  }
}
