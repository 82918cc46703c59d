// Bundles the playground's page into dist/playground, as one flat folder.

import { readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { build } from 'esbuild';

const outdir = 'dist/playground';
await rm(outdir, { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: ['index.html', 'icon.svg', 'style.css', 'main.ts', 'worker/worker.ts'].map(
    (name) => `playground/${name}`,
  ),
  outdir,
  entryNames: '[name]',
  loader: { '.html': 'copy', '.svg': 'copy', '.woff2': 'file' },
  bundle: true,
  splitting: true,
  minify: true,
  format: 'esm',
  target: 'es2023',
  metafile: true,
});

// The licences of the bundled packages ask to travel with them.
const packages = new Set(
  Object.keys(metafile.inputs).flatMap((path) => /^node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []),
);
const notices = [];
for (const folder of ['.', ...[...packages].sort()]) {
  const { name, license } = JSON.parse(await readFile(`${folder}/package.json`, 'utf8'));
  const file = (await readdir(folder)).find((entry) => /^licen[cs]e/i.test(entry));
  notices.push(`${name} (${license})\n\n${file ? await readFile(`${folder}/${file}`, 'utf8') : ''}`);
}
await writeFile(`${outdir}/licences.txt`, notices.join('\n\n'));
