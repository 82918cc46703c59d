import type { Address } from './memory.js';
import { Bits, Int, type IntLike, int, type Value, type ValueType, Vec } from './values.js';

export type Local<T extends Value> = T & { set(value: T extends Int ? IntLike : T): void };

/** What a store writes: all of a value, an integer atomically, or a piece of a vector of four lanes or more. */
export type StoreKind = 'whole' | 'atomic' | 'firstLane' | 'lowHalf' | 'highHalf';

export type Statement =
  | { readonly kind: 'set'; readonly local: number; readonly value: Value }
  | { readonly kind: 'store'; readonly how: StoreKind; readonly address: Address; readonly value: Value }
  | { readonly kind: 'prefetch'; readonly address: Address }
  | { readonly kind: 'call'; readonly callee: IrFunction; readonly operands: readonly Int[] }
  | { readonly kind: 'return' | 'pause' }
  | { readonly kind: 'block'; readonly body: Block }
  | { readonly kind: 'if'; readonly condition: Int; readonly body: Block; readonly otherwise: Block }
  | { readonly kind: 'doWhile'; readonly body: Block; readonly condition: Int };

export type Block = readonly Statement[];

/** Its parameters are its first locals, and are integers. It returns nothing. */
export interface IrFunction {
  readonly name: string;
  readonly index: number;
  readonly arity: number;
  /** The width of all of its vectors. */
  readonly lanes: number;
  readonly locals: readonly ValueType[];
  readonly body: Block;
}

const CLASSES = { int: Int, bits: Bits, vector: Vec };

/** Collects one function's statements, so that a generator reads like the loop that it emits. */
export class FunctionBuilder {
  readonly lanes: number;
  readonly parameters: readonly Local<Int>[];
  readonly locals: ValueType[] = [];
  readonly body: Statement[] = [];
  #block = this.body;

  constructor(arity: number, lanes: number) {
    this.lanes = lanes;
    this.parameters = Array.from({ length: arity }, () => this.#declare('int') as Local<Int>);
  }

  /** Evaluates `value` now, into a new local, which lasts to the end of the current block. */
  let(value: IntLike): Local<Int>;
  let(value: Vec): Local<Vec>;
  let(value: Bits): Local<Bits>;
  let(value: IntLike | Vec | Bits): Value {
    const local = this.#declare(typeof value === 'number' ? 'int' : value.type);
    local.set(value as Value);
    return local;
  }

  store(address: Address, value: Vec | Bits | IntLike, how: StoreKind = 'whole'): void {
    this.#block.push({ kind: 'store', how, address, value: toValue(value) });
  }

  /** It never faults. But a target without hints loads instead, so there the address must lie within the arena. */
  prefetch(address: Address): void {
    this.#block.push({ kind: 'prefetch', address });
  }

  /** A hint that this is a loop of waiting. */
  pause(): void {
    this.#block.push({ kind: 'pause' });
  }

  call(callee: IrFunction, ...operands: IntLike[]): void {
    this.#block.push({ kind: 'call', callee, operands: operands.map(int) });
  }

  return(): void {
    this.#block.push({ kind: 'return' });
  }

  if(condition: Int, then: () => void, otherwise?: () => void): void {
    const [body, other] = [this.#collect(then), otherwise ? this.#collect(otherwise) : []];
    this.#block.push({ kind: 'if', condition, body, otherwise: other });
  }

  /** Tests at the bottom, which leaves one branch in the loop. */
  doWhile(body: () => void, condition: Int): void {
    this.#block.push({ kind: 'doWhile', body: this.#collect(body), condition });
  }

  while(condition: Int, body: () => void): void {
    this.if(condition, () => this.doWhile(body, condition));
  }

  for(from: IntLike, to: IntLike, step: number, body: (counter: Int) => void): void {
    const counter = this.let(from);
    const limit = typeof to === 'number' ? int(to) : this.let(to);
    this.while(counter.below(limit), () => {
      body(counter);
      counter.set(counter.add(step));
    });
  }

  /** Runs `body` with the position of each bit that is set, lowest first. */
  forBits(bits: Bits, body: (position: Int) => void): void {
    const rest = this.let(bits);
    this.while(rest.hasAny, () => {
      // The loop's own test comes first, so that a processor learns of its end early.
      const position = this.let(rest.first);
      rest.set(rest.withoutFirst);
      body(position);
    });
  }

  /** Marks a place, such as ahead of a loop. The result runs a generator whose statements go there. */
  bookmark(): <T>(generate: () => T) => T {
    const body: Statement[] = [];
    this.#block.push({ kind: 'block', body });
    return (generate) => this.#into(body, generate);
  }

  #declare(type: keyof typeof CLASSES): Local<Value> {
    const index = this.locals.push(type) - 1;
    const local = new CLASSES[type]('local', undefined, [index]) as Value as Local<Value>;
    local.set = (value) => void this.#block.push({ kind: 'set', local: index, value: toValue(value) });
    return local;
  }

  #collect(generate: () => void): Block {
    const block: Statement[] = [];
    this.#into(block, generate);
    return block;
  }

  #into<T>(block: Statement[], generate: () => T): T {
    const outer = this.#block;
    this.#block = block;
    const result = generate();
    this.#block = outer;
    return result;
  }
}

function toValue(value: Value | number): Value {
  return typeof value === 'number' ? int(value) : value;
}
