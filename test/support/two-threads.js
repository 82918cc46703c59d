// A user's program that reports how it ran. It imports only the package, so that it runs in every runtime and bundler.

import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import { chooseBackend } from 'steepest';
import { threadedData, trainThreaded, weightsOf } from './threaded.js';

const jobs = [];
const { postMessage } = Worker.prototype;
Worker.prototype.postMessage = function (message) {
  if (message.group) jobs.push(message);
  postMessage.call(this, message);
};

/** It shows in the scratch memory that the second thread alone writes to. */
const hasComputed = ({ memory, group: { scratch, scratchBytes } }) =>
  new Uint8Array(memory.buffer, scratch + scratchBytes, scratchBytes).some(Boolean);

async function report() {
  const hasCores = availableParallelism() > 1;
  const alone = await trainThreaded({ threads: 1 });
  let model;
  // A worker may take longer to start than one training takes.
  for (let tries = hasCores ? 50 : 1; tries > 0 && !jobs.some(hasComputed); tries--)
    model = await trainThreaded({ threads: 2 });
  return {
    backend: model.backend,
    limitation: chooseBackend().limitation,
    usedEveryThread: !hasCores || jobs.some(hasComputed),
    sameOnOneThread: String(weightsOf(model)) === String(weightsOf(alone)),
    learned: model.evaluate(threadedData()).accuracy > 0.99,
  };
}

// CommonJS has no `await` at its top level.
report().then((facts) => console.log(JSON.stringify(facts)));
