import { basename, dirname, resolve } from 'node:path';
import { printable } from '../core/format.js';
import type { Table } from '../data/table.js';
import type { Model } from '../model/model.js';
import { STANDARD_INPUT } from '../node/open-file.js';
import { writeAtomically } from '../node/write.js';
import type { ReportOptions } from '../report/index.js';
import { notes, results } from './display/screen.js';
import type { Flags } from './options.js';

/** Writes the page that `--report` asks for, if it does. `source` is the data that the page is named after. */
export async function writeReport(
  { report: path, json, backend, threads }: Flags,
  model: Model,
  source: string,
  table: Table,
  options: Pick<ReportOptions, 'role' | 'rows' | 'fold'> = {},
): Promise<void> {
  if (path === undefined) return;
  const { report } = await import('../report/index.js');
  const title = source === STANDARD_INPUT ? undefined : titleOf(source);
  const command = commandLine(process.argv.slice(2));
  await writeAtomically(
    path,
    new TextEncoder().encode(report(model, table, { ...options, title, command, backend, threads })),
  );
  (json ? notes : results).print([`Wrote the report to ${printable(path)}`]);
}

/** The data's name, after its folder's if that was typed and says more. */
function titleOf(source: string): string {
  const [name, folder] = [basename(resolve(source)), basename(dirname(source))];
  return /^(train|test|val|data)/i.test(name) && /\w/.test(folder) ? `${folder}/${name}` : name;
}

/** The command as a POSIX shell reads it. A mirror's address may hold a password, and changes no result. */
function commandLine(args: readonly string[]): string {
  const kept = args.filter((arg, at) => !/^--mirror(=|$)/.test(arg) && args[at - 1] !== '--mirror');
  const quoted = kept.map((arg) =>
    /^[\w.,:/=+@%-]+$/.test(arg) ? arg : `'${arg.replaceAll("'", "'\\''")}'`,
  );
  return ['steepest', ...quoted].join(' ');
}
