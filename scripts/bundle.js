// The second half of the build. It joins modules that tsc has written to dist/.

import { rm, writeFile } from 'node:fs/promises';
import { build } from 'esbuild';

// The code inside a model that is exported to JavaScript.
const runtime = await build({
  entryPoints: ['dist/export/runtime.js'],
  bundle: true,
  minify: true,
  globalName: 'runtime',
  target: 'es2022',
  write: false,
});
// esbuild escapes strings, but not regular expressions.
const text = runtime.outputFiles[0].text.replace(
  /[\x80-\uffff]/g,
  (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
);
await writeFile('dist/export/runtime-text.js', `export const RUNTIME = ${JSON.stringify(text)};\n`);

// Node spends longer on finding and linking a module than on its code, so it gets a few large ones.
// The library's entries share chunks, and so classes. Browsers' bundlers get the modules as they are.
const NODE_BUNDLES = {
  'dist/library': {
    index: 'dist/index.js',
    node: 'dist/node/index.js',
    export: 'dist/export/index.js',
    report: 'dist/report/index.js',
  },
  'dist/command': { steepest: 'dist/cli/main.js' },
};
// Few runs load these, and those that do can afford it.
const ON_DEMAND = [
  'fast-png',
  'fflate',
  'hyparquet',
  'hyparquet-compressors',
  'pako',
  'pbf',
  'read-excel-file',
];

for (const [outdir, entries] of Object.entries(NODE_BUNDLES)) {
  await rm(outdir, { recursive: true, force: true });
  await build({
    entryPoints: {
      ...entries,
      'image-worker': 'dist/node/image-worker.js',
      'csv-worker': 'dist/node/csv-worker.js',
    },
    outdir,
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    external: ON_DEMAND,
  });
}
