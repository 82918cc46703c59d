export type { Backend, Batch } from './backends/backend.js';
export { type BackendName, chooseBackend, openBackend } from './backends/choose.js';
export {
  DataError,
  DeviceError,
  DivergenceError,
  LimitError,
  ModelFileError,
  SteepestError,
  UsageError,
} from './core/errors.js';
export {
  type DenseMatrix,
  type Matrix,
  type MatrixLike,
  type SparseMatrix,
  toMatrix,
} from './core/matrix.js';
export type { Dataset, SourceTable } from './data/dataset.js';
export { loadDigits } from './data/digits/digits.js';
export {
  type NamedBytes,
  readIdx,
  readIdxSet,
  readImages,
  readLibsvm,
  readNpy,
} from './data/file-readers.js';
export { readCsv, readJson, readParquet, readXlsx } from './data/readers.js';
export type { Column, ImageShape, ReadOptions, Table } from './data/table.js';
export type { CellCount } from './features/cell-messages.js';
export { type ColumnSummary, inputNames } from './features/describe.js';
export type { Feature, FeatureSpec } from './features/spec.js';
export type { TrainingPlan, TrainOptions } from './fit/options.js';
export { train } from './fit/train.js';
export { concat, gather, scatterAdd, sumTiles, tile } from './graph/indexing.js';
export { columnIndex, tensor } from './graph/leaves.js';
export type { Shape } from './graph/primitives.js';
export { grad, gradients } from './graph/reverse.js';
export { select, Tensor } from './graph/tensor.js';
export { type StrongestFeatures, strongestFeatures } from './inspection/strongest.js';
export type {
  CalibrationBin,
  ClassificationEvaluation,
  ClassScore,
  Evaluation,
  Label,
  MultilabelEvaluation,
  RegressionEvaluation,
  RegressionScore,
  Score,
  Task,
} from './metrics/evaluation.js';
export type { Data, LabelledMatrix } from './model/data.js';
export type {
  Calibration,
  CrossValidation,
  Ending,
  EpochRecord,
  FoldRecord,
  Progress,
  SplitMethod,
  Trial,
  Validation,
} from './model/history.js';
export { type FlatPredictions, load, Model, type PredictOptions } from './model/model.js';
export * from './nn/activations.js';
export { average, forEachMember } from './nn/average.js';
export * from './nn/embeddings.js';
export * from './nn/initializers.js';
export { accuracy, type Labels, oneHot } from './nn/labels.js';
export * from './nn/layers.js';
export * from './nn/losses.js';
export { normalNoise } from './nn/noise.js';
export * from './nn/optimizers.js';
export * from './nn/schedules.js';
export { type Layer, Parameters, type Scope } from './nn/scope.js';
export { argmax, logSoftmax, softmax } from './nn/softmax.js';
export { randomWarp, type WarpOptions } from './nn/warp.js';
export { firstLayer, type Rgba, signedPicture, unitPicture } from './pictures/weights.js';
export { ACTIVATIONS } from './recipe/activations.js';
export {
  HYPERPARAMETERS,
  type Hyperparameter,
  LOSSES,
  OPTIMIZERS,
  PRESETS,
  SCHEDULES,
} from './recipe/hyperparameters.js';
export { hasEffect, type Recipe, STEP_PARTS } from './recipe/recipe.js';
export type { SplitOption } from './selection/splitter.js';
export type { Classification, Labelling, Prediction, Regression } from './targets/predictions.js';
export type { TargetSpec } from './targets/spec.js';
export { type BatchOptions, batches } from './training/batches.js';
export type { Examples } from './training/examples.js';
export { Predictor } from './training/predictor.js';
export * from './training/trainer.js';
