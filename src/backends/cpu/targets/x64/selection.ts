// Instruction selection: from a function's statements to instructions on virtual registers.

import type { Block, IrFunction, Statement, StoreKind } from '../../ir/function.js';
import type { Address } from '../../ir/memory.js';
import type { Value } from '../../ir/values.js';
import type { Code, Mnemonic } from './instructions.js';
import { compare, selectInteger } from './integers.js';
import {
  ARENA,
  type Label,
  label,
  type Memory,
  memory,
  type Operand,
  RAX,
  type Register,
  RSP,
  register,
} from './operands.js';
import type { Selector } from './selector.js';
import { selectVector } from './vectors.js';

/** A caller leaves its operands at the top of the stack, and a callee starts with their address in `RAX`. */
export const ARGUMENT_BYTES = 4;

const LOOP_ALIGNMENT = 32;
const JUMPS = { equals: ['jne', 'je'], differs: ['je', 'jne'], below: ['jae', 'jb'] } as const;
const PIECE_STORES: Partial<Record<StoreKind, Mnemonic>> = {
  firstLane: 'vmovss',
  lowHalf: 'vmovlps',
  highHalf: 'vmovhps',
};

export function selectInstructions(fn: IrFunction, labelOf: (callee: IrFunction) => Label): Code {
  return new Selection(fn, labelOf).code;
}

class Selection implements Selector {
  readonly code: Code = [];
  readonly vectorBytes: number;
  readonly #locals: readonly Register[];
  readonly #labelOf: (callee: IrFunction) => Label;
  readonly #end = label();

  constructor({ lanes, locals, arity, body }: IrFunction, labelOf: (callee: IrFunction) => Label) {
    this.vectorBytes = 4 * lanes;
    this.#locals = locals.map((type) => register(type === 'vector' ? 'vector' : 'general'));
    this.#labelOf = labelOf;
    for (let at = 0; at < arity; at++)
      this.emit('mov', 4, this.#locals[at], memory(RAX, at * ARGUMENT_BYTES));
    this.#block(body);
    this.code.push(this.#end);
  }

  emit(name: Mnemonic, bytes: number, ...operands: Operand[]): void {
    this.code.push({ kind: 'instruction', name, bytes, operands, masking: undefined });
  }

  update(name: Mnemonic, bytes: number, result: Register, first: Operand, ...rest: Operand[]): void {
    const move = result.kind === 'vector' ? 'vmovups' : 'mov';
    const working = first !== result && rest.includes(result) ? register(result.kind) : result;
    if (working !== first) this.emit(move, bytes, working, first);
    this.emit(name, bytes, working, ...rest);
    if (working !== result) this.emit(move, bytes, result, working);
  }

  register(value: Value): Register {
    if (value.op === 'local') return this.#locals[value.immediates[0]];
    const result = register(value.type === 'vector' ? 'vector' : 'general');
    this.#into(result, value);
    return result;
  }

  operand(value: Value): Operand {
    const { op, operands, immediates } = value;
    if (op === 'constant') return immediates[0];
    return op === 'load.vector' ? this.address(operands[0], immediates[0]) : this.register(value);
  }

  address(base: Value, offset: number): Memory {
    const isFixed = base.op === 'constant';
    const constant = offset + (isFixed ? base.immediates[0] : 0);
    if (constant < 2 ** 31) return memory(ARENA, constant, isFixed ? undefined : this.register(base));
    // An offset is signed, so a larger one is added in 32 bits.
    const sum = register('general');
    if (isFixed) this.emit('mov', 4, sum, constant);
    else this.emit('lea', 4, sum, memory(this.register(base), constant | 0));
    return memory(ARENA, 0, sum);
  }

  #into(result: Register, value: Value): void {
    const isVector = value.type === 'vector';
    if (value.op === 'local') {
      const bytes = isVector ? this.vectorBytes : value.type === 'bits' ? 8 : 4;
      this.emit(isVector ? 'vmovups' : 'mov', bytes, result, this.register(value));
    } else if (isVector) selectVector(this, result, value);
    else selectInteger(this, result, value);
  }

  #block(block: Block): void {
    for (let at = 0; at < block.length; at++) this.#statement(block[at]);
  }

  #statement(statement: Statement): void {
    switch (statement.kind) {
      case 'set':
        this.#into(this.#locals[statement.local], statement.value);
        break;
      case 'store':
        this.#store(statement.address, statement.value, statement.how);
        break;
      case 'prefetch':
        this.emit('prefetcht0', 4, this.address(statement.address.base, statement.address.offset));
        break;
      case 'pause':
        this.emit('pause', 4);
        break;
      case 'return':
        this.emit('jmp', 4, this.#end);
        break;
      case 'call':
        for (const [at, operand] of statement.operands.entries())
          this.emit('mov', 4, memory(RSP, at * ARGUMENT_BYTES), this.operand(operand));
        this.emit('call', 4, this.#labelOf(statement.callee));
        break;
      case 'block':
        this.#block(statement.body);
        break;
      case 'if': {
        const [otherwise, end] = [label(), label()];
        this.#branch(statement.condition, false, otherwise);
        this.#block(statement.body);
        if (statement.otherwise.length > 0) this.emit('jmp', 4, end);
        this.code.push(otherwise);
        this.#block(statement.otherwise);
        this.code.push(end);
        break;
      }
      case 'doWhile': {
        const start = label(hasLoop(statement.body) ? undefined : LOOP_ALIGNMENT);
        this.code.push(start);
        this.#block(statement.body);
        this.#branch(statement.condition, true, start);
      }
    }
  }

  #branch(condition: Value, when: boolean, to: Label): void {
    this.emit(JUMPS[compare(this, condition)][Number(when)], 4, to);
  }

  #store({ base, offset }: Address, value: Value, how: StoreKind): void {
    const source = this.register(value);
    const target = this.address(base, offset);
    const piece = PIECE_STORES[how];
    if (piece) this.emit(piece, 16, target, source);
    else if (how === 'atomic') {
      // An exchange orders later loads too, as a store of JavaScript's or WebAssembly's does.
      const copy = register('general');
      this.emit('mov', 4, copy, source);
      this.emit('xchg', 4, target, copy);
    } else if (value.type === 'vector') this.emit('vmovups', this.vectorBytes, target, source);
    else this.emit('mov', value.type === 'bits' ? 8 : 4, target, source);
  }
}

function hasLoop(block: Block): boolean {
  return block.some(
    (statement) => statement.kind === 'doWhile' || ('body' in statement && hasLoop(statement.body)),
  );
}
