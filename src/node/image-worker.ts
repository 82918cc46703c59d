import { parentPort } from 'node:worker_threads';
import { readPictures } from '../data/images/images.js';
import { type ImageBatch, imageFile } from './image-files.js';

parentPort?.on('message', async ({ paths, size }: ImageBatch) => {
  parentPort?.postMessage(await readPictures(paths.map(imageFile), size).catch(() => undefined));
});
