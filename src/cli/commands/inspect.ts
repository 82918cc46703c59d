import { formatNumber, printable } from '../../core/format.js';
import { storedData } from '../../inspection/stored-data.js';
import { strongestFeatures } from '../../inspection/strongest.js';
import { describeRun, describeValidation } from '../../inspection/summary.js';
import { loadModel } from '../../node/models.js';
import { lossCurves } from '../display/curve.js';
import { crossValidationBlock } from '../display/folds.js';
import { outlineBlocks } from '../display/plan.js';
import { describeEpoch } from '../display/progress.js';
import { results } from '../display/screen.js';
import { storedDataBlock } from '../display/stored-data.js';
import { strongestBlock } from '../display/strongest.js';
import { wrap } from '../display/text.js';
import { type Flags, withFlagNames } from '../options.js';

export async function run([path]: readonly string[], flags: Flags): Promise<void> {
  const model = await loadModel(path);
  const { task, targets, classes, columns, inputs, outputs, parameters, recipe } = model;
  const { history, bestEpoch, ending, backend, seconds, notes, calibration, trials, crossValidation } = model;
  const strongest = strongestFeatures(model);
  const holds = storedData(model.features, classes?.length);
  if (flags.json) {
    const outline = { task, targets, classes, columns, inputs, outputs, parameters, recipe };
    return results.json({
      ...outline,
      history,
      bestEpoch,
      ending,
      backend,
      seconds,
      notes,
      calibration,
      trials,
      crossValidation,
      validation: model.validation,
      strongest,
      holds,
    });
  }
  const best = history[bestEpoch - 1];
  const facts = [
    ['trained', describeRun(model)],
    ...(best ? [['scores', describeEpoch(best).join(', ')]] : []),
    ...(model.validation ? [['validation', printable(describeValidation(model))]] : []),
    ...(calibration ? [['calibrated', `outputs multiplied by ${formatNumber(calibration.scale)}`]] : []),
  ];
  const noteLines = notes.flatMap((text) =>
    wrap(`  ${printable(withFlagNames(text))}`, results.width, '    '),
  );
  results.print(
    ...outlineBlocks(results, model, facts, flags.allClasses),
    results.interactive ? lossCurves(results, history) : [],
    crossValidationBlock(results, model),
    strongestBlock(results, strongest, flags.allClasses),
    storedDataBlock(results, holds),
    notes.length > 0 ? [results.bold('Notes from training'), ...noteLines] : [],
  );
}
