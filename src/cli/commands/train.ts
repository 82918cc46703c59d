import { UsageError } from '../../core/errors.js';
import { grouped } from '../../core/format.js';
import { type Dataset, labelledPart, type SourceTable } from '../../data/dataset.js';
import type { TrainingPlan, TrainOptions } from '../../fit/options.js';
import { DATA_OPTIONS, READING_OPTIONS, RUNNING_OPTIONS } from '../../fit/options.js';
import { describeSplit } from '../../inspection/summary.js';
import type { Model } from '../../model/model.js';
import { readDataset, readTable } from '../../node/data.js';
import { layoutOf, layoutOfTable } from '../../node/layout.js';
import { STANDARD_INPUT } from '../../node/open-file.js';
import { writeAtomically } from '../../node/write.js';
import { HYPERPARAMETERS } from '../../recipe/hyperparameters.js';
import { evaluationBlocks } from '../display/evaluation.js';
import { crossValidationBlock, PreludeView, runBlock } from '../display/folds.js';
import { outlineBlocks } from '../display/plan.js';
import { ProgressView } from '../display/progress.js';
import { notes, results } from '../display/screen.js';
import { wrap } from '../display/text.js';
import type { Flags, OptionName } from '../options.js';
import { checkModelOutput, checkOutput } from '../outputs.js';
import { dataOptions, note, requireLabels } from '../reading.js';
import { writeReport } from '../report.js';
import { abortOnSignal, INTERRUPTED } from '../signals.js';
import { checkCheckpoint, pathForUnfinished } from '../unfinished.js';

/** The flags that the library takes as they are. */
const PASSED_ON = Object.keys({
  ...HYPERPARAMETERS,
  ...DATA_OPTIONS,
  ...READING_OPTIONS,
  ...RUNNING_OPTIONS,
}) as OptionName[];

export async function run([source]: readonly string[], flags: Flags): Promise<void> {
  const options: TrainOptions = {
    ...Object.fromEntries(PASSED_ON.map((name) => [name, flags[name]])),
    columns: flags.column && Object.fromEntries(flags.column),
  };
  await checkFiles(source, flags);
  const { checkOptions } = await import('../../fit/check-options.js');
  checkOptions(options);
  const { loadModel, readModelBytes, saveModel } = await import('../../node/models.js');
  const from = flags.from ? await loadModel(flags.from) : undefined;
  const resume = flags.resume ? await readModelBytes(flags.resume) : undefined;
  if (flags.checkpoint) await checkCheckpoint(flags.checkpoint, resume);
  const prelude = flags.quiet ? undefined : new PreludeView(notes);
  prelude?.status('reading');
  const [data, { train }, backend] = await Promise.all([
    readData(source, flags, from),
    import('../../fit/train.js'),
    import('../../backends/choose.js').then(({ openBackend }) => openBackend(flags.backend)),
  ]).finally(() => prelude?.finish());

  prelude?.status('preparing');
  let view: ProgressView | undefined;
  let heldOut: Uint32Array | undefined;
  const { checkpoint } = flags;
  const model = await train(data.train, {
    ...options,
    backend,
    test: data.test,
    validationData: data.validation,
    from,
    resume,
    checkpoint: checkpoint ? (bytes) => writeAtomically(checkpoint, bytes) : undefined,
    signal: abortOnSignal(),
    onNote: note,
    onFold: (record) => prelude?.fold(record),
    onTrial: (trial) => prelude?.trial(trial),
    onStart: (plan) => {
      heldOut = plan.folds?.[0] ?? plan.heldOut;
      prelude?.finish();
      view = flags.quiet ? undefined : announce(plan, data, flags);
    },
    onProgress: (progress) => view?.progress(progress),
    onEpoch: (record) => view?.epoch(record),
  }).finally(() => view || prelude?.finish());
  view?.finish(model.history);
  const interrupted = model.ending === 'aborted';
  if (interrupted) process.exitCode = INTERRUPTED;
  const out = interrupted ? await pathForUnfinished(flags.out) : flags.out;
  if (out) await saveModel(model, out);
  if (flags.json) printJson(model, out);
  else printSummary(model, { ...flags, out });
  // Last, so that nothing else is lost if it fails.
  const report = interrupted ? await pathForUnfinished(flags.report) : flags.report;
  const role = data.test ? 'test' : heldOut?.length ? 'validation' : 'training';
  await writeReport({ ...flags, report }, model, source, data.test ?? data.train, {
    role,
    ...(role === 'validation' && { rows: heldOut, fold: model.recipe.outOfFold ? 0 : undefined }),
  });
}

async function checkFiles(
  source: string,
  {
    labels,
    test,
    testLabels,
    validationData,
    validationLabels,
    out,
    report,
    checkpoint,
    resume,
    from,
  }: Flags,
): Promise<void> {
  if (testLabels && !test)
    throw new UsageError('--test-labels needs --test, which names the rows that they belong to.');
  if (validationLabels && !validationData)
    throw new UsageError(
      '--validation-labels needs --validation-data, which names the rows that they belong to.',
    );
  const inputs = [source, labels, test, testLabels, validationData, validationLabels];
  if (inputs.filter((input) => input === STANDARD_INPUT).length > 1) {
    throw new UsageError('Standard input can be read only once; give a file for the others.');
  }
  await checkModelOutput('--out', out, [...inputs, checkpoint, resume, from]);
  await checkOutput('--report', report, [...inputs, out, checkpoint, resume, from]);
  await checkModelOutput('--checkpoint', checkpoint, [...inputs, from]);
}

async function readData(
  source: string,
  flags: Flags,
  from?: Model,
): Promise<Dataset & { validation?: SourceTable }> {
  const options = dataOptions(flags);
  const fixed = from && layoutOf(from);
  const data = await readDataset(source, options, fixed);
  requireLabels(data.train, '--labels');
  for (const text of data.train.notes ?? []) note(text);
  const layout =
    fixed ?? layoutOfTable(data.train, { ...flags, retyped: flags.column?.map(([name]) => name) });
  const readMore = async (path: string, labels: string | undefined, flag: string): Promise<SourceTable> => {
    const table = await readTable(path, layout, { ...options, labels });
    requireLabels(table, flag);
    for (const text of table.notes ?? []) note(text);
    return table;
  };
  const { test, testLabels, validationData, validationLabels } = flags;
  const ownTest = labelledPart(data.test, from?.targets ?? flags.target);
  return {
    train: data.train,
    test: test ? await readMore(test, testLabels, '--test-labels') : ownTest,
    validation: validationData
      ? await readMore(validationData, validationLabels, '--validation-labels')
      : undefined,
  };
}

function announce(plan: TrainingPlan, { test }: Dataset, { allClasses }: Flags): ProgressView {
  const rows = [
    `${grouped(plan.trainingRows)} to train on`,
    plan.validationRows > 0 &&
      `${grouped(plan.validationRows)} held out for validation (${describeSplit(plan.split)})`,
    plan.recipe.outOfFold && `in ${plan.recipe.networks} folds (${describeSplit(plan.split)})`,
    test && `${grouped(test.rows)} to test on`,
  ];
  const facts = [
    ['rows', rows.filter(Boolean).join(', ')],
    ['backend', plan.backend],
  ];
  notes.print(...outlineBlocks(notes, plan, facts, allClasses));
  notes.print(['']);
  return new ProgressView(notes, plan);
}

function printJson(model: Model, out: string | undefined): void {
  const { history, test, recipe, backend, seconds, task, classes, columns, bestEpoch, ending, notes } = model;
  const { calibration, trials, crossValidation, validation = null } = model;
  const main = { history, test, recipe, backend, seconds, task, classes, columns, bestEpoch, ending, notes };
  results.json({ ...main, validation, calibration, trials, crossValidation, out });
}

function printSummary(model: Model, { out, allClasses, quiet }: Flags): void {
  if (!quiet && !notes.interactive) notes.print(['']);
  results.print(
    runBlock(results, model),
    crossValidationBlock(results, model),
    ...(model.test ? evaluationBlocks(results, 'Test', model.test, allClasses) : []),
    out ? [`Saved ${out}`] : wrap('To keep a model, add --out model.safetensors.', results.width),
  );
}
