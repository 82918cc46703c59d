// Packs the report's script, with Chart.js, and its style, with the font, into strings that each report embeds.

import { createHash } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { build } from 'esbuild';

async function pack(entry) {
  const { outputFiles } = await build({
    entryPoints: [entry],
    bundle: true,
    minify: true,
    target: 'es2022',
    loader: { '.woff2': 'dataurl' },
    write: false,
  });
  return outputFiles[0].text;
}

const [SCRIPT, STYLE] = await Promise.all(
  ['dist/report/page/main.js', 'src/report/page/style.css'].map(pack),
);
const SCRIPT_HASH = `sha256-${createHash('sha256').update(SCRIPT).digest('base64')}`;
const lines = Object.entries({ SCRIPT, STYLE, SCRIPT_HASH }).map(
  ([name, text]) => `export const ${name} = ${JSON.stringify(text)};\n`,
);
await writeFile('dist/report/assets.js', lines.join(''));
