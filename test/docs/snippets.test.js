// Runs each page's snippets in order, in a project of its own that has the package and the sample files.

import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { after, describe, test } from 'node:test';
import { promisify } from 'node:util';
import { transformSync } from 'esbuild';
import { finish, output, start } from '../support/command.js';
import { folderWith } from '../support/files.js';
import { PAGES, ROOT } from '../support/manual.js';
import { SAMPLES, standInFor } from '../support/samples.js';

const PRELOAD = new URL('in-snippet.js', import.meta.url).href;
const { scripts } = JSON.parse(readFileSync(join(ROOT, 'package.json')));
const node = (args, cwd) => promisify(execFile)(process.execPath, args, { cwd });

// A snippet that would download fails here instead.
const mirror = createServer((_, response) => response.writeHead(404).end()).listen(0, '127.0.0.1');
await once(mirror, 'listening');
after(() => mirror.close());
const env = { STEEPEST_MIRROR: `http://127.0.0.1:${mirror.address().port}`, STEEPEST_CACHE: folderWith() };

/** `npm test` has no GPU. The types are checked before this change. */
const onCpu = (code) => code.replace(/(?<=backend:? |openBackend\()('?)webgpu/g, '$1wasm');

function newProject({ path }) {
  // Training on the real digits once is enough.
  const digits = path === 'README.md' ? {} : standInFor('digits');
  const folder = folderWith({ ...SAMPLES, ...digits, 'package.json': '{ "type": "module" }' });
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(ROOT, join(folder, 'node_modules/steepest'), 'junction');
  return folder;
}

/** Runs what calls steepest. Of the rest, which installs or measures, checks that npm has the scripts. */
async function runShell(code, cwd) {
  for (const line of onCpu(code)
    .replace(/ +#.*/g, '')
    .split(/\n| && /)) {
    const [, script] = /^npm run (\S+)/.exec(line) ?? [];
    if (script) assert.ok(script in scripts, line);
    const [, args, file] = /^(?:(?:npx )?steepest|npm start --) (.+?)(?: > (\S+))?$/.exec(line) ?? [];
    if (args === 'playground') await visitPlayground(cwd);
    else if (file) writeFileSync(join(cwd, file), await output(args, { cwd, env }));
    else if (args) await output(args, { cwd, env });
    else assert.match(line, /^(?:(?:npm|pip|export|node|STEEPEST_\w+=\S+) |$)/);
  }
}

async function visitPlayground(cwd) {
  const server = start('playground', { cwd, env });
  const ended = finish(server);
  try {
    const [said] = await Promise.race([once(server.stdout, 'data'), ended.then(({ stderr }) => [stderr])]);
    assert.match(String(said), /http:\/\/127\.0\.0\.1:\d+/);
  } finally {
    server.kill();
    await ended;
  }
}

/** A comment after an expression gives its value. */
async function runProgram(code, file) {
  const checked = onCpu(code).replace(
    /^(?!const |let |import |\s)(.+); \/\/ (.+)$/gm,
    (_, expression, comment) => `assertShows(${expression}, ${JSON.stringify(comment)});`,
  );
  writeFileSync(`${file}.js`, transformSync(checked, { loader: 'ts' }).code);
  await node(['--import', PRELOAD, `${file}.js`], join(file, '..'));
}

function stepsOf({ path, snippets }) {
  const steps = snippets.filter(({ language }) => language === 'sh' || language === 'ts');
  if (path !== 'docs/guide.md') return steps;
  return [{ language: 'ts', code: steps.map(({ code }) => code).join('') }];
}

const programs = [];

describe('snippets run', { concurrency: 3 }, () => {
  for (const page of PAGES.filter((page) => stepsOf(page).length > 0)) {
    test(page.path, async () => {
      const folder = newProject(page);
      for (const [at, { language, code }] of stepsOf(page).entries()) {
        if (language === 'sh') await runShell(code, folder);
        else {
          const file = join(folder, `${page.path.replaceAll('/', '-')}-${at}`);
          writeFileSync(`${file}.ts`, code);
          programs.push(`${file}.ts`);
          await runProgram(code, file);
        }
      }
    });
  }
});

test('TypeScript snippets pass in strict mode, with checked indexing', async () => {
  assert.ok(programs.length > 0);
  const flags =
    '--ignoreConfig --noEmit --strict --noUncheckedIndexedAccess --target es2023 --module nodenext'.split(
      ' ',
    );
  const tsc = join(ROOT, 'node_modules/typescript/bin/tsc');
  const { stdout } = await node([tsc, ...flags, ...programs]).catch((error) => assert.fail(error.stdout));
  assert.equal(stdout, '');
});

test('a wrong result in a comment fails', async () => {
  const file = join(folderWith(), 'wrong');
  await runProgram('[1 / 3, 2]; // [0.33…, …]', file);
  await assert.rejects(runProgram('[1 / 3, 2]; // [0.34…, …]', file), /AssertionError/);
});

test('snippets in other languages are run by the suites that have Python and Chromium', () => {
  const suites = ['test/python', 'test/browser']
    .flatMap((folder) => readdirSync(join(ROOT, folder)).map((name) => join(ROOT, folder, name)))
    .filter((file) => file.endsWith('.js'))
    .map((file) => readFileSync(file, 'utf8'))
    .join();
  for (const { path, snippets } of PAGES) {
    for (const { language, heading } of snippets.filter(
      ({ language }) => !['', 'sh', 'ts'].includes(language),
    )) {
      const call = `snippet('${path}', '${heading}', '${language}')`;
      assert.ok(suites.includes(call), `no test has ${call}`);
    }
  }
});
