import { once } from 'node:events';
import { setFlagsFromString } from 'node:v8';
import { UsageError } from '../../core/errors.js';
import { type CellCount, describeCount } from '../../features/cell-messages.js';
import type { Model } from '../../model/model.js';
import { readChunks } from '../../node/data.js';
import { layoutOf } from '../../node/layout.js';
import { loadModel } from '../../node/models.js';
import { writeAtomically } from '../../node/write.js';
import type { Flags } from '../options.js';
import { checkOutput } from '../outputs.js';
import { predictionOptions } from '../prediction-options.js';
import { csvWriter, jsonLinesWriter, keptColumns } from '../predictions.js';
import { dataOptions, note } from '../reading.js';
import { standardOutput } from '../standard-output.js';

/** About this many characters are written at a time. */
const BLOCK = 2 ** 16;

export async function run([path, ...sources]: readonly string[], flags: Flags): Promise<void> {
  if (flags.json && flags.format === 'csv')
    throw new UsageError('--json and --format csv disagree; remove one.');
  await checkOutput('--out', flags.out, [path, ...sources]);
  const model = await loadModel(path, predictionOptions(flags));
  const blocks = predictionBlocks(model, sources, flags);
  if (flags.out) return writeAtomically(flags.out, blocks);
  // With no reader or no room there is nothing left to do, and the input may never end.
  standardOutput.once('error', () => process.exit());
  for await (const block of blocks) if (!standardOutput.write(block)) await once(standardOutput, 'drain');
}

async function* predictionBlocks(
  model: Model,
  sources: readonly string[],
  flags: Flags,
): AsyncGenerator<string> {
  const writer = flags.json || flags.format === 'jsonl' ? jsonLinesWriter() : csvWriter(model);
  const layout = layoutOf(model, flags.keep);
  let heading: string | undefined;
  const totals = new Map<string, CellCount>();
  let rows = 0;
  for (const source of sources) {
    for await (const table of readChunks(source, layout, dataOptions(flags))) {
      if (table.rowsBefore) holdYoungHeap();
      for (const text of table.notes ?? []) note(text);
      const kept = keptColumns(table, flags.keep ?? []);
      const predictions = model.predict(table, {
        onNote: (text, count) => (count ? addCount(totals, count) : note(text)),
      });
      rows += table.rows;
      const own = writer.heading(kept);
      if (own !== (heading ?? own))
        throw new UsageError('Image files and other data need a command each, since their columns differ.');
      let block = heading === undefined ? own : '';
      heading = own;
      for (let row = 0; row < predictions.length; row++) {
        block += writer.line(predictions[row], kept, row);
        if (block.length < BLOCK) continue;
        yield block;
        block = '';
      }
      yield block;
    }
  }
  for (const count of totals.values()) note(describeCount({ ...count, rows }));
}

/** Adds a chunk's count to that of the chunks before it. */
function addCount(totals: Map<string, CellCount>, count: CellCount): void {
  const key = `${count.warning} ${count.column}`;
  const earlier = totals.get(key);
  totals.set(key, earlier ? { ...earlier, cells: earlier.cells + count.cells } : count);
}

/**
 * V8 would go on doubling its young heap through a long file, to over 100 MB, though nothing in it lives long.
 * On Node 20 each new thread undoes the setting, so it is made again for every chunk.
 */
function holdYoungHeap(): void {
  setFlagsFromString('--semi-space-growth-factor=1');
}
