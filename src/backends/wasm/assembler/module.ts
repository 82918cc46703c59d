import { bytes, type Code, list, sized, toBinary, unsigned } from './encoding.js';
import { type Callable, FunctionBuilder, type Local } from './function.js';
import { I32, type Int } from './values.js';

export type Body = (fn: FunctionBuilder, ...parameters: Local<Int>[]) => void;

interface Definition extends Callable {
  readonly name: string;
  readonly arity: number;
  readonly code: Code;
}

const MAGIC_AND_VERSION = bytes(0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0);
const SECTION = { custom: 0, type: 1, import: 2, function: 3, export: 7, code: 10 };

/** A module of functions over one imported memory, `env.memory`. */
export class ModuleBuilder {
  readonly #definitions = new Map<string, Definition>();
  readonly #exports: Definition[] = [];

  /**
   * A function with a parameter for each that `body` declares. A name is built once, so callers that need
   * the same code share it. Profilers show the names.
   */
  define(name: string, body: Body): Callable {
    let definition = this.#definitions.get(name);
    if (!definition) {
      const arity = Math.max(body.length - 1, 0);
      const fn = new FunctionBuilder(arity);
      body(fn, ...fn.parameters);
      definition = { name, arity, code: sized(fn.encode()), index: this.#definitions.size };
      this.#definitions.set(name, definition);
    }
    return definition;
  }

  export(name: string, body: Body): void {
    this.#exports.push(this.define(name, body) as Definition);
  }

  encode({ initial, shared }: WebAssembly.MemoryDescriptor): Uint8Array<ArrayBuffer> {
    const functions = [...this.#definitions.values()];
    const arities = [...new Set(functions.map(({ arity }) => arity))];
    const limits = bytes(shared ? 3 : 1) + unsigned(initial) + unsigned(initial);
    const names = list(functions.map(({ name, index }) => unsigned(index) + sized(name)));
    const sections: [number, Code][] = [
      [SECTION.type, list(arities.map((arity) => bytes(0x60) + sized(I32.repeat(arity)) + list([])))],
      [SECTION.import, list([sized('env') + sized('memory') + bytes(2) + limits])],
      [SECTION.function, list(functions.map(({ arity }) => unsigned(arities.indexOf(arity))))],
      [
        SECTION.export,
        list(this.#exports.map(({ name, index }) => sized(name) + bytes(0) + unsigned(index))),
      ],
      [SECTION.code, list(functions.map(({ code }) => code))],
      [SECTION.custom, sized('name') + bytes(1) + sized(names)],
    ];
    return toBinary(MAGIC_AND_VERSION + sections.map(([id, content]) => bytes(id) + sized(content)).join(''));
  }
}
