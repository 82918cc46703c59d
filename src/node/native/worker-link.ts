// How a worker gets at native code. Node ends its workers when the process exits, and koffi aborts the process if
// that happens while it is loading or making a function. So the exit waits for those moments to pass.

/** Added to the count of workers that are linking, once no more may start. */
const EXITING = 2 ** 20;
const MAX_WAIT_MILLISECONDS = 1000;

let linking: Int32Array | undefined;

/**
 * The text of a function that is given `linkGuard()`, and returns a way to turn `NativeCode` into its `serve`.
 * koffi makes the stack that its calls run on when it first loads a library.
 */
export const LINK_SOURCE = `(linking) => ({ koffi: path, addresses }) => {
  const mayLink = Atomics.add(linking, 0, 1) < ${EXITING};
  try {
    if (!mayLink) return undefined;
    const koffi = process.getBuiltinModule('node:module').createRequire(path)(path);
    koffi.load(null);
    return koffi.decode(BigInt(addresses.serve), koffi.proto('void', ['uint32']));
  } finally {
    Atomics.sub(linking, 0, 1);
    Atomics.notify(linking, 0);
  }
}`;

export function linkGuard(): Int32Array {
  if (linking) return linking;
  const count = new Int32Array(new SharedArrayBuffer(4));
  process.once('exit', () => {
    let seen = Atomics.add(count, 0, EXITING) + EXITING;
    while (seen > EXITING && Atomics.wait(count, 0, seen, MAX_WAIT_MILLISECONDS) !== 'timed-out')
      seen = Atomics.load(count, 0);
  });
  linking = count;
  return count;
}
