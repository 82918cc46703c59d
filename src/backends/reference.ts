import { copyRow } from '../core/matrix.js';
import { Interpreter, rowsOf } from '../graph/interpreter.js';
import { isVariable } from '../graph/leaves.js';
import type { Clock } from '../graph/primitives.js';
import type { Tensor, Variable } from '../graph/tensor.js';
import { type Backend, type Batch, type Executable, type Program, sourceRow, tensorsOf } from './backend.js';

/** Plain float64 JavaScript, with no planning: the oracle, and the path where WebAssembly is forbidden. */
export const referenceBackend: Backend = {
  name: 'reference',
  compile: (program) => new ReferenceExecutable(program),
};

/** The `limitation` of running on this backend in place of a compiled one. */
export function plainJavaScript(reason: string): string {
  return `Plain JavaScript, because ${reason}.`;
}

class ReferenceExecutable implements Executable {
  readonly #program: Program;
  readonly #tensors: Tensor[];
  /** Kept in float32 between steps, so that a checkpoint holds all of the state. */
  readonly #variables = new Map<Tensor, Float32Array>();
  #interpreter: Interpreter;
  #capacity = 0;
  #rows = 0;

  constructor(program: Program) {
    this.#program = program;
    this.#tensors = tensorsOf(program);
    for (const value of this.#tensors.filter(isVariable))
      this.#variables.set(value, value.node.values.slice());
    this.#interpreter = new Interpreter(this.#tensors, 0);
  }

  run(batch: Batch, clock: Clock): void {
    if (batch.rows > this.#capacity) {
      this.#capacity = batch.rows;
      this.#interpreter = new Interpreter(this.#tensors, batch.rows);
    }
    const interpreter = this.#interpreter;
    for (const value of this.#tensors) {
      if (value.node.op !== 'input') continue;
      for (let at = 0; at < batch.rows; at++) {
        copyRow(
          batch.data[value.node.name],
          sourceRow(batch, at),
          interpreter.valuesOf(value),
          at * value.columns,
        );
      }
    }
    for (const [variable, values] of this.#variables) interpreter.valuesOf(variable).set(values);
    interpreter.run(batch.rows, clock);
    for (const [variable, next] of this.#program.updates) {
      this.#variables.get(variable)?.set(interpreter.valuesOf(next));
    }
    this.#rows = batch.rows;
  }

  async settle(): Promise<void> {}

  read(value: Tensor, target: Float32Array): void {
    const values = this.#variables.get(value) ?? this.#interpreter.valuesOf(value);
    target.set(values.subarray(0, rowsOf(value, this.#rows) * value.columns));
  }

  write(variable: Variable, values: Float32Array): void {
    this.#variables.get(variable)?.set(values);
  }

  release(): void {}
}
