// The script of the browser suite's page. TensorFlow.js comes from script tags beside it.

import type { Examples } from '../data/synthetic.js';
import { trainWorkload } from '../steepest.js';
import type { TrainingJob, TrainingRun } from './job.js';
import { type TensorFlow, trainTfjs } from './tfjs.js';

export interface PageRun extends TrainingRun {
  /** The longest time between two turns of the event loop, in seconds. */
  readonly longestPause: number;
}

export interface PageApi {
  steepest(job: TrainingJob): Promise<PageRun>;
  /** Once a page, since its threads are fixed when it starts. */
  tfjs(job: TrainingJob, threads: number): Promise<TrainingRun>;
}

declare const tf: TensorFlow & { wasm: { setThreadsCount(count: number): void; getThreadsCount(): number } };

async function bytesAt(address: string): Promise<ArrayBuffer> {
  return (await fetch(address)).arrayBuffer();
}

async function examplesOf({ data, rows, layers }: TrainingJob): Promise<Examples> {
  const Values = data === 'synthetic' ? Float32Array : Uint8Array;
  return {
    x: new Values(await bytesAt('x'), 0, rows * layers[0]),
    y: new Int32Array(await bytesAt('y'), 0, rows),
  };
}

export const api: PageApi = {
  async steepest(job) {
    const examples = await examplesOf(job);
    let [last, longest] = [performance.now(), 0];
    const turn = (): void => {
      longest = Math.max(longest, performance.now() - last);
      last = performance.now();
    };
    const timer = setInterval(turn);
    const { history } = await trainWorkload(job, examples);
    clearInterval(timer);
    turn();
    return { history, longestPause: longest / 1000 };
  },

  async tfjs(job, threads) {
    const weights = job.layers
      .slice(1)
      .map(async (_, layer) => new Float32Array(await bytesAt(`weights-${layer}`)));
    tf.wasm.setThreadsCount(threads);
    const history = await trainTfjs(tf, job, await examplesOf(job), await Promise.all(weights));
    return { history, setting: `${tf.wasm.getThreadsCount()} threads` };
  },
};
