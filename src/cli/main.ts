#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import { SteepestError, UsageError } from '../core/errors.js';
import { guardTemporaryFiles } from '../node/write.js';
import { COMMANDS } from './commands.js';
import { notes, results } from './display/screen.js';
import { parseArguments } from './parse.js';
import { exitOnSignal, INTERRUPTED, Interruption } from './signals.js';
import { standardOutput } from './standard-output.js';

async function main([name, ...args]: readonly string[]): Promise<void> {
  if (name === 'help' && args.length > 0) return main([args[0], '--help']);
  if (name === '--version' || name === '-v') {
    const manifest = readFileSync(new URL('../../package.json', import.meta.url), 'utf8');
    return results.print([JSON.parse(manifest).version]);
  }
  if ([undefined, 'help', '--help', '-h'].includes(name)) {
    const screen = name ? results : notes;
    process.exitCode = name ? 0 : 2;
    return screen.print(...(await import('./help.js')).generalHelp(screen));
  }
  if (!Object.hasOwn(COMMANDS, name)) {
    throw new UsageError(
      `${JSON.stringify(name)} is not a command. The commands are ${Object.keys(COMMANDS).join(', ')}.`,
    );
  }
  const command = COMMANDS[name];
  const { operands, flags } = parseArguments(name, command, args);
  if (flags.help) return results.print(...(await import('./help.js')).commandHelp(results, name, command));
  await (await command.load()).run(operands, flags);
}

// Work goes on, and its files are written, even when nobody reads the results or the progress any more.
for (const stream of [standardOutput, process.stderr]) stream.on('error', () => {});
standardOutput.once('error', (error: NodeJS.ErrnoException) => {
  // A reader that has seen enough, such as `head`, is no failure.
  if (error.code === 'EPIPE') return;
  notes.fail(`cannot write to standard output: ${error.message}.`);
  process.exitCode = 1;
});
guardTemporaryFiles(exitOnSignal);

try {
  await main(process.argv.slice(2));
} catch (error) {
  if (!(error instanceof SteepestError)) throw error;
  notes.fail(error.message);
  process.exitCode = error instanceof Interruption ? INTERRUPTED : error instanceof UsageError ? 2 : 1;
}
