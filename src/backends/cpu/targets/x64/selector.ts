import type { Value } from '../../ir/values.js';
import type { Code, Mnemonic } from './instructions.js';
import type { Memory, Operand, Register } from './operands.js';

/** What the rules for integers and for vectors emit their instructions through. */
export interface Selector {
  readonly code: Code;
  readonly vectorBytes: number;
  emit(name: Mnemonic, bytes: number, ...operands: Operand[]): void;
  /** For an instruction that overwrites its first operand: leaves `first` as it is, and gives `result`. */
  update(name: Mnemonic, bytes: number, result: Register, first: Operand, ...rest: Operand[]): void;
  /** Evaluates `value`. The register may be a local's, so it must not be written. */
  register(value: Value): Register;
  /** The same, but a constant stays an immediate, and a vector that is only loaded stays in memory. */
  operand(value: Value): Operand;
  /** Every access to the arena goes through here: its base, plus 32 unsigned bits, plus less than 2 GiB. */
  address(base: Value, offset: number): Memory;
}
