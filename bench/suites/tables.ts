import { existsSync } from 'node:fs';
import { type CsvKind, CUSTOMERS, PENGUINS, READINGS, writeCsv } from '../data/csv.js';
import { dataPath, generatorStamp } from '../data/prepare.js';
import type { Machine } from '../machine.js';
import type { Options } from '../options.js';
import { bestInTurns, run, runJson } from '../process.js';
import { type Comparison, comparisonTable, mebibytes, type Section, seconds } from '../report/section.js';
import type { EncodingRun } from '../runners/encode-table.js';
import type { RowRun } from '../runners/predict-row.js';
import { lowest } from '../statistics.js';
import { photos, workbook } from './files.js';

const PANDAS = 'pandas and scikit-learn';
const GENTOO = {
  island: 'Biscoe',
  bill_length_mm: 47.2,
  bill_depth_mm: 14.9,
  flipper_length_mm: 216,
  body_mass_g: 5050,
  sex: 'female',
  year: 2008,
};

export async function tables(machine: Machine, options: Options): Promise<Section> {
  const megabytes = options.small ? 10 : 200;
  const problems: string[] = [];
  const comparisons = [
    ...(await encoding(machine, CUSTOMERS, megabytes, problems)),
    ...(await encoding(machine, READINGS, megabytes, problems)),
    ...(await workbook(machine, csvFile(CUSTOMERS, megabytes / 10).path, 500 * megabytes, problems)),
    ...(await photos(machine, { count: 10 * megabytes, width: 640, height: 480 }, problems)),
    ...(await photos(machine, { count: Math.ceil(megabytes / 4) * 2, width: 4000, height: 3000 }, problems)),
    await streaming(machine, megabytes),
    await oneRow(machine, problems),
  ];
  return { blocks: [comparisonTable(comparisons)], problems };
}

function csvFile(kind: CsvKind, megabytes: number): { path: string; target: string } {
  const path = dataPath(`${kind.name}-${megabytes}-${generatorStamp('csv')}.csv`);
  if (!existsSync(path)) writeCsv(path, kind, megabytes * 1e6);
  return { path, target: kind.target };
}

async function encoding(
  machine: Machine,
  kind: CsvKind,
  megabytes: number,
  problems: string[],
): Promise<Comparison[]> {
  const file = csvFile(kind, megabytes);
  const engines = machine.has('sklearn') ? ['c', 'pyarrow'] : [];
  const [tenth, ours, ...theirs] = await bestInTurns<EncodingRun>([
    machine.runner('encode-table', csvFile(kind, megabytes / 10)),
    machine.runner('encode-table', file),
    ...engines.map((engine) => machine.python('tables_sklearn', { ...file, engine })),
  ]);
  // steepest adds columns that mark empty cells, so it may be the wider of the two, but never the narrower.
  for (const { result } of theirs) {
    if (result.rows === ours.result.rows && result.columns <= ours.result.columns) continue;
    problems.push(
      `pandas made ${result.rows} x ${result.columns}, steepest ${ours.result.rows} x ${ours.result.columns}.`,
    );
  }
  const time = {
    measure: `Reading and encoding ${megabytes} MB of ${kind.name}`,
    ours: seconds(ours.result.seconds),
  };
  const memory = { measure: 'Its peak memory', ours: mebibytes(ours.mebibytes) };
  const smaller = { against: `${megabytes / 10} MB`, asCost: true };
  return [
    {
      ...time,
      against: PANDAS,
      theirs: lowest(theirs.map(({ result }) => result.seconds)),
    },
    {
      ...memory,
      against: PANDAS,
      theirs: lowest(theirs.map((peer) => peer.mebibytes)),
    },
    { ...time, ...smaller, theirs: tenth.result.seconds },
    { ...memory, ...smaller, theirs: tenth.mebibytes },
  ];
}

async function streaming(machine: Machine, megabytes: number): Promise<Comparison> {
  const model = dataPath('customers.safetensors');
  const { path, target } = csvFile(CUSTOMERS, 1);
  await run(
    machine.command('train', path, '--target', target, '--hidden', '64', '--epochs', '1', '--out', model),
  );
  const peak = async (size: number): Promise<number> =>
    (await run(machine.command('predict', model, csvFile(CUSTOMERS, size).path), 'ignore')).mebibytes;
  return {
    measure: `Peak memory of \`steepest predict\` on ${megabytes} MB`,
    ours: mebibytes(await peak(megabytes)),
    against: `${megabytes / 10} MB`,
    theirs: await peak(megabytes / 10),
  };
}

async function oneRow(machine: Machine, problems: string[]): Promise<Comparison> {
  const job = { ...csvFile(PENGUINS, 0.015), hidden: [100], row: GENTOO };
  const { result: ours } = await runJson<RowRun>(machine.runner('predict-row', job));
  const theirs = machine.has('sklearn')
    ? [(await runJson<RowRun>(machine.python('tables_sklearn', job))).result]
    : [];
  for (const { prediction } of [ours, ...theirs]) {
    if (prediction !== 'Gentoo') problems.push(`A typical Gentoo was predicted as ${prediction}.`);
  }
  return {
    measure: 'Predicting one raw row',
    ours: seconds(ours.seconds),
    against: PANDAS,
    theirs: lowest(theirs.map((peer) => peer.seconds)),
  };
}
