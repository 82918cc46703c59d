// The tables suite's measures of workbooks and photos. The peers write the files, so without them there are none.

import { existsSync, renameSync } from 'node:fs';
import { dataPath } from '../data/prepare.js';
import type { Machine } from '../machine.js';
import { bestInTurns, run } from '../process.js';
import { type Comparison, formatNumber, seconds } from '../report/section.js';
import type { ReadingRun } from '../runners/read-file.js';

/** What steepest would choose for photos of 4 to 3. */
const SHRUNK = { width: 37, height: 28 };

/** A peer's way to read. */
interface Peer extends Pick<Comparison, 'against' | 'asCost'> {
  readonly settings: object;
}

export async function workbook(
  machine: Machine,
  csv: string,
  rows: number,
  problems: string[],
): Promise<Comparison[]> {
  if (!machine.has('openpyxl')) return [];
  const path = await written(machine, `records-${rows}.xlsx`, { work: 'write_workbook', csv, rows });
  const peers: Peer[] = [{ against: 'pandas', settings: { engine: 'openpyxl' } }];
  if (machine.has('calamine'))
    peers.push({ against: 'pandas with calamine', settings: { engine: 'calamine' } });
  const job = { work: 'read_workbook', path, column: 'balance' };
  return compare(machine, `Reading a workbook of ${formatNumber(rows)} rows`, job, peers, problems);
}

export async function photos(
  machine: Machine,
  folder: { count: number; width: number; height: number },
  problems: string[],
): Promise<Comparison[]> {
  if (!machine.has('pillow')) return [];
  const { count, width, height } = folder;
  const path = await written(machine, `photos-${count}-${width}`, { work: 'write_photos', ...folder });
  const peers: Peer[] = [
    { against: 'Pillow', settings: { tuned: false }, asCost: true },
    { against: 'Pillow with `draft`, on threads', settings: { tuned: true }, asCost: true },
  ];
  const job = { work: 'read_photos', path, column: 'x', ...SHRUNK };
  return compare(
    machine,
    `Reading ${formatNumber(count)} photos of ${width} x ${height}`,
    job,
    peers,
    problems,
  );
}

async function written(machine: Machine, name: string, job: object): Promise<string> {
  const [path, draft] = [dataPath(name), dataPath(`draft-${name}`)];
  if (existsSync(path)) return path;
  await run(machine.python('read_files', { ...job, path: draft }));
  renameSync(draft, path);
  return path;
}

async function compare(
  machine: Machine,
  measure: string,
  job: object,
  peers: readonly Peer[],
  problems: string[],
): Promise<Comparison[]> {
  const [{ result: ours }, ...theirs] = await bestInTurns<ReadingRun>([
    machine.runner('read-file', job),
    ...peers.map(({ settings }) => machine.python('read_files', { ...job, ...settings })),
  ]);
  return peers.map(({ against, asCost }, at) => {
    const { result } = theirs[at];
    // Rounding, and the edges of areas, move a mean pixel by well under one level.
    if (result.rows !== ours.rows || !(Math.abs(result.mean - ours.mean) < 1))
      problems.push(
        `${measure}: ${against} found ${result.rows} with a mean of ${result.mean}, steepest ${ours.rows} with ${ours.mean}.`,
      );
    return { measure, ours: seconds(ours.seconds), against, theirs: result.seconds, asCost };
  });
}
