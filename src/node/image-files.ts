import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { type ImageFile, type ImageSize, readPictures } from '../data/images/images.js';
import type { Picture } from '../data/images/picture.js';
import { explain } from './file-error.js';
import { host } from './host.js';

/** Each thread holds a whole decoded photograph, so their number bounds the memory. */
const MOST_THREADS = 8;
/** A thread takes about this long to start and warm up, in milliseconds. */
const WORTH_A_THREAD = 200;
const MILLISECONDS_A_BATCH = 30;

export interface ImageBatch {
  readonly paths: readonly string[];
  readonly size: ImageSize;
}

export function imageFile(name: string): ImageFile {
  const bytes = async (): Promise<Uint8Array> => {
    // Reading a small file synchronously is several times faster; the pause keeps the event loop turning.
    await setImmediate();
    try {
      return readFileSync(name);
    } catch (error) {
      throw explain(error, `cannot read ${name}`);
    }
  };
  return { name, bytes };
}

/** Like `readPictures`, for files on disk, but with other threads joining in when there proves to be enough work. */
export async function readPicturesOnThreads(
  files: readonly ImageFile[],
  size: ImageSize,
): Promise<Picture[]> {
  const batches: (Picture[] | undefined)[] = [];
  const starts: number[] = [];
  let next = 0;
  let step = 1;
  const work = async (
    read: (some: readonly ImageFile[]) => Promise<Picture[] | undefined>,
  ): Promise<void> => {
    while (next < files.length) {
      const batch = starts.push(next) - 1;
      next += step;
      batches[batch] = await read(files.slice(starts[batch], next));
      if (!batches[batch]) return;
    }
  };
  const workers: Worker[] = [];
  const helping: Promise<void>[] = [];
  const threads = Math.min(host.cores(), MOST_THREADS);
  try {
    await work(async (some) => {
      const started = performance.now();
      const pictures = await readPictures(some, size);
      const each = (performance.now() - started) / some.length;
      step = Math.min(2 * step, Math.ceil(MILLISECONDS_A_BATCH / each));
      // The first images are slow while the decoder loads and warms up, and of small ones that is most of the time.
      const isTelling = next > 8 || (next > 1 && each > MILLISECONDS_A_BATCH / 2);
      const left = isTelling ? each * (files.length - next) : 0;
      while (workers.length + 1 < Math.min(threads, Math.floor(left / WORTH_A_THREAD))) {
        const worker = new Worker(new URL('./image-worker.js', import.meta.url), { execArgv: [] });
        workers.push(worker);
        helping.push(work((others) => ask(worker, { paths: others.map(({ name }) => name), size })));
      }
      return pictures;
    });
    await Promise.all(helping);
  } finally {
    next = files.length;
    for (const worker of workers) void worker.terminate();
  }
  // What a thread failed at is done again here, where a bad file gives its proper error.
  for (const [batch, start] of starts.entries()) {
    batches[batch] ??= await readPictures(files.slice(start, starts[batch + 1]), size);
  }
  return (batches as Picture[][]).flat();
}

async function ask(worker: Worker, batch: ImageBatch): Promise<Picture[] | undefined> {
  worker.postMessage(batch);
  const [pictures] = await once(worker, 'message').catch(() => []);
  return pictures;
}
