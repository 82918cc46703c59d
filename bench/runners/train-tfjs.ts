import { requirePeer } from '../paths.js';
import {
  printResult,
  readExamples,
  readJob,
  readWeights,
  type TrainingJob,
  type TrainingRun,
} from './job.js';
import { trainTfjs } from './tfjs.js';

const job = readJob<TrainingJob>();
const tf = requirePeer('@tensorflow/tfjs');
requirePeer('@tensorflow/tfjs-backend-wasm');
printResult<TrainingRun>({ history: await trainTfjs(tf, job, readExamples(job), readWeights(job)) });
