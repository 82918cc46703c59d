import { type Code, list, unsigned } from './encoding.js';
import { type Address, store } from './memory.js';
import { I32, Int, type IntLike, int, V128, Vec } from './values.js';

export type Local<T extends Int | Vec> = T & { set(value: T extends Int ? IntLike : Vec): void };

/** A function of the module. Its parameters are integers, and it returns nothing. */
export interface Callable {
  readonly index: number;
}

const [LOOP, IF, ELSE, END, BRANCH, BRANCH_IF, RETURN, CALL, DROP] = [3, 4, 5, 11, 12, 13, 15, 16, 26];
const [NO_RESULT, LOCAL_GET, LOCAL_SET] = [0x40, 0x20, 0x21];

/** Collects one function's statements, so that a generator reads like the loop that it emits. */
export class FunctionBuilder {
  readonly parameters: readonly Local<Int>[];
  readonly #localTypes: number[] = [];
  #statements: Code[] = [];

  constructor(arity: number) {
    this.parameters = Array.from({ length: arity }, (_, index) => this.#local(Int, index) as Local<Int>);
  }

  /** Evaluates `value` now, into a new local. */
  let(value: IntLike): Local<Int>;
  let(value: Vec): Local<Vec>;
  let(value: Vec | IntLike): Local<Int> | Local<Vec> {
    const isVector = value instanceof Vec;
    const local = this.#local(isVector ? Vec : Int, this.parameters.length + this.#localTypes.length);
    this.#localTypes.push(isVector ? V128 : I32);
    local.set(value);
    return local;
  }

  store(address: Address, value: Vec | IntLike): void {
    this.do(store(address, value));
  }

  /** Runs an instruction, or an expression for its effect. */
  do(statement: Code | Int): void {
    this.#statements.push(statement instanceof Int ? [statement.code, DROP] : statement);
  }

  call(callee: Callable, ...operands: IntLike[]): void {
    this.do([operands.map((operand) => int(operand).code), CALL, unsigned(callee.index)]);
  }

  return(): void {
    this.do(RETURN);
  }

  if(condition: Int, then: () => void, otherwise?: () => void): void {
    this.do([
      condition.code,
      IF,
      NO_RESULT,
      this.#block(then),
      otherwise ? [ELSE, this.#block(otherwise)] : [],
      END,
    ]);
  }

  /** Tests at the bottom, which leaves one branch in the loop. */
  doWhile(body: () => void, condition: Int): void {
    this.do([LOOP, NO_RESULT, this.#block(body), condition.code, BRANCH_IF, 0, END]);
  }

  while(condition: Int, body: () => void): void {
    this.if(condition, () => this.doWhile(body, condition));
  }

  forever(body: () => void): void {
    this.do([LOOP, NO_RESULT, this.#block(body), BRANCH, 0, END]);
  }

  for(from: IntLike, to: IntLike, step: number, body: (counter: Int) => void): void {
    const counter = this.let(from);
    const limit = typeof to === 'number' ? to : this.let(to);
    this.while(counter.below(limit), () => {
      body(counter);
      counter.set(counter.add(step));
    });
  }

  /** Marks a place, such as ahead of a loop. The result runs a generator whose statements go there. */
  bookmark(): <T>(generate: () => T) => T {
    const place: Code[] = [];
    this.do(place);
    return (generate) => this.#into(place, generate);
  }

  encode(): Code {
    return [list(this.#localTypes.map((type) => [1, type])), this.#statements, END];
  }

  #local(Type: typeof Int | typeof Vec, index: number): (Int | Vec) & { set(value: Vec | IntLike): void } {
    const set = (value: Vec | IntLike): void =>
      this.do([(value instanceof Vec ? value : int(value)).code, LOCAL_SET, unsigned(index)]);
    return Object.assign(new Type([LOCAL_GET, unsigned(index)]), { set });
  }

  #block(generate: () => void): Code {
    const statements: Code[] = [];
    this.#into(statements, generate);
    return statements;
  }

  #into<T>(statements: Code[], generate: () => T): T {
    const outer = this.#statements;
    this.#statements = statements;
    const result = generate();
    this.#statements = outer;
    return result;
  }
}
