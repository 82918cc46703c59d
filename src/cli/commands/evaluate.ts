import { readTable } from '../../node/data.js';
import { layoutOf } from '../../node/layout.js';
import { loadModel } from '../../node/models.js';
import { evaluationBlocks } from '../display/evaluation.js';
import { results } from '../display/screen.js';
import type { Flags } from '../options.js';
import { checkOutput } from '../outputs.js';
import { predictionOptions } from '../prediction-options.js';
import { dataOptions, note, requireLabels } from '../reading.js';
import { writeReport } from '../report.js';

export async function run([path, source]: readonly string[], flags: Flags): Promise<void> {
  await checkOutput('--report', flags.report, [path, source, flags.labels]);
  const model = await loadModel(path, predictionOptions(flags));
  const table = await readTable(source, layoutOf(model), dataOptions(flags));
  requireLabels(table, '--labels');
  const evaluation = model.evaluate(table);
  for (const text of [...(table.notes ?? []), ...evaluation.notes]) note(text);
  if (flags.json) results.json(evaluation);
  else results.print(...evaluationBlocks(results, 'Scores', evaluation, flags.allClasses));
  await writeReport(flags, model, source, table);
}
