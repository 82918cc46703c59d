import { accessSync, constants } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { delimiter, extname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { chromium } from 'playwright-core';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const TYPES = {
  '.html': 'text/html',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
  '.js': 'text/javascript',
  '.mjs': 'text/javascript',
  '.wasm': 'application/wasm',
};

/** The headers that give a page shared memory, and so threads. */
export const ISOLATED = {
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-embedder-policy': 'require-corp',
};

/** Starts the browser that `CHROMIUM` names, or else the `chromium` on the PATH. */
export function launchChromium(args = []) {
  const candidates = process.env.PATH.split(delimiter).map((folder) => join(folder, 'chromium'));
  const executablePath = process.env.CHROMIUM ?? candidates.find(isExecutable);
  if (!executablePath) throw new Error('Put chromium on the PATH, or name the program in CHROMIUM.');
  return chromium.launch({ executablePath, args: ['--disable-quic', ...args] });
}

/**
 * Serves `files` (contents by path) and `folder` on the loopback address, under `base` and nowhere else.
 * `url` is the address of `base`, and `missed` lists the paths that were asked for in vain.
 */
export async function serve({ files = {}, folder, base = '/', headers = {} }) {
  const missed = [];
  const contentOf = (name) => files[name] ?? (folder && readFile(join(folder, name)).catch(ignoreMissing));
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url, 'http://127.0.0.1');
    const name = pathname.slice(base.length) || 'index.html';
    const content = pathname.startsWith(base) ? await contentOf(name) : undefined;
    if (content === undefined && pathname !== '/favicon.ico') missed.push(pathname);
    const type = TYPES[extname(name)] ?? 'application/octet-stream';
    response.writeHead(content === undefined ? 404 : 200, { 'content-type': type, ...headers }).end(content);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  return {
    url: `http://127.0.0.1:${server.address().port}${base}`,
    missed,
    close: () => server.close().closeAllConnections(),
  };
}

/** One browser module from `source`, whose imports start from the repository's root. */
export async function bundle(source, options = {}) {
  const { outputFiles } = await build({
    stdin: { contents: source, resolveDir: ROOT },
    bundle: true,
    format: 'esm',
    write: false,
    ...options,
  });
  return outputFiles[0].text;
}

/**
 * Opens a page on a server of its own (see `serve`), which ends with it. By default the page loads `main.js`,
 * bundled from `source`. `problems` collects uncaught errors and those on the console.
 */
export async function openPage(browser, { source, files, ...options }) {
  const defaults = source && {
    'index.html':
      '<!doctype html><link rel="icon" href="data:,"><script type="module" src="main.js"></script>',
    'main.js': await bundle(source),
  };
  const server = await serve({ ...options, files: { ...defaults, ...files } });
  const page = await browser.newPage();
  const problems = [];
  page.on('close', server.close);
  page.on('pageerror', (error) => problems.push(String(error)));
  page.on('console', (message) => message.type() === 'error' && problems.push(message.text()));
  await page.goto(server.url);
  return { page, problems, missed: server.missed };
}

function ignoreMissing(error) {
  if (!['ENOENT', 'EISDIR', 'ENOTDIR'].includes(error.code)) throw error;
}

function isExecutable(path) {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
