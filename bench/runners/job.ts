import { closeSync, openSync, readFileSync, readSync } from 'node:fs';
import type { TrainOptions } from 'steepest';
import { NPY_HEADER_BYTES } from '../data/npy.js';
import type { Examples } from '../data/synthetic.js';
import type { Workload } from '../workloads.js';

/** A workload with its files. Each runner is a process that takes a job as JSON and prints its result as JSON. */
export interface TrainingJob extends Workload {
  readonly x: string;
  readonly y: string;
  /** The image set's folder or name, which the command reads in place of `x` and `y`. */
  readonly images?: string;
  /** Every layer's first weights, inputs by outputs, as raw float32. */
  readonly weights?: string;
  /** Where the library runs. */
  readonly run?: Pick<TrainOptions, 'backend' | 'threads'>;
}

export interface Epoch {
  readonly seconds: number;
  readonly loss: number;
}

export interface TrainingRun {
  readonly history: readonly Epoch[];
  /** What the contender found quickest. */
  readonly setting?: string;
}

export function readJob<Job>(): Job {
  return JSON.parse(process.argv[2]);
}

export function printResult<Result>(result: Result): void {
  console.log(JSON.stringify(result));
}

export function readExamples({ data, rows, layers, x, y }: TrainingJob): Examples {
  const Values = data === 'synthetic' ? Float32Array : Uint8Array;
  return { x: fill(new Values(rows * layers[0]), x), y: fill(new Int32Array(rows), y) };
}

function fill<Values extends ArrayBufferView>(values: Values, path: string): Values {
  const file = openSync(path, 'r');
  for (let at = 0; at < values.byteLength; ) {
    const piece = new Uint8Array(values.buffer, at, Math.min(values.byteLength - at, 2 ** 30));
    const read = readSync(file, piece, 0, piece.length, NPY_HEADER_BYTES + at);
    if (read === 0) throw new Error(`${path} is too short; delete it.`);
    at += read;
  }
  closeSync(file);
  return values;
}

export function readWeights({ weights = '', layers }: TrainingJob): Float32Array[] {
  const all = new Float32Array(new Uint8Array(readFileSync(weights)).buffer);
  let end = 0;
  return layers.slice(1).map((outputs, index) => {
    const start = end;
    end += layers[index] * outputs;
    return all.slice(start, end);
  });
}
