import type { SparseMatrix } from '../../core/matrix.js';
import type { Steps } from '../../core/steps.js';
import { rowsOf, streamKey } from '../../graph/interpreter.js';
import type { Clock } from '../../graph/primitives.js';
import type { Tensor } from '../../graph/tensor.js';
import type { Plan } from '../../plan/plan.js';
import { uniformEvaluator } from '../../plan/uniforms.js';
import { type Batch, countEntries, type HostWork, nameOf, sourceRow } from '../backend.js';
import { Dispatcher } from './dispatcher.js';
import { type Generated, generate, type Specification, sizeGroup } from './generate.js';
import { checkEntries, checkedIndex } from './input/check.js';
import { feedDense, type Heap } from './input/feed.js';
import { allocateMemory } from './memory/allocate.js';
import { columnOffset } from './memory/arena.js';
import { sampleDensity, transfer } from './memory/transfer.js';
import type { Zeros } from './task.js';
import { startThreads } from './threads/pool.js';
import { WORK_BEFORE_STARTING } from './threads/worker-group.js';

const VALUES_A_STEP = 2 ** 20;
const TYPICAL_EPOCHS = 10;

/** One generated module and its memory: takes batches in, and gives results out. */
export class CompiledPlan {
  readonly specification: Specification;
  readonly plan: Plan;
  readonly heap: Heap;
  readonly generated: Generated;
  readonly #dispatcher: Dispatcher;
  readonly #uniforms: Float32Array;
  readonly #evaluateUniforms: ReturnType<typeof uniformEvaluator>;
  readonly #randomKeys: { readonly stream: number; readonly word: number }[] = [];
  /** How many rows of the resident data are in the arena. */
  #residentRows = Number.POSITIVE_INFINITY;
  #batchRows = 0;
  /** The batch that was last copied in, and which of the inputs' buffers it is in. */
  #fed?: Batch;
  #turn = 0;

  constructor(plan: Plan, specification: Specification) {
    this.plan = plan;
    this.specification = specification;
    const { target, resident, capacity } = specification;
    const { work, threads } = sizeGroup(plan, specification);
    // Threads for a long job start up while its kernels are generated and its data is copied in.
    const steps = resident ? (TYPICAL_EPOCHS * Object.values(resident)[0].rows) / capacity : 0;
    if (work * steps > WORK_BEFORE_STARTING) startThreads(threads - 1, threads);
    this.generated = generate(plan, specification);
    const { context, uniforms } = this.generated;
    const memory = allocateMemory(context.arena.pages, threads > 1);
    const { buffer } = memory;
    this.heap = {
      bytes: new Uint8Array(buffer),
      words: new Uint32Array(buffer),
      floats: new Float32Array(buffer),
    };
    this.#dispatcher = new Dispatcher(this.generated, target.compile(context.module, memory), memory);
    this.#uniforms = this.heap.floats.subarray(uniforms / 4);
    this.#evaluateUniforms = uniformEvaluator([...plan.uniforms]);
    for (const [{ node }, address] of context.scalars) {
      if (node.op === 'random') this.#randomKeys.push({ stream: node.stream, word: address / 4 });
    }
    this.#fillMemory();
  }

  run(batch: Batch, clock: Clock, hostWork?: HostWork): void {
    const dispatcher = this.#dispatcher;
    const meanwhile =
      hostWork && this.generated.feedsAhead
        ? (): void => {
            if (hostWork.next) this.#feedDense(hostWork.next);
            hostWork.work();
          }
        : undefined;
    this.#feed(batch);
    this.#evaluateUniforms(batch.rows, clock, this.#uniforms);
    for (const { stream, word } of this.#randomKeys) this.heap.words[word] = streamKey(clock, stream);
    dispatcher.step(batch.rows, meanwhile);
    if (dispatcher.isDueForReview) dispatcher.review(batch.rows, (zeros) => this.#densityOf(zeros, batch));
  }

  /** Copies a variable or an output in or out. */
  transfer(value: Tensor, plain: Float32Array, direction: 'in' | 'out'): void {
    const layout = this.generated.context.layoutOf(this.plan.results.get(value) ?? value);
    const shape = { rows: rowsOf(value, this.#batchRows), columns: value.columns };
    transfer(this.heap.floats, layout, shape, plain, direction);
  }

  /** Copies a variable in, some rows at a time. */
  *load(variable: Tensor, plain: Float32Array): Steps<void> {
    const layout = this.generated.context.layoutOf(this.plan.results.get(variable) ?? variable);
    const { rows, columns } = variable;
    const step = Math.ceil(VALUES_A_STEP / columns);
    for (let first = 0; first < rows; first += step) {
      transfer(this.heap.floats, layout, { rows: Math.min(rows, first + step), columns }, plain, 'in', first);
      yield;
    }
  }

  release(): void {
    this.#dispatcher.release();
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
      this.heap.words[feed.pointer / 4] = feed.buffers[0];
      if (!data) continue;
      const { rows } = data[feed.name];
      feedDense(this.heap, feed, 0, { data, start: 0, rows });
      this.#residentRows = Math.min(this.#residentRows, rows);
    }
  }

  #feed(batch: Batch): void {
    const { context, denseFeeds, sparseFeeds } = this.generated;
    const { resident, capacity, entryCapacity } = this.specification;
    checkedIndex(batch.rows - 1, capacity);
    // A full-batch method gives the same rows again and again, and indexing sparse ones is slow.
    if (resident && !this.#pointAt(batch)) return;
    this.#batchRows = batch.rows;
    this.heap.words[context.batchRows / 4] = batch.rows;
    if (!resident) {
      if (batch !== this.#fed) this.#feedDense(batch);
      this.#fed = undefined;
      for (const { pointer, buffers } of denseFeeds) this.heap.words[pointer / 4] = buffers[this.#turn];
    }
    for (const { name, columns, layout, write } of sparseFeeds) {
      const matrix = batch.data[name] as SparseMatrix;
      checkEntries(matrix, batch, columns, entryCapacity);
      write(this.heap, layout, matrix, batch);
    }
  }

  #feedDense(batch: Batch): void {
    const { denseFeeds, feedsAhead } = this.generated;
    if (feedsAhead) this.#turn ^= 1;
    for (const feed of denseFeeds) feedDense(this.heap, feed, this.#turn, batch);
    this.#fed = batch;
  }

  /** Names a batch's rows in the resident data. Returns whether they differ from the last batch's. */
  #pointAt(batch: Batch): boolean {
    const { words } = this.heap;
    const order = this.generated.context.order / 4;
    let changed = batch.rows !== this.#batchRows;
    for (let at = 0; at < batch.rows; at++) {
      const row = checkedIndex(sourceRow(batch, at), this.#residentRows);
      changed ||= words[order + at] !== row;
      words[order + at] = row;
    }
    return changed;
  }

  #densityOf({ operand, blockSize }: Zeros, batch: Batch): number {
    const { context } = this.generated;
    const shape = { rows: rowsOf(operand, batch.rows), columns: operand.columns };
    if (this.plan.sparseInputs.has(operand))
      return countEntries(batch.data[nameOf(operand)] as SparseMatrix, batch) / (shape.rows * shape.columns);
    // Where bytes stand in for a buffer, it may not have been filled.
    if (context.bytesOf(operand)) {
      const { values } = batch.data[nameOf(operand.operands[0])];
      return sampleDensity(
        values,
        (row, column) => sourceRow(batch, row) * shape.columns + column,
        shape,
        blockSize,
      );
    }
    const layout = context.layoutOf(operand);
    const indexOf = (row: number, column: number): number =>
      (layout.address + row * layout.rowBytes + columnOffset(layout, 4 * column)) / 4;
    return sampleDensity(this.heap.floats, indexOf, shape, blockSize);
  }
}
