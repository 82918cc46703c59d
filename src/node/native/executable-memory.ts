// Pages for machine code. They are writable while they are filled, and executable afterwards, but never both.

import type * as Koffi from 'koffi';
import { MemoryRefusal } from '../../backends/cpu/memory/allocate.js';

/** In a variable, so that no bundler looks for an optional package. */
const PACKAGE = 'koffi';
const MIN_HUGE_BYTES = 2 ** 23;

/** Functions in executable pages, which last while this is referenced. A copy can be sent to another thread. */
export interface NativeCode {
  /** The file that koffi is loaded from. */
  readonly koffi: string;
  readonly addresses: Readonly<Record<string, number>>;
}

type NativeFunction = (...parameters: number[]) => number;

/** Each call gives 0 or false when it fails. */
interface Pages {
  allocate(bytes: number): number;
  makeExecutable(address: number, bytes: number): boolean;
  free(address: number, bytes: number): void;
  preferHuge?(address: number, bytes: number): void;
}

export class ExecutableMemory {
  readonly #path: string;
  readonly #koffi: typeof Koffi;
  readonly #pages: Pages;
  readonly #signature: ReturnType<typeof Koffi.proto>;
  readonly #collected = new FinalizationRegistry<[number, number]>((region) => this.#pages.free(...region));

  /** Throws if koffi cannot be loaded. */
  constructor() {
    // webpack fixes `import.meta.url` as it builds, and esbuild's CommonJS has no `import.meta` at all.
    const require = process.getBuiltinModule('node:module').createRequire(import.meta.filename ?? __filename);
    this.#path = require.resolve(PACKAGE);
    this.#koffi = require(this.#path);
    this.#pages = process.platform === 'win32' ? windowsPages(this.#koffi) : posixPages(this.#koffi);
    this.#signature = this.#koffi.proto('uint32', ['uint32', 'uint32', 'uint32', 'uint32']);
  }

  addressOf({ buffer }: WebAssembly.Memory): number {
    return Number(this.#koffi.address(new Uint8Array(buffer)));
  }

  /** Filling a large arena then takes a quarter of the time, since it has far fewer page faults. */
  preferHugePages(memory: WebAssembly.Memory): void {
    const bytes = memory.buffer.byteLength;
    if (bytes >= MIN_HUGE_BYTES) this.#pages.preferHuge?.(this.addressOf(memory), bytes);
  }

  /** `entries` are offsets in `bytes`, by name. */
  load(bytes: Uint8Array, entries: Readonly<Record<string, number>>): NativeCode {
    const start = this.#pages.allocate(bytes.length);
    if (!start) throw new MemoryRefusal('the system refused memory for machine code');
    const addresses = Object.entries(entries).map(([name, offset]) => [name, start + offset]);
    const code = { koffi: this.#path, addresses: Object.fromEntries(addresses) };
    this.#collected.register(code, [start, bytes.length]);
    this.#koffi.encode(BigInt(start), 'uint8', bytes, bytes.length);
    if (!this.#pages.makeExecutable(start, bytes.length))
      throw new MemoryRefusal('the system does not let this process run generated code');
    return code;
  }

  /** The functions hold on to `code`, and to the arena whose address is built into it. */
  link(code: NativeCode, arena?: WebAssembly.Memory): Record<string, NativeFunction> {
    const functions = Object.entries(code.addresses).map(([name, address]) => {
      const call: NativeFunction = Object.assign(this.#koffi.decode(BigInt(address), this.#signature), {
        code,
        arena,
      });
      return [name, (a = 0, b = 0, c = 0, d = 0) => call(a, b, c, d)];
    });
    return Object.fromEntries(functions);
  }
}

function posixPages(koffi: typeof Koffi): Pages {
  const [READ, WRITE, EXECUTE, PRIVATE] = [1, 2, 4, 2];
  const isLinux = process.platform === 'linux' || process.platform === 'android';
  const [ANONYMOUS, HUGE_PAGES] = [isLinux ? 0x20 : 0x1000, 14];
  const libc = koffi.load(null);
  const map = libc.func('intptr_t mmap(intptr_t, size_t, int, int, int, int64_t)');
  const protect = libc.func('int mprotect(intptr_t, size_t, int)');
  const unmap = libc.func('int munmap(intptr_t, size_t)');
  const advise = libc.func('int madvise(intptr_t, size_t, int)');
  return {
    allocate: (bytes) => Math.max(0, map(0, bytes, READ | WRITE, PRIVATE | ANONYMOUS, -1, 0)),
    makeExecutable: (address, bytes) => protect(address, bytes, READ | EXECUTE) === 0,
    free: unmap,
    preferHuge: isLinux ? (address, bytes) => advise(address, bytes, HUGE_PAGES) : undefined,
  };
}

function windowsPages(koffi: typeof Koffi): Pages {
  const [COMMIT_AND_RESERVE, RELEASE, READ_WRITE, EXECUTE_READ] = [0x3000, 0x8000, 0x04, 0x20];
  const kernel = koffi.load('kernel32.dll');
  const allocate = kernel.func('intptr_t VirtualAlloc(intptr_t, size_t, uint32_t, uint32_t)');
  const protect = kernel.func('int VirtualProtect(intptr_t, size_t, uint32_t, void *)');
  const free = kernel.func('int VirtualFree(intptr_t, size_t, uint32_t)');
  return {
    allocate: (bytes) => allocate(0, bytes, COMMIT_AND_RESERVE, READ_WRITE),
    makeExecutable: (address, bytes) => protect(address, bytes, EXECUTE_READ, new Uint32Array(1)) !== 0,
    free: (address) => free(address, 0, RELEASE),
  };
}
