// Runs the files test/*/*.KIND.js. Node 20 expands no pattern, and on Windows neither does the shell.
// Usage: node scripts/run-tests.js KIND [flags for node --test]

import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';

const [kind, ...flags] = process.argv.slice(2);
const files = readdirSync('test', { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .flatMap(({ name }) => readdirSync(join('test', name)).map((file) => join('test', name, file)))
  .filter((path) => path.endsWith(`.${kind}.js`))
  .sort();
if (files.length === 0) throw new Error(`There is no file test/*/*.${kind}.js.`);
process.exitCode =
  spawnSync(process.execPath, ['--test', ...flags, ...files], { stdio: 'inherit' }).status ?? 1;
