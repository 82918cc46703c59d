import { parseArgs } from 'node:util';
import { checkChoice } from '../dist/core/checks.js';
import { UsageError } from '../dist/core/errors.js';
import { drawWorkloads, type ImageSet, STANDARD_WORKLOADS, type Workload } from './workloads.js';

export const SUITES = [
  'training',
  'matmul',
  'prediction',
  'startup',
  'steadiness',
  'scaling',
  'tables',
  'browser',
] as const;
/** The suites behind docs/accuracy.md. */
export const ACCURACY_SUITES = ['catboost', 'svm', 'accuracy', 'lbfgs', 'catboost-best', 'best'] as const;
/** These need hardware, data or time that not everyone has, so they run only when named. */
const ON_REQUEST = ['gpu', ...ACCURACY_SUITES] as const;
const CONTENDERS = [
  'command',
  'library',
  'jax',
  'torch',
  'sklearn',
  'lightgbm',
  'catboost',
  'openpyxl',
  'calamine',
  'pillow',
  'tfjs',
  'jaxjs',
  'onnx',
] as const;

export type SuiteName = (typeof SUITES | typeof ON_REQUEST)[number];
export type ContenderName = (typeof CONTENDERS)[number];

export interface Options {
  readonly suites: readonly SuiteName[];
  readonly workloads: readonly Workload[];
  readonly contenders: readonly ContenderName[];
  readonly seed: number;
  readonly rounds: number;
  /** The seeds that each accuracy is the mean of. */
  readonly seeds: readonly number[];
  readonly nodes: readonly string[];
  readonly python: string;
  /** A folder of IDX files, or the set's own name. */
  readonly images: Readonly<Record<ImageSet, string>>;
  /** The folder of the accuracy suites' sets. */
  readonly data?: string;
  readonly small: boolean;
  /** Whether anything was left out, which makes the results unfit for the docs. */
  readonly partial: boolean;
}

const HELP = `Usage: npm run bench -- [options]

  --suite NAMES        ${SUITES.join(', ')}; or, only if named, ${ON_REQUEST}
  --workload NAMES     ${STANDARD_WORKLOADS.map(({ name }) => name).join(', ')},
                       drawn-1 to drawn-8, or the groups standard and drawn
  --contender NAMES    ${CONTENDERS.join(', ')}
  --seed N             draws the unfamiliar workloads (default 1)
  --rounds N           times each training run N times, taking turns, and keeps the best (default 1)
  --seeds N            takes each accuracy as the mean of N seeds (default 3)
  --node PATH          another Node to time; the newest runs the peers and the other suites (repeatable)
  --python PATH        the Python that has the peers (default python3)
  --mnist DIR          IDX files to use in place of a download
  --fashion-mnist DIR  likewise
  --data DIR           the public sets that accuracy is measured on: see docs/accuracy.md
  --small              shrinks the steadiness, scaling, tables and gpu suites, to try them out

NAMES are separated by commas; the default is all of them.`;

export function parseOptions(args: string[]): Options | { help: string } {
  const { values } = parseArgs({
    args,
    options: {
      suite: { type: 'string', multiple: true },
      workload: { type: 'string', multiple: true },
      contender: { type: 'string', multiple: true },
      seed: { type: 'string', default: '1' },
      rounds: { type: 'string', default: '1' },
      seeds: { type: 'string', default: '3' },
      node: { type: 'string', multiple: true, default: [] },
      python: { type: 'string', default: 'python3' },
      mnist: { type: 'string', default: 'mnist' },
      'fashion-mnist': { type: 'string', default: 'fashion-mnist' },
      data: { type: 'string' },
      small: { type: 'boolean', default: false },
      help: { type: 'boolean', short: 'h' },
    },
  });
  if (values.help) return { help: HELP };
  const seed = wholeNumber('--seed', values.seed, 0);
  const groups = { standard: STANDARD_WORKLOADS, drawn: drawWorkloads(seed) };
  const all = Object.values(groups).flat();
  const chosen = choose('--workload', values.workload, [
    ...Object.keys(groups),
    ...all.map(({ name }) => name),
  ]);
  return {
    suites: values.suite ? choose('--suite', values.suite, [...SUITES, ...ON_REQUEST]) : SUITES,
    workloads: Object.entries(groups).flatMap(([group, workloads]) =>
      workloads.filter(({ name }) => chosen.includes(group) || chosen.includes(name)),
    ),
    contenders: choose('--contender', values.contender, CONTENDERS),
    seed,
    rounds: wholeNumber('--rounds', values.rounds, 1),
    seeds: Array.from({ length: wholeNumber('--seeds', values.seeds, 1) }, (_, seed) => seed),
    nodes: [process.execPath, ...values.node],
    python: values.python,
    images: { mnist: values.mnist, 'fashion-mnist': values['fashion-mnist'] },
    data: values.data,
    small: values.small,
    partial: Boolean(values.small || values.workload || values.contender),
  };
}

function choose<Name extends string>(
  option: string,
  given: string[] | undefined,
  all: readonly Name[],
): Name[] {
  const names = given?.flatMap((list) => list.split(',')) ?? all;
  for (const name of names) checkChoice(option, name, all);
  return all.filter((name) => names.includes(name));
}

function wholeNumber(option: string, text: string, least: number): number {
  if (!/^\d+$/.test(text) || Number(text) < least) {
    throw new UsageError(`${option} takes a whole number from ${least}, not ${text}.`);
  }
  return Number(text);
}
