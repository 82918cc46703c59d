import { UsageError } from '../../core/errors.js';
import { isSparse } from '../../core/matrix.js';
import { rowsOf } from '../../graph/interpreter.js';
import { isVariable } from '../../graph/leaves.js';
import type { Clock } from '../../graph/primitives.js';
import type { Tensor, Variable } from '../../graph/tensor.js';
import { planProgram } from '../../plan/fuse.js';
import { type Batch, type Executable, type InputMatrices, type Program, tensorsOf } from '../backend.js';
import { BufferPool } from './buffer-pool.js';
import { CompiledPlan } from './compiled-plan.js';
import type { Device } from './device.js';
import { Downloads } from './downloads.js';
import { ErrorScope } from './error-scope.js';

/** One submission runs while the next waits, so the device is never idle and the host never far ahead. */
const MAX_IN_FLIGHT = 2;

/** Keeps the variables on the device, and a copy on the host that `settle` brings up to date. */
export class WebGpuExecutable implements Executable {
  readonly #device: Device;
  readonly #program: Program;
  readonly #resident: InputMatrices | undefined;
  readonly #errorScope: ErrorScope;
  readonly #downloads: Downloads;
  readonly #variables: Map<Tensor, Float32Array>;
  readonly #inFlight: Promise<void>[] = [];
  #outputs = new Map<Tensor, Float32Array>();
  #pool?: BufferPool;
  #compiled?: CompiledPlan;
  #lastRows = 0;
  /** Counts the changes on the device that the host's copy lacks. */
  #unread = 0;
  #settling?: Promise<void>;

  constructor(device: Device, program: Program, resident?: InputMatrices) {
    this.#device = device;
    this.#program = program;
    this.#resident = resident;
    this.#errorScope = new ErrorScope(device);
    this.#downloads = new Downloads(device.handle, this.#errorScope);
    const variables = tensorsOf(program).filter(isVariable);
    this.#variables = new Map(variables.map((variable) => [variable, variable.node.values.slice()]));
  }

  run(batch: Batch, clock: Clock): void {
    this.#errorScope.check();
    if (!this.#compiled?.accepts(batch)) {
      this.#submit();
      this.#compiled = this.#errorScope.capture(() => this.#build(batch));
    }
    if (!this.#compiled.hasRoomFor(batch)) this.#submit();
    this.#compiled.queue(batch, clock);
    this.#lastRows = batch.rows;
    this.#unread++;
  }

  backlog(): Promise<void> | undefined {
    return this.#inFlight.length >= MAX_IN_FLIGHT ? this.#inFlight[0] : undefined;
  }

  async settle(): Promise<void> {
    while (this.#unread > 0) {
      this.#settling ??= this.#readBack().finally(() => {
        this.#settling = undefined;
      });
      await this.#settling;
    }
  }

  read(value: Tensor, target: Float32Array): void {
    if (this.#unread > 0) {
      throw new UsageError(
        'Steps are still queued on the GPU. Await runEpoch or takeMetrics before reading.',
      );
    }
    target.set(this.#variables.get(value) ?? this.#outputs.get(value) ?? []);
  }

  write(variable: Variable, values: Float32Array): void {
    if (!this.#variables.has(variable)) return;
    this.#variables.get(variable)?.set(values);
    this.#submit();
    this.#errorScope.capture(() => this.#pool?.write(variable, values));
    // A read that is under way will bring back the old values.
    if (this.#settling) this.#unread++;
  }

  /** Frees the device's memory, unless it holds steps that can still be read. */
  release(): void {
    if (this.#unread > 0 && !this.#errorScope.hasFailed) return;
    this.#compiled?.destroy();
    this.#pool?.destroy();
    this.#downloads.release();
    this.#compiled = undefined;
    this.#pool = undefined;
  }

  #build(batch: Batch): CompiledPlan {
    const { outputs, updates } = this.#program;
    const { data, rows } = batch;
    if (!this.#pool) {
      this.#pool = new BufferPool(this.#device, [...this.#variables.keys()], 0);
      for (const [variable, values] of this.#variables) this.#pool.write(variable, values);
    }
    const sparseNames = Object.keys(data).filter((name) => isSparse(data[name]));
    const previous = this.#compiled?.specification.capacity;
    const compiled = new CompiledPlan(this.#device, planProgram(outputs, updates, sparseNames), this.#pool, {
      sample: batch,
      // Room to spare, so that slowly growing batches do not each need new shaders.
      capacity: previous && rows > previous ? 2 ** Math.ceil(Math.log2(rows)) : (previous ?? rows),
      isResident: data === this.#resident,
    });
    this.#compiled?.destroy();
    return compiled;
  }

  #submit(): void {
    if (!this.#compiled?.hasQueued) return;
    this.#errorScope.capture(() => this.#compiled?.submit());
    // A failure is for the error scope to report.
    const finish = (): void => void this.#inFlight.shift();
    this.#inFlight.push(this.#device.handle.queue.onSubmittedWorkDone().then(finish, finish));
  }

  async #readBack(): Promise<void> {
    this.#errorScope.check();
    this.#submit();
    const { outputs, updates } = this.#program;
    const compiled = this.#compiled as CompiledPlan;
    const changes = this.#unread;
    this.#outputs = new Map(
      outputs.map((output) => [output, new Float32Array(rowsOf(output, this.#lastRows) * output.columns)]),
    );
    const changed = [...this.#variables].filter(([variable]) => updates.has(variable as Variable));
    const items = [...changed, ...this.#outputs].map(([value, target]) => ({
      ...compiled.placeOf(value),
      target,
    }));
    await this.#downloads.fill(items);
    this.#unread -= changes;
  }
}
