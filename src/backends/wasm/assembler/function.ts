import { type Code, list, unsigned } from './encoding.js';
import { type Address, shifted, store } from './memory.js';
import { I32, Int, type IntLike, int, V128, Vec } from './values.js';

export type Local<T extends Int | Vec> = T & { set(value: T extends Int ? IntLike : Vec): void };

type AnyLocal = (Int | Vec) & { set(value: Vec | IntLike): void };

/** A function of the module. Its parameters are integers, and it returns nothing. */
export interface Callable {
  readonly index: number;
}

/** A block's statements, and the vector locals that end with it. */
interface Scope {
  statements: Code[];
  vectors: Local<Vec>[];
}

const [LOOP, IF, ELSE, END, BRANCH, BRANCH_IF, RETURN, CALL, DROP] = [3, 4, 5, 11, 12, 13, 15, 16, 26];
const [NO_RESULT, LOCAL_GET, LOCAL_SET] = [0x40, 0x20, 0x21];

/** Collects one function's statements, so that a generator reads like the loop that it emits. */
export class FunctionBuilder {
  readonly parameters: readonly Local<Int>[];
  readonly #localTypes: number[] = [];
  #scope: Scope = { statements: [], vectors: [] };
  #blank?: Vec;

  constructor(arity: number) {
    this.parameters = Array.from({ length: arity }, (_, index) => this.#local(Int, index) as Local<Int>);
  }

  /** Evaluates `value` now, into a new local, which lasts to the end of the current block. */
  let(value: IntLike): Local<Int>;
  let(value: Vec): Local<Vec>;
  let(value: Vec | IntLike): Local<Int> | Local<Vec> {
    const local = this.#declare(value instanceof Vec ? Vec : Int);
    if (value instanceof Vec) this.#scope.vectors.push(local as Local<Vec>);
    local.set(value);
    return local as Local<Int> | Local<Vec>;
  }

  store(address: Address, value: Vec | IntLike): void {
    this.do(store(address, value));
  }

  /** Stores neighbouring vectors, last first: in that order V8 makes one store of a pair, and not two. */
  storeVectors(address: Address, vectors: readonly Vec[]): void {
    for (let at = vectors.length - 1; at >= 0; at--) this.store(shifted(address, 16 * at), vectors[at]);
  }

  /** Runs an instruction, or an expression for its effect. */
  do(statement: Code | Int): void {
    this.#scope.statements.push(statement instanceof Int ? [statement.code, DROP] : statement);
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
    const place = { statements: [], vectors: this.#scope.vectors };
    this.do(place.statements);
    return (generate) => this.#into(place, generate);
  }

  encode(): Code {
    return [list(this.#localTypes.map((type) => [1, type])), this.#scope.statements, END];
  }

  #declare(Type: typeof Int | typeof Vec): AnyLocal {
    const count = this.#localTypes.push(Type === Vec ? V128 : I32);
    return this.#local(Type, this.parameters.length + count - 1);
  }

  #local(Type: typeof Int | typeof Vec, index: number): AnyLocal {
    const set = (value: Vec | IntLike): void =>
      this.do([(value instanceof Vec ? value : int(value)).code, LOCAL_SET, unsigned(index)]);
    return Object.assign(new Type([LOCAL_GET, unsigned(index)]), { set });
  }

  #block(generate: () => void): Code {
    const scope: Scope = { statements: [], vectors: [] };
    this.#into(scope, () => {
      generate();
      // A local outlives its block, and V8 counts that as a use which makes pairing its vector not worthwhile.
      for (const local of scope.vectors) {
        this.#blank ??= this.#declare(Vec) as Vec;
        local.set(this.#blank);
      }
    });
    return scope.statements;
  }

  #into<T>(scope: Scope, generate: () => T): T {
    const outer = this.#scope;
    this.#scope = scope;
    const result = generate();
    this.#scope = outer;
    return result;
  }
}
