import { checkOptionNames } from '../core/checks.js';
import { withoutCredentials } from '../core/credentials.js';
import { ModelFileError } from '../core/errors.js';
import type { DenseMatrix, MatrixLike } from '../core/matrix.js';
import { runSync } from '../core/steps.js';
import type { Schema, Table } from '../data/table.js';
import { type CellCount, describeCount } from '../features/cell-messages.js';
import { type ColumnSummary, describeFeatures, schemaOf } from '../features/describe.js';
import type { FeatureSpec } from '../features/spec.js';
import type { Tensor } from '../graph/tensor.js';
import { weightsOf } from '../graph/weights.js';
import type { Logits } from '../metrics/classification.js';
import type { Evaluation, Label, Task } from '../metrics/evaluation.js';
import type { Recipe } from '../recipe/recipe.js';
import { decodePredictions, decodeRow, type Prediction, predictionDecoder } from '../targets/predictions.js';
import { outputCount, type TargetSpec } from '../targets/spec.js';
import type { OnResults } from '../training/forward-pass.js';
import { Predictor, propagateNonFinite, type RunOptions } from '../training/predictor.js';
import type { Data } from './data.js';
import { evaluateSet, logitsOf, readEvaluationSet } from './evaluate.js';
import { fromContents, seal, toContents, unseal } from './file/model-file.js';
import { hiddenLayer } from './hidden-layers.js';
import type { Calibration, CrossValidation, Ending, EpochRecord, Trial, Validation } from './history.js';
import { type EncodedInputs, InputReader } from './inputs.js';
import type { ModelParts } from './parts.js';

export interface PredictOptions {
  /** Is told of empty cells, and of values that are new or far from those of training. For many rows, it gets counts. */
  readonly onNote?: (note: string, count?: CellCount) => void;
}

const PREDICT_OPTIONS: readonly (keyof PredictOptions)[] = ['onNote'];

/** Row-major probabilities in the order of `classes`, or values in the order of `targets`. */
export interface FlatPredictions {
  readonly rows: number;
  readonly columns: number;
  readonly values: Float64Array;
  readonly notes: readonly string[];
}

/** The evaluation that goes with a type of prediction. */
export type EvaluationOf<Output> = Output extends { prediction: infer Value; probabilities: object }
  ? Extract<Evaluation, { task: Value extends unknown[] ? 'multilabel' : 'classify' }>
  : Output extends { probabilities?: undefined }
    ? Extract<Evaluation, { task: 'regress' }>
    : Evaluation;

/** Admits `any[]` alone, which would otherwise pass for one row of numbers. */
type UntypedArray<Rows> = 0 extends 1 & Rows
  ? never
  : Rows extends readonly (infer Item)[]
    ? 0 extends 1 & Item
      ? unknown
      : never
    : never;

/** A trained model, from `train` or `load`. It never changes, and holds nothing that needs releasing. */
export class Model<Row = object, Output = Prediction> {
  readonly task: Task;
  /** The names of the target columns. */
  readonly targets: readonly string[];
  readonly classes: readonly Label[] | undefined;
  readonly recipe: Recipe;
  readonly history: readonly EpochRecord[];
  /** The epoch whose weights it holds. */
  readonly bestEpoch: number;
  readonly ending: Ending;
  /** What its outputs were rescaled by, the recipes that model selection tried, and the result of `folds`; each if any. */
  readonly calibration: Calibration | undefined;
  readonly trials: readonly Trial[] | undefined;
  readonly crossValidation: CrossValidation | undefined;
  /** How its validation rows were drawn, and its score on them. Absent if no rows were held out. */
  readonly validation: Validation | undefined;
  /** What training chose, left out or found doubtful. */
  readonly notes: readonly string[];
  /** The backend that trained it, and how long all of `train` took. */
  readonly backend: string;
  readonly seconds: number;
  /** The metrics on the `test` rows, if `train` was given any. The file does not keep them. */
  readonly test: EvaluationOf<Output> | undefined;
  readonly #parts: ModelParts;
  readonly #runOptions: RunOptions;
  readonly #reader: InputReader;
  readonly #decode: ReturnType<typeof predictionDecoder>;
  readonly #hidden = new Map<number, [Predictor, columns: number]>();
  #compiled: Predictor | undefined;
  #guarded: Predictor | undefined;

  constructor(parts: ModelParts, runOptions: RunOptions = {}, test?: Evaluation) {
    const { targets, run } = parts;
    this.task = targets.task;
    this.targets = targets.columns;
    this.classes = targets.task === 'regress' ? undefined : [...targets.classes];
    this.recipe = parts.recipe;
    this.history = run.history;
    this.bestEpoch = run.bestEpoch;
    this.ending = run.ending;
    this.calibration = run.calibration;
    this.trials = run.trials;
    this.crossValidation = run.crossValidation;
    this.validation = run.validation;
    this.notes = run.notes;
    this.backend = run.backend;
    this.seconds = run.seconds;
    this.test = test as EvaluationOf<Output>;
    this.#parts = parts;
    this.#runOptions = runOptions;
    this.#reader = new InputReader(parts.features, true);
    this.#decode = predictionDecoder(targets);
  }

  /** The prediction for one row, or one for each of many, in order. */
  predict<Rows>(rows: Rows & UntypedArray<Rows>, options?: PredictOptions): Output[];
  predict(
    row: readonly number[] | Float32Array | Float64Array | Uint8Array | Uint8ClampedArray,
    options?: PredictOptions,
  ): Output;
  predict(rows: readonly Row[] | MatrixLike | Table, options?: PredictOptions): Output[];
  predict(row: Row, options?: PredictOptions): Output;
  predict(input: unknown, options?: PredictOptions): unknown {
    const inputs = this.#read(input, options);
    const logits = this.#logits(inputs);
    if (this.#slowdown) options?.onNote?.(this.#slowdown);
    return decodePredictions(inputs, logits, this.#decode);
  }

  /** Like `predict`, but with all the numbers in one array, and no object for each row. */
  predictFlat(rows: readonly Row[] | MatrixLike | Table, options?: PredictOptions): FlatPredictions {
    const inputs = this.#read(rows, options);
    const columns = this.outputs;
    const { rows: count } = inputs.matrix;
    const values = new Float64Array(count * columns);
    let row = 0;
    const decode: OnResults = (results, end) => {
      const logits = { rows: count, columns, values: results };
      for (; row < end; row++) decodeRow(this.#parts.targets, logits, row, values, row * columns);
    };
    decode(this.#logits(inputs, decode).values, count);
    const slowdown = this.#slowdown;
    if (slowdown) options?.onNote?.(slowdown);
    let notes: string[] | undefined;
    return {
      rows: count,
      columns,
      values,
      // Finding far vectors takes a pass over a matrix, which only those who ask should pay for.
      get notes() {
        notes ??= notesOf(inputs)
          .map(([note]) => note)
          .concat(slowdown ?? []);
        return notes;
      },
    };
  }

  /** The values of a hidden layer for each row, such as to compare rows by. Layers count from 0, and -1 is the last. */
  activations(rows: Row | readonly Row[] | MatrixLike | Table, layer = -1): DenseMatrix {
    const { matrix, check } = this.#read(rows, undefined);
    check?.();
    let hidden = this.#hidden.get(layer);
    if (!hidden) {
      const output = hiddenLayer(this.graph, layer);
      hidden = [new Predictor(output, this.#runOptions), output.columns];
      this.#hidden.set(layer, hidden);
    }
    return logitsOf(...hidden, matrix);
  }

  /** The model's metrics on labelled rows, beside those of guessing. */
  evaluate(data: Data): EvaluationOf<Output> {
    const evaluationSet = runSync(readEvaluationSet(this.#parts, data));
    return runSync(evaluateSet(this.#parts.targets, this.#predictor, evaluationSet)) as EvaluationOf<Output>;
  }

  /** The model file, in the safetensors format. */
  toBytes(): Uint8Array {
    return seal(toContents(this.#parts));
  }

  /** How each column is encoded. */
  get features(): FeatureSpec {
    return this.#parts.features;
  }

  /** How the outputs stand for the targets. */
  get targetSpec(): TargetSpec {
    return this.#parts.targets;
  }

  /** The network, from the encoded row `x` to logits or to standardised values. Its weights must not be changed. */
  get graph(): Tensor {
    return this.#parts.output;
  }

  /** What was made of each column, or why it was left out. */
  get columns(): ColumnSummary[] {
    return describeFeatures(this.features);
  }

  /** What a reader should know, to read a file for this model. */
  get schema(): Schema {
    const { targets } = this.#parts;
    const areNumbers = targets.task === 'regress' && targets.layout !== 'vector' && !targets.formats;
    return schemaOf(this.features, areNumbers ? this.targets : []);
  }

  /** The network's input width. */
  get inputs(): number {
    return this.features.width;
  }

  get outputs(): number {
    return outputCount(this.#parts.targets);
  }

  /** A copy of each learned tensor, by name. A dense layer's weight has a row for each input. */
  get weights(): Record<string, DenseMatrix> {
    return Object.fromEntries(
      [...weightsOf(this.graph)].map(([name, weight]) => [
        name,
        { ...weight, values: weight.values.slice() },
      ]),
    );
  }

  /** The number of learned values. */
  get parameters(): number {
    return [...weightsOf(this.graph).values()].reduce((count, { values }) => count + values.length, 0);
  }

  /** Compiled on first use, so that a model which is only saved never pays for it. */
  get #predictor(): Predictor {
    this.#compiled ??= new Predictor(this.#parts.output, this.#runOptions);
    return this.#compiled;
  }

  get #slowdown(): string | undefined {
    return (this.#guarded ?? this.#compiled)?.slowdown;
  }

  /** Plain rows of floats are searched for NaN by the kernels, which is quicker than a pass of its own. */
  #logits({ matrix, check }: EncodedInputs, progress?: OnResults): Logits {
    if (!check) return logitsOf(this.#predictor, this.outputs, matrix, undefined, progress);
    this.#guarded ??= new Predictor(propagateNonFinite(this.#parts.output), this.#runOptions);
    try {
      return logitsOf(this.#guarded, this.outputs, matrix, undefined, progress);
    } catch (error) {
      check();
      throw error;
    }
  }

  #read(input: unknown, options: PredictOptions | undefined): EncodedInputs {
    if (options !== undefined) checkOptionNames('predict', options, PREDICT_OPTIONS);
    const inputs = this.#reader.read(input);
    if (options?.onNote) for (const note of notesOf(inputs)) options.onNote(...note);
    return inputs;
  }
}

function notesOf({ counts, rowNotes }: EncodedInputs): [note: string, count?: CellCount][] {
  return counts
    ? counts().map((count) => [describeCount(count), count])
    : (rowNotes?.[0] ?? []).map((note) => [note]);
}

/** Opens a model file, or the best model in a checkpoint. Name the types of its rows and predictions if you know them. */
export async function load<Row = object, Output = Prediction>(
  source: ModelSource | Promise<ModelSource>,
  options: RunOptions = {},
): Promise<Model<Row, Output>> {
  return new Model(fromContents(unseal(await toBytes(await source))), options);
}

type ModelSource = Uint8Array | ArrayBuffer | Blob | Response;

async function toBytes(source: ModelSource): Promise<Uint8Array> {
  if (ArrayBuffer.isView(source)) return source;
  if (typeof source !== 'object' || source === null) {
    throw new ModelFileError(
      "load takes a file's bytes, a Blob or a Response. For an address, use load(await fetch(url)); for a path, use steepest/node.",
    );
  }
  if (!('arrayBuffer' in source)) return new Uint8Array(source);
  if ('ok' in source && !source.ok)
    throw new ModelFileError(
      `The model could not be fetched from ${withoutCredentials(source.url)}: status ${source.status}.`,
    );
  return new Uint8Array(await source.arrayBuffer());
}
