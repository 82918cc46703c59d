// Loaded ahead of each snippet.

import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { inspect } from 'node:util';

// As for a page that is served from the snippet's folder.
globalThis.fetch = async (path) => new Response(await readFile(path));

/** In a `comment`, … after a digit stands for more digits, and elsewhere for any one value. */
globalThis.assertShows = (value, comment) => {
  const pattern = comment
    .replaceAll(' ', '')
    .replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')
    .replace(/(?<=\d)…/g, '\\d*')
    .replaceAll('…', '[^,\\]}]+');
  assert.match(inspect(value, { depth: null }).replace(/\s/g, ''), new RegExp(`^${pattern}$`));
};
