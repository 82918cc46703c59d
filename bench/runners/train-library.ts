import { trainWorkload } from '../steepest.js';
import { printResult, readExamples, readJob, type TrainingJob, type TrainingRun } from './job.js';

const job = readJob<TrainingJob>();
const { history } = await trainWorkload(job, readExamples(job), job.run);
printResult<TrainingRun>({ history });
