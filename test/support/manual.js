import { readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

const FENCE = /^```(\w*)\n(.*?)^```$/gms;
const headingsIn = (prose) => Array.from(prose.matchAll(/^#+ (.+)$/gm), ([, heading]) => heading);

export function readPage(path) {
  const text = readFileSync(join(ROOT, path), 'utf8');
  const snippets = Array.from(text.matchAll(FENCE), ({ 1: language, 2: code, index }) => ({
    language,
    code,
    heading: headingsIn(text.slice(0, index).replace(FENCE, '')).at(-1),
  }));
  const prose = text.replace(FENCE, '');
  return { path, text, prose, headings: headingsIn(prose), snippets };
}

/** The README, the contributors' guide and each page under docs/, with their paths from the repository's root. */
export const PAGES = [
  'README.md',
  'CONTRIBUTING.md',
  ...readdirSync(join(ROOT, 'docs'), { recursive: true })
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name.replaceAll('\\', '/')}`),
].map(readPage);

export const pageAt = (path) => PAGES.find((page) => page.path === path);

/** A page's links to other files and headings of the repository. */
export function linksOf({ path, prose }) {
  const targets = Array.from(prose.matchAll(/\]\((?!https:)([^)]+)\)/g), ([, target]) => target.split('#'));
  return targets.map(([file, anchor]) => ({
    from: path,
    to: file ? posix.join(path, '..', file) : path,
    anchor,
  }));
}

/** The first block of code in `language` under a heading. */
export function snippet(path, heading, language) {
  return pageAt(path).snippets.find((found) => found.heading === heading && found.language === language).code;
}
