import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Browser, Page } from 'playwright-core';
import { firstRows } from '../contenders.js';
import { prepareJob, withFirstWeights } from '../data/prepare.js';
import { bestWarmEpoch, lossMismatch } from '../epochs.js';
import type { Machine } from '../machine.js';
import type { Options } from '../options.js';
import { ROOT } from '../paths.js';
import { runJson } from '../process.js';
import { type Comparison, comparisonTable, formatNumber, type Section, seconds } from '../report/section.js';
import { readExamples, readWeights, type TrainingJob, type TrainingRun } from '../runners/job.js';
import type { PageApi } from '../runners/page.js';
import { classCount, STANDARD_WORKLOADS } from '../workloads.js';

/** What is used of the tests' `browser.js`. */
interface Harness {
  readonly ISOLATED: object;
  launchChromium(): Promise<Browser>;
  openPage(browser: Browser, options: object): Promise<{ page: Page }>;
}

/** The best warm epochs in seconds, and steepest's longest pause. */
type Times = Record<'node' | 'page' | 'tfjs' | 'pause', number>;

/** The page's global, for the functions that run there. */
declare const api: PageApi;

const TFJS_SCRIPTS = ['tfjs/dist/tf.min.js', 'tfjs-backend-wasm/dist/tf-backend-wasm.min.js'];

export async function browser(machine: Machine, options: Options): Promise<Section> {
  const harness: Harness = await import(pathToFileURL(join(ROOT, 'test/support/browser.js')).href);
  const chromium = await harness.launchChromium();
  const comparisons: Comparison[] = [];
  const pauses: string[] = [];
  const problems = new Set<string>();
  try {
    for (const workload of options.workloads.filter((each) => STANDARD_WORKLOADS.includes(each))) {
      const job = await withFirstWeights(await prepareJob(workload, options));
      const setUp = { ...pageFor(job, machine.has('tfjs')), headers: harness.ISOLATED };
      const open = async (): Promise<Page> => (await harness.openPage(chromium, setUp)).page;
      const rounds: Times[] = [];
      while (rounds.length < options.rounds) rounds.push(await race(machine, job, open, problems));
      const best = (name: keyof Times): number => Math.min(...rounds.map((times) => times[name]));
      const shared = { measure: job.name, ours: seconds(best('page')) };
      comparisons.push(
        {
          ...shared,
          against: `Node ${machine.nodes[0].major}`,
          theirs: best('node'),
          asCost: true,
        },
        { ...shared, against: 'TF.js', theirs: best('tfjs') },
      );
      pauses.push(`${job.name} ${formatNumber(1000 * best('pause'))} ms`);
    }
    const summary = `An epoch in Chromium ${chromium.version()}. The longest pause: ${pauses.join(', ')}.`;
    return { blocks: [comparisonTable(comparisons), summary], problems: [...problems] };
  } finally {
    await chromium.close();
  }
}

function pageFor(job: TrainingJob, withTfjs: boolean): object {
  const { x, y } = readExamples(job);
  const arrays = [
    ['x', x] as const,
    ['y', y] as const,
    ...readWeights(job).map((values, at) => [`weights-${at}`, values] as const),
  ];
  const scripts = [...(withTfjs ? TFJS_SCRIPTS : []), 'main.js'].map(
    (path) => `<script src="${path}"></script>`,
  );
  return {
    source: "import { api } from './.bench/runners/page.js'; globalThis.api = api;",
    folder: join(ROOT, 'bench/peers/node_modules/@tensorflow'),
    files: {
      'index.html': `<!doctype html><meta charset="utf-8">${scripts.join('')}`,
      ...Object.fromEntries(arrays.map(([name, values]) => [name, new Uint8Array(values.buffer)])),
    },
  };
}

/** One run of each contender. A run whose loss is not Node's adds to `problems`. */
async function race(
  machine: Machine,
  job: TrainingJob,
  open: () => Promise<Page>,
  problems: Set<string>,
): Promise<Times> {
  const check = (title: string, run: TrainingRun, reference: TrainingRun): void => {
    const mismatch = lossMismatch(run, reference, classCount(job));
    if (mismatch) problems.add(`${job.name}, ${title}: ${mismatch}.`);
  };
  const inNode = async (given: TrainingJob): Promise<TrainingRun> =>
    (await runJson<TrainingRun>(machine.runner('train-library', { ...given, run: { backend: 'wasm' } })))
      .result;
  const node = await inNode(job);
  let page = await open();
  const ours = await page.evaluate((given) => api.steepest(given), job);
  check('Chromium', ours, node);

  const tfjs: number[] = [];
  if (machine.has('tfjs')) {
    const short = firstRows(job);
    const reference = await inNode(short);
    for (const threads of new Set([1, availableParallelism()])) {
      if (tfjs.length > 0) page = await page.close().then(open);
      const run = await page.evaluate(([given, count]) => api.tfjs(given, count), [short, threads] as const);
      check(`TF.js on ${run.setting}`, run, reference);
      tfjs.push((bestWarmEpoch(run) * job.rows) / short.rows);
      console.error(`${job.name}, TF.js: ${formatNumber(1000 * tfjs[tfjs.length - 1])} ms (${run.setting})`);
    }
  }
  await page.close();
  return {
    node: bestWarmEpoch(node),
    page: bestWarmEpoch(ours),
    tfjs: tfjs.length > 0 ? Math.min(...tfjs) : Number.NaN,
    pause: ours.longestPause,
  };
}
