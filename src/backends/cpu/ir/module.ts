import { FunctionBuilder, type IrFunction, type Local } from './function.js';
import type { Int } from './values.js';

export type Body = (fn: FunctionBuilder, ...parameters: Local<Int>[]) => void;

/** Functions over one memory. Each comes after those that it calls. */
export class IrModule {
  readonly exports: IrFunction[] = [];
  readonly #lanes: number;
  readonly #functions = new Map<string, IrFunction>();

  /** `lanes` is the width of the target's widest vectors. */
  constructor(lanes: number) {
    this.#lanes = lanes;
  }

  get functions(): IrFunction[] {
    return [...this.#functions.values()];
  }

  /**
   * A function with a parameter for each that `body` declares. A name is built once, so callers that need
   * the same code share it.
   */
  define(name: string, body: Body, maxLanes = this.#lanes): IrFunction {
    let defined = this.#functions.get(name);
    if (!defined) {
      const [arity, lanes] = [Math.max(body.length - 1, 0), Math.min(maxLanes, this.#lanes)];
      const fn = new FunctionBuilder(arity, lanes);
      body(fn, ...fn.parameters);
      defined = { name, index: this.#functions.size, arity, lanes, locals: fn.locals, body: fn.body };
      this.#functions.set(name, defined);
    }
    return defined;
  }

  /** A function that JavaScript can call, with at most four parameters. */
  export(name: string, body: Body): IrFunction {
    const exported = this.define(name, body);
    this.exports.push(exported);
    return exported;
  }
}
