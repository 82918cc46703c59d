import { counted, grouped } from '../../core/format.js';
import { findMistakes, type Mistake, sizeOf } from '../../inspection/mistakes.js';
import { type ImageColumn, imagesOf, inputColumns, pictureAt } from '../../inspection/rows.js';
import { withScoredPredictions } from '../../inspection/scored-predictions.js';
import { readTable } from '../../node/data.js';
import { layoutOf } from '../../node/layout.js';
import { loadModel } from '../../node/models.js';
import type { Tile } from '../../pictures/sheet.js';
import { heading } from '../display/classes.js';
import { mistakeLines } from '../display/mistakes.js';
import { results } from '../display/screen.js';
import type { Flags } from '../options.js';
import { predictionOptions } from '../prediction-options.js';
import { dataOptions, note, requireLabels } from '../reading.js';
import { countFor, exhibit } from './gallery.js';

/** The rows that a model gets most wrong. */
export async function showMistakes(source: string, path: string, flags: Flags): Promise<void> {
  const model = await loadModel(path);
  const table = await readTable(source, layoutOf(model), dataOptions(flags));
  requireLabels(table, '--labels');
  const { evaluation, images, columns, count, worst } = withScoredPredictions(
    model,
    table,
    predictionOptions(flags),
    (scored) => {
      const images = imagesOf(scored);
      const mistakes = findMistakes(scored, countFor(flags, images?.image, source));
      return { ...mistakes, images, evaluation: scored.evaluation, columns: inputColumns(scored) };
    },
  );
  for (const text of [...(table.notes ?? []), ...evaluation.notes]) note(text);
  const blocks = images
    ? await exhibit(
        worst.map((mistake) => tileOf(images, mistake)),
        flags,
      )
    : [mistakeLines(results, worst, columns)];
  if (flags.json) {
    const mistakes = worst.map((mistake) => ({
      ...mistake,
      row: mistake.row + 1,
      file: table.files?.[mistake.row],
    }));
    return results.json({
      rows: evaluation.rows,
      wrong: model.task === 'regress' ? undefined : count,
      mistakes,
    });
  }
  const rows = counted(evaluation.rows, 'row');
  const title =
    model.task === 'regress'
      ? heading(results, 'The largest errors', `${worst.length} of ${rows}`)
      : heading(
          results,
          count === 0 ? 'No mistakes' : 'The most confident mistakes',
          `${grouped(count)} wrong in ${rows}`,
        );
  results.print(title, ...blocks);
}

function tileOf(images: ImageColumn, mistake: Mistake): Tile {
  return {
    picture: pictureAt(images, mistake.row),
    captions: [
      { text: `true ${mistake.actual}`, tone: 'plain' },
      { text: `said ${mistake.predicted}`, tone: 'wrong' },
      { text: `${sizeOf(mistake)}${mistake.error === undefined ? ' sure' : ''}`, tone: 'faint' },
      { text: `row ${grouped(mistake.row + 1)}`, tone: 'faint' },
    ],
  };
}
