import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { test } from 'node:test';
import { train } from 'steepest';
import { COMMANDS } from '../../dist/cli/commands.js';
import { flagOf, OPTIONS } from '../../dist/cli/options.js';
import { linksOf, PAGES, pageAt, ROOT } from '../support/manual.js';

/** The words, flags included, that stand as code in a page's prose and tables. */
const codeWords = ({ prose }) =>
  prose.match(/`[^`]+`/g)?.flatMap((span) => span.match(/[\w-]+/g) ?? []) ?? [];
const lacking = (names, words) => names.filter((name) => !words.includes(name));

test("the command's page has every command and flag, and no page has a flag that is gone", () => {
  const page = pageAt('docs/command.md');
  assert.deepEqual(lacking(Object.keys(COMMANDS), page.headings), []);
  const flags = Object.keys(OPTIONS).map(flagOf);
  const words = codeWords(page).map((word) => word.replace(/^--no-/, '--'));
  assert.deepEqual(lacking(flags, words), []);
  // These pages have the benchmark's flags too.
  const others = PAGES.filter(({ path }) => !/speed|accuracy|gpu/.test(path));
  const named = others.flatMap(codeWords).flatMap((word) => /^--(?:no-)?(\w.*)/.exec(word)?.[1] ?? []);
  // Those of Deno, Node and npm.
  const theirs = /^(allow-.*|no-|version|addons|disable-wasm-trap-handler|omit)$/;
  const ours = named.filter((name) => !theirs.test(name)).map((name) => `--${name}`);
  assert.deepEqual(lacking(ours, flags), []);
});

test("the library's page has every option of train", async () => {
  const { message } = await train([], { unknown: true }).catch((error) => error);
  const options = /The options are (.+)\./.exec(message)[1].split(', ');
  assert.deepEqual(lacking(options, codeWords(pageAt('docs/library.md'))), []);
});

/** The values and types that a declaration file exports. */
function exportsOf(path) {
  const text = readFileSync(join(ROOT, path), 'utf8');
  const found = (pattern) => Array.from(text.matchAll(pattern), ([, name]) => name);
  return [
    ...found(/^export (?:declare )?(?:function|const|class|interface|type) (\w+)/gm),
    ...found(/^export (?:type )?\{(.*?)\}/gms).flatMap((list) => list.match(/\w+(?=\s*(?:,|$))/g) ?? []),
    ...found(/^export (?:type )?\* from '(.+)\.js'/gm).flatMap((file) =>
      exportsOf(posix.join(path, '..', `${file}.d.ts`)),
    ),
  ];
}

test('the reference has every export', async () => {
  const reference = PAGES.filter(({ path }) => !/README|CONTRIBUTING|how-to|guide|architecture/.test(path));
  const imported = reference.flatMap(({ text }) => text.match(/^import \{.*?\}/gms) ?? []).join();
  const words = [...reference.flatMap(codeWords), ...imported.match(/\w+/g)];
  const { exports } = JSON.parse(readFileSync(join(ROOT, 'package.json')));
  for (const [entry, { types }] of Object.entries(exports).filter(([, { types }]) => types)) {
    const names = exportsOf(types);
    assert.deepEqual(lacking(Object.keys(await import(posix.join('steepest', entry))), names), []);
    assert.deepEqual(lacking(names, words), [], entry);
  }
});

/** As GitHub makes them. */
const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N}_ -]/gu, '')
    .replaceAll(' ', '-');

test('links lead to files and headings that exist', () => {
  const works = ({ to, anchor }) =>
    anchor ? pageAt(to)?.headings.map(anchorOf).includes(anchor) : existsSync(join(ROOT, to));
  assert.deepEqual(
    PAGES.flatMap(linksOf).filter((link) => !works(link)),
    [],
  );
});

test('the architecture page lists exactly the folders of src', () => {
  const listed = Array.from(
    pageAt('docs/architecture.md').prose.matchAll(/^\| `(\w+)`/gm),
    ([, name]) => name,
  );
  const folders = readdirSync(join(ROOT, 'src'), { withFileTypes: true }).filter((entry) =>
    entry.isDirectory(),
  );
  assert.deepEqual(listed.sort(), folders.map(({ name }) => name).sort());
});

test('paths that the manual names in the repository exist', () => {
  const paths = PAGES.flatMap(
    ({ prose }) => prose.match(/(?<=`)(?:src|test|docs|playground)\/[\w./-]+(?=`)/g) ?? [],
  );
  assert.ok(paths.length > 0);
  assert.deepEqual(
    paths.filter((path) => !existsSync(join(ROOT, path))),
    [],
  );
});

test('the README links to every page', () => {
  const linked = linksOf(pageAt('README.md')).map(({ to }) => to);
  assert.deepEqual(
    lacking(
      PAGES.map(({ path }) => path),
      linked,
    ),
    ['README.md'],
  );
});
