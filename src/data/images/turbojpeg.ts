// libjpeg-turbo, called through its TurboJPEG interface. The package's own wrapper runs only in Node, and
// neither shrinks while decoding nor reads CMYK.

import { fromBase64 } from '../byte-reader.js';
import type { ImageShape } from '../table.js';
import { TURBOJPEG } from './turbojpeg-binary.js';

/** TJPF_GRAY, TJPF_RGB and TJPF_CMYK, by their number of channels. */
const PIXEL_FORMATS: Record<number, number | undefined> = { 1: 6, 3: 0, 4: 11 };
/** Memory never shrinks, so an instance that has grown past this many bytes is let go. */
const MOST_KEPT_BYTES = 2 ** 26;

interface Exports {
  readonly memory: WebAssembly.Memory;
  malloc(bytes: number): number;
  free(address: number): void;
  tjInitDecompress(): number;
  tjDestroy(handle: number): number;
  tjDecompress2(
    handle: number,
    jpeg: number,
    jpegBytes: number,
    pixels: number,
    width: number,
    pitch: number,
    height: number,
    format: number,
    flags: number,
  ): number;
}

let compiled: Promise<WebAssembly.Module> | undefined;
let idle: Exports | undefined;

/** Decodes a file to `shape`, which is its own size or that divided by 2, 4 or 8 and rounded up. */
export async function decompress(bytes: Uint8Array, shape: ImageShape): Promise<Uint8Array> {
  compiled ??= WebAssembly.compile(fromBase64(TURBOJPEG));
  const turbo = idle ?? (await instantiate(await compiled));
  // A failure unwinds the C stack without cleaning up, and so its instance is not used again.
  idle = undefined;
  const pixels = decompressWith(turbo, bytes, shape);
  if (turbo.memory.buffer.byteLength <= MOST_KEPT_BYTES) idle = turbo;
  return pixels;
}

async function instantiate(module: WebAssembly.Module): Promise<Exports> {
  const fail = (): never => {
    throw new Error('its data is damaged, or coded in a rare way');
  };
  const unused = Object.fromEntries(WebAssembly.Module.imports(module).map(({ name }) => [name, fail]));
  const noEnvironment = (...counts: number[]): number => {
    for (const address of counts) new DataView(turbo.memory.buffer).setUint32(address, 0);
    return 0;
  };
  const { exports } = await WebAssembly.instantiate(module, {
    env: { setjmp: () => 0, longjmp: fail },
    wasi_snapshot_preview1: { ...unused, environ_sizes_get: noEnvironment },
  });
  const turbo = exports as unknown as Exports;
  return turbo;
}

function decompressWith(
  turbo: Exports,
  bytes: Uint8Array,
  { width, height, channels }: ImageShape,
): Uint8Array {
  const format = PIXEL_FORMATS[channels];
  if (format === undefined) throw new Error(`it has ${channels} channels`);
  const size = width * height * channels;
  const [handle, input, output] = [turbo.tjInitDecompress(), turbo.malloc(bytes.length), turbo.malloc(size)];
  if (!handle || !input || !output) throw new Error('there is not enough memory');
  new Uint8Array(turbo.memory.buffer).set(bytes, input >>> 0);
  // Errors throw. The status tells only of warnings, such as stray bytes between segments, which viewers pass over.
  turbo.tjDecompress2(handle, input, bytes.length, output, width, 0, height, format, 0);
  const pixels = new Uint8Array(turbo.memory.buffer, output >>> 0, size).slice();
  turbo.tjDestroy(handle);
  turbo.free(input);
  turbo.free(output);
  return pixels;
}
