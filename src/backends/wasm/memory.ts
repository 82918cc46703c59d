/**
 * An engine reserves about 10 GB of addresses for each memory, however small, and refuses when it has no more: at
 * once under `ulimit -v`, and in Chromium once 125 are alive.
 */
export class MemoryRefusal extends Error {}

export function allocateMemory(descriptor: WebAssembly.MemoryDescriptor): WebAssembly.Memory {
  try {
    return new WebAssembly.Memory(descriptor);
  } catch (cause) {
    const remedy =
      'keep fewer models alive or, under a limit on virtual memory, give Node --disable-wasm-trap-handler';
    throw new MemoryRefusal(`WebAssembly was refused memory (${remedy})`, { cause });
  }
}
