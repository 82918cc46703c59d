import { bytes, type Code, list, unsigned } from './encoding.js';
import { type Address, shifted, store } from './memory.js';
import { Bits, codeOf, I32, I64, Int, type IntLike, int, V128, Vec } from './values.js';

export type Local<T extends Int | Vec> = T & { set(value: T extends Int ? IntLike : Vec): void };

/** A function of the module. Its parameters are integers, and it returns nothing. */
export interface Callable {
  readonly index: number;
}

/** A block's statements, cut at its bookmarks, and the vector locals that end with it. */
interface Scope {
  readonly pieces: { code: Code }[];
  readonly vectors: Local<Vec>[];
}

const [ELSE, END, RETURN, CALL, DROP, LOCAL_GET, LOCAL_SET] = [5, 11, 15, 16, 26, 32, 33].map((code) =>
  bytes(code),
);
const [LOOP, IF] = [3, 4].map((code) => bytes(code, 0x40));
const [REPEAT, REPEAT_IF] = [12, 13].map((code) => bytes(code, 0));

/** Collects one function's statements, so that a generator reads like the loop that it emits. */
export class FunctionBuilder {
  readonly parameters: readonly Local<Int>[];
  readonly #localTypes: Code[] = [];
  #scope = newScope();
  #blank?: Vec;

  constructor(arity: number) {
    this.parameters = Array.from({ length: arity }, (_, index) => new IntLocal(this, unsigned(index)));
  }

  /** Evaluates `value` now, into a new local, which lasts to the end of the current block. */
  let(value: IntLike): Local<Int>;
  let(value: Vec): Local<Vec>;
  let(value: Vec | IntLike): Local<Int> | Local<Vec> {
    const index = this.#declare(value instanceof Vec ? V128 : I32);
    this.do(codeOf(value) + LOCAL_SET + index);
    if (!(value instanceof Vec)) return new IntLocal(this, index);
    const local = new VecLocal(this, index);
    this.#scope.vectors.push(local);
    return local;
  }

  store(address: Address, value: Vec | Bits | IntLike): void {
    this.do(store(address, value));
  }

  /** Stores neighbouring vectors, last first: in that order V8 makes one store of a pair, and not two. */
  storeVectors(address: Address, vectors: readonly Vec[]): void {
    for (let at = vectors.length - 1; at >= 0; at--) this.store(shifted(address, 16 * at), vectors[at]);
  }

  /** Runs an instruction, or an expression for its effect. */
  do(statement: Code | Int): void {
    const { pieces } = this.#scope;
    pieces[pieces.length - 1].code += typeof statement === 'string' ? statement : statement.code + DROP;
  }

  call(callee: Callable, ...operands: IntLike[]): void {
    this.do(operands.map(codeOf).join('') + CALL + unsigned(callee.index));
  }

  return(): void {
    this.do(RETURN);
  }

  if(condition: Int, then: () => void, otherwise?: () => void): void {
    this.do(condition.code + IF + this.#block(then) + (otherwise ? ELSE + this.#block(otherwise) : '') + END);
  }

  /** Tests at the bottom, which leaves one branch in the loop. */
  doWhile(body: () => void, condition: Int): void {
    this.do(LOOP + this.#block(body) + condition.code + REPEAT_IF + END);
  }

  while(condition: Int, body: () => void): void {
    this.if(condition, () => this.doWhile(body, condition));
  }

  forever(body: () => void): void {
    this.do(LOOP + this.#block(body) + REPEAT + END);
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
    const index = this.#declare(I64);
    const [rest, setRest] = [new Bits(LOCAL_GET + index), assigner(this, index)];
    setRest(bits);
    this.while(rest.hasAny, () => {
      body(this.let(rest.first));
      setRest(rest.withoutFirst);
    });
  }

  /** Marks a place, such as ahead of a loop. The result runs a generator whose statements go there. */
  bookmark(): <T>(generate: () => T) => T {
    const { pieces, vectors } = this.#scope;
    const place = { pieces: pieces.slice(-1), vectors };
    pieces.push({ code: '' });
    return (generate) => this.#into(place, generate);
  }

  encode(): Code {
    return list(this.#localTypes.map((type) => unsigned(1) + type)) + statementsOf(this.#scope) + END;
  }

  #declare(type: Code): Code {
    return unsigned(this.parameters.length + this.#localTypes.push(type) - 1);
  }

  #block(generate: () => void): Code {
    const scope = newScope();
    this.#into(scope, () => {
      generate();
      // A local outlives its block, and V8 counts that as a use which makes pairing its vector not worthwhile.
      for (const local of scope.vectors) {
        this.#blank ??= new Vec(LOCAL_GET + this.#declare(V128));
        local.set(this.#blank);
      }
    });
    return statementsOf(scope);
  }

  #into<T>(scope: Scope, generate: () => T): T {
    const outer = this.#scope;
    this.#scope = scope;
    const result = generate();
    this.#scope = outer;
    return result;
  }
}

function newScope(): Scope {
  return { pieces: [{ code: '' }], vectors: [] };
}

function statementsOf({ pieces }: Scope): Code {
  return pieces.reduce((all, { code }) => all + code, '');
}

class IntLocal extends Int {
  readonly set: (value: IntLike) => void;

  constructor(fn: FunctionBuilder, index: Code) {
    super(LOCAL_GET + index);
    this.set = assigner(fn, index);
  }
}

class VecLocal extends Vec {
  readonly set: (value: Vec) => void;

  constructor(fn: FunctionBuilder, index: Code) {
    super(LOCAL_GET + index);
    this.set = assigner(fn, index);
  }
}

function assigner(fn: FunctionBuilder, index: Code): (value: Vec | Bits | IntLike) => void {
  return (value) => fn.do(codeOf(value) + LOCAL_SET + index);
}
