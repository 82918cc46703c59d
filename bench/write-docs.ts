import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ACCURACY_SUITES, SUITES } from './options.js';
import { ROOT } from './paths.js';
import { drawChart } from './report/chart.js';
import { loadResults } from './report/results.js';

const PAGES = { 'docs/speed.md': SUITES, 'docs/accuracy.md': ACCURACY_SUITES };
const CHART = 'speed.svg';

for (const [path, suites] of Object.entries(PAGES)) {
  let page = readFileSync(join(ROOT, path), 'utf8');
  for (const suite of suites) {
    const section = loadResults(suite);
    if (!section) {
      console.error(`${suite}: left as it is, since it has not been run whole.`);
      continue;
    }
    const blocks = [...section.blocks];
    if (section.bars?.length) {
      writeFileSync(join(ROOT, 'docs', CHART), drawChart(section.bars));
      blocks.unshift(`![Each contender's training speed on the standard workloads](${CHART})`);
    }
    const [open, close] = [`<!-- ${suite} -->`, `<!-- /${suite} -->`];
    const [start, end] = [page.indexOf(open), page.indexOf(close)];
    if (start < 0 || end < start) throw new Error(`${path} needs the markers ${open} and ${close}.`);
    page = [page.slice(0, start + open.length), ...blocks, page.slice(end)].join('\n\n');
    console.error(`${suite}: written.`);
  }
  writeFileSync(join(ROOT, path), page);
}
