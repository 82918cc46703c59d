import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { DOWNLOADS } from './paths.js';

export type Argv = readonly string[];

export interface Finished {
  readonly output: string;
  readonly seconds: number;
  /** Peak resident memory. NaN where GNU time is not installed. */
  readonly mebibytes: number;
}

// These would tie OpenBLAS to an older CPU's kernels.
const { OPENBLAS_CORETYPE: _core, OPENBLAS_L2_SIZE: _cache, ...inherited } = process.env;
const environment = { ...inherited, STEEPEST_CACHE: DOWNLOADS };

/** A process's own peak includes its parent's size at the fork, so a small parent has to measure it. */
const GNU_TIME = ['time', '--quiet', '--format=\npeak %M'];
export const measuresMemory: boolean = outputOf([...GNU_TIME, 'true']) !== undefined;

/** What a quick command prints, or nothing if it is missing or fails. */
export function outputOf([command, ...args]: Argv): string | undefined {
  const { status, stdout } = spawnSync(command, args, { encoding: 'utf8', env: environment });
  return status === 0 ? stdout.trim() : undefined;
}

export async function run(argv: Argv, output: 'pipe' | 'ignore' = 'pipe'): Promise<Finished> {
  const [command, ...args] = measuresMemory ? [...GNU_TIME, ...argv] : argv;
  const start = performance.now();
  const child = spawn(command, args, { env: environment, stdio: ['ignore', output, 'pipe'] });
  const read = (stream: NodeJS.ReadableStream | null): Promise<string> | string =>
    stream ? text(stream) : '';
  const [[status], stdout, stderr] = await Promise.all([
    once(child, 'close'),
    read(child.stdout),
    read(child.stderr),
  ]);
  const seconds = (performance.now() - start) / 1000;
  const [notes, kibibytes] = stderr.split(/\npeak (\d+)\n$/);
  if (status !== 0) throw new Error(`${argv.join(' ')}\nended with status ${status}:\n${notes.trim()}`);
  return { output: stdout, seconds, mebibytes: Number(kibibytes) / 1024 };
}

/** Runs a process that prints one JSON object. */
export async function runJson<Result>(argv: Argv): Promise<Finished & { readonly result: Result }> {
  const finished = await run(argv);
  return { ...finished, result: JSON.parse(finished.output) };
}

/** The quickest of a few runs, one after another. */
export async function quickest<Run extends Finished>(
  times: number,
  attempt: () => Promise<Run>,
): Promise<Run> {
  let best = await attempt();
  for (let time = 1; time < times; time++) {
    const next = await attempt();
    if (next.seconds < best.seconds) best = next;
  }
  return best;
}

const TURNS = 3;

/** Runs each program a fixed number of times, taking turns, and gives the quickest run of each. */
export async function bestInTurns<Result extends { readonly seconds: number }>(
  programs: readonly Argv[],
): Promise<{ result: Result; mebibytes: number }[]> {
  const best: { result: Result; mebibytes: number }[] = [];
  for (let turn = 0; turn < TURNS; turn++) {
    for (const [at, argv] of programs.entries()) {
      const latest = await runJson<Result>(argv);
      if (turn === 0 || latest.result.seconds < best[at].result.seconds) best[at] = latest;
    }
  }
  return best;
}
