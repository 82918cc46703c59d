import { requirePeer } from '../paths.js';
import { readJob } from './job.js';
import { type PredictionJob, timePrediction } from './prediction-job.js';

interface Session {
  readonly inputNames: string[];
  readonly outputNames: string[];
  run(inputs: object): Promise<Record<string, { data: Float32Array }>>;
}

interface OnnxRuntime {
  readonly InferenceSession: { create(path: string, options: object): Promise<Session> };
  readonly Tensor: new (type: 'float32', values: Float32Array, shape: number[]) => object;
}

const job = readJob<PredictionJob>();
const { InferenceSession, Tensor }: OnnxRuntime = requirePeer('onnxruntime-node');
const session = await InferenceSession.create(job.model, {
  graphOptimizationLevel: 'all',
  intraOpNumThreads: job.threads,
});
const [[input], [output]] = [session.inputNames, session.outputNames];
await timePrediction(
  job,
  (values, rows) => session.run({ [input]: new Tensor('float32', values, [rows, job.layers[0]]) }),
  (answer) => answer[output].data,
);
