import { setFlagsFromString } from 'node:v8';

const FLAG = '--experimental-wasm-revectorize';

let turnedOn = false;

/** Node 22 has the flag too, but gains nothing from it. */
function isSupported(): boolean {
  const { node, bun, deno } = process.versions;
  return process.arch === 'x64' && !bun && !deno && Number.parseInt(node, 10) >= 24;
}

export function wideVectorsAreOn(): boolean {
  return isSupported() && (turnedOn || process.execArgv.includes(FLAG));
}

/**
 * Has V8 compile kernels with 256-bit vectors, which can double their speed. This sets an experimental flag for
 * the whole process, so call it once, before training or predicting. It needs x64 and Node 24 or later,
 * does nothing elsewhere, and returns whether the mode is on.
 */
export function enableWideVectors(): boolean {
  if (isSupported() && !wideVectorsAreOn()) {
    setFlagsFromString(FLAG);
    turnedOn = true;
  }
  return wideVectorsAreOn();
}
