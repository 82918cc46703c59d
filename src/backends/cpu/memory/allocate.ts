export const PAGE = 2 ** 16;

/**
 * An engine reserves about 10 GB of addresses for each memory, however small, and refuses when it has no more: at
 * once under `ulimit -v`, and in Chromium once 125 are alive.
 */
export class MemoryRefusal extends Error {}

/**
 * Every target keeps its arena in a WebAssembly memory. It never moves, it lasts while any thread holds it, and the
 * addresses that the engine reserves beyond its end are guard pages.
 */
export function allocateMemory(pages: number, shared: boolean): WebAssembly.Memory {
  try {
    const memory = new WebAssembly.Memory({ initial: pages, maximum: pages, shared });
    // V8 does not count shared memory when it decides to collect. It counts this, which is never touched.
    return shared ? Object.assign(memory, { gcPressureHint: new ArrayBuffer(pages * PAGE) }) : memory;
  } catch (cause) {
    const remedy =
      'keep fewer models alive or, under a limit on virtual memory, give Node --disable-wasm-trap-handler';
    throw new MemoryRefusal(`WebAssembly was refused memory (${remedy})`, { cause });
  }
}
