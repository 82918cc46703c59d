import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { folderOf } from '../accuracy-sets.js';
import type { Machine } from '../machine.js';
import type { Options } from '../options.js';
import { runJson } from '../process.js';
import { PUBLIC_TABLES, PUBLIC_TEXTS, type PublicSet } from '../public-sets.js';
import {
  formatNumber,
  formatPercent,
  formatQuantity,
  type Section,
  seconds,
  table,
} from '../report/section.js';
import type { SetJob, SetResult } from '../runners/train-set.js';
import { geometricMean, mean, median } from '../statistics.js';

type PeerResult = Pick<SetResult, 'seconds' | 'error' | 'accuracy'>;

const NO_PEER = { seconds: Number.NaN, error: Number.NaN };
/** Two suites compare with CatBoost, which takes minutes. */
const peerResults = new Map<PublicSet, PeerResult>();

/** A preset on the tables, beside CatBoost at its defaults. */
export function againstCatBoost(
  preset: 'auto' | 'best',
): (machine: Machine, options: Options) => Promise<Section> {
  return async (machine, options) => {
    const results: { set: PublicSet; ours: Required<SetResult>; theirs: PeerResult; ratio: number }[] = [];
    for (const set of PUBLIC_TABLES) {
      const theirs = await runPeer(machine, options, 'catboost', set);
      const ours = await runSeeds(machine, options, set, preset);
      results.push({ set, ours, theirs, ratio: ours.error / theirs.error });
    }
    const rows = results.map(({ set, ours, theirs, ratio }) => [
      `${set.name}, ${set.task === 'regress' ? 'RMSE' : 'log loss'}`,
      ...[ours.error, theirs.error].map(writeError),
      ratio.toFixed(3),
      ...[ours.seconds, theirs.seconds, ours.rowSeconds].map(writeTime),
      writeSize(ours.exportBytes),
    ]);
    const ratios = results.map(({ ratio }) => ratio);
    const total = (side: 'ours' | 'theirs'): string =>
      writeTime(results.reduce((sum, result) => sum + result[side].seconds, 0));
    const summary = [
      geometricMean(ratios).toFixed(3),
      `${ratios.filter((ratio) => ratio < 1).length} of ${ratios.length}`,
      Math.max(...ratios).toFixed(3),
      total('ours'),
      total('theirs'),
      writeTime(median(results.map(({ ours }) => ours.rowSeconds))),
    ];
    return {
      blocks: [
        table(
          [
            'Geometric mean of the ratios',
            'Wins',
            'Worst ratio',
            'Total time',
            "CatBoost's",
            'Median for one row',
          ],
          [summary],
        ),
        table(['Set', `\`${preset}\``, 'CatBoost', 'Ratio', 'Time', 'Its time', 'One row', 'Export'], rows),
      ],
    };
  };
}

/** `auto` on the texts, beside scikit-learn's linear SVM. */
export async function againstSvm(machine: Machine, options: Options): Promise<Section> {
  const rows: string[][] = [];
  for (const set of PUBLIC_TEXTS) {
    const theirs = await runPeer(machine, options, 'sklearn', set);
    const ours = await runSeeds(machine, options, set, 'auto');
    rows.push([
      set.name,
      ...[ours, theirs].map(({ accuracy }) => (accuracy === undefined ? '-' : formatPercent(accuracy))),
      ...[ours.seconds, theirs.seconds].map(writeTime),
      writeSize(ours.fileBytes),
    ]);
  }
  return { blocks: [table(['Set', '`auto`', 'Linear SVM', 'Time', 'Its time', 'Model file'], rows)] };
}

function filesOf({ name }: PublicSet, options: Options): SetJob['files'] {
  const folders = (['benchmark', 'text'] as const).map((kind) => folderOf({ kind, name }, options));
  const find = (part: string): string => {
    const paths = folders.flatMap((folder) =>
      [`${part}.csv`, `${part}.csv.gz`].map((file) => join(folder, file)),
    );
    return paths.find(existsSync) ?? paths[0];
  };
  return [find('train'), find('test')];
}

async function runPeer(
  machine: Machine,
  options: Options,
  peer: 'catboost' | 'sklearn',
  set: PublicSet,
): Promise<PeerResult> {
  if (!machine.has(peer)) return NO_PEER;
  const job = { ...set, files: filesOf(set, options), peer };
  const result =
    peerResults.get(set) ?? (await runJson<PeerResult>(machine.python('public_peers', job))).result;
  peerResults.set(set, result);
  return result;
}

/** The mean of each measure, but the largest of the sizes. */
async function runSeeds(
  machine: Machine,
  options: Options,
  set: PublicSet,
  preset: SetJob['preset'],
): Promise<Required<SetResult>> {
  const runs: SetResult[] = [];
  for (const seed of options.seeds) {
    const job: SetJob = { ...set, files: filesOf(set, options), preset, seed, timesRow: runs.length === 0 };
    runs.push((await runJson<SetResult>(machine.runner('train-set', job))).result);
  }
  const all = (measure: keyof SetResult): number[] => runs.flatMap((run) => run[measure] ?? []);
  return {
    seconds: mean(all('seconds')),
    error: mean(all('error')),
    accuracy: mean(all('accuracy')),
    rowSeconds: mean(all('rowSeconds')),
    fileBytes: Math.max(...all('fileBytes')),
    exportBytes: Math.max(...all('exportBytes')),
  };
}

const writeTime = (value: number): string => formatQuantity(seconds(value));
const writeSize = (bytes: number): string => `${formatNumber(bytes / 1e6)} MB`;
const writeError = (value: number): string =>
  Number.isFinite(value) ? value.toLocaleString('en', { maximumSignificantDigits: 4 }) : '-';
