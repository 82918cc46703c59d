import { Machine } from './machine.js';
import { type Options, parseOptions, type SuiteName } from './options.js';
import { saveResults } from './report/results.js';
import type { Section } from './report/section.js';
import { accuracy, best } from './suites/accuracy.js';
import { browser } from './suites/browser.js';
import { gpu } from './suites/gpu.js';
import { lbfgs } from './suites/lbfgs.js';
import { matmul } from './suites/matmul.js';
import { prediction } from './suites/prediction.js';
import { againstCatBoost, againstSvm } from './suites/public-sets.js';
import { scaling } from './suites/scaling.js';
import { startup } from './suites/startup.js';
import { steadiness } from './suites/steadiness.js';
import { tables } from './suites/tables.js';
import { training } from './suites/training.js';

type Suite = (machine: Machine, options: Options) => Promise<Section>;

const suites: Record<SuiteName, Suite> = {
  training,
  matmul,
  prediction,
  startup,
  steadiness,
  scaling,
  tables,
  browser,
  gpu,
  catboost: againstCatBoost('auto'),
  'catboost-best': againstCatBoost('best'),
  svm: againstSvm,
  accuracy,
  lbfgs,
  best,
};

async function runSuite(name: SuiteName, machine: Machine, options: Options): Promise<void> {
  console.log(`\n## ${name}\n`);
  const start = performance.now();
  const { blocks, problems = [], bars } = await suites[name](machine, options);
  const section = {
    blocks: [...blocks, ...problems.map((problem) => `**Failed:** ${problem}`), machine.takeDescription()],
    bars,
  };
  console.log(section.blocks.join('\n\n'));
  console.error(`(${Math.round((performance.now() - start) / 1000)} s)`);
  if (problems.length > 0) process.exitCode = 1;
  if (!options.partial) saveResults(name, section);
}

function fail(error: unknown): void {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}

try {
  const options = parseOptions(process.argv.slice(2));
  if ('help' in options) console.log(options.help);
  else {
    const machine = new Machine(options);
    // A suite that fails does not cost the others their results.
    for (const name of options.suites) await runSuite(name, machine, options).catch(fail);
  }
} catch (error) {
  fail(error);
}
