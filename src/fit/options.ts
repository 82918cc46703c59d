import { BACKEND_NAMES } from '../backends/choose.js';
import type { ColumnKind, ColumnSummary } from '../features/index.js';
import type { Label, Task } from '../metrics/evaluation.js';
import type { Data } from '../model/data.js';
import type { EpochRecord, FoldRecord, Progress, SplitMethod, Trial } from '../model/history.js';
import type { Model } from '../model/model.js';
import type { Loss } from '../nn/losses.js';
import type { Optimizer } from '../nn/optimizers.js';
import type { Schedule } from '../nn/schedules.js';
import type { Layer } from '../nn/scope.js';
import type { LossName, OptimizerName, Recipe, ScheduleName } from '../recipe/recipe.js';
import type { SplitOption } from '../selection/splitter.js';
import type { WeightOptions } from '../targets/row-weights.js';
import type { RunOptions } from '../training/predictor.js';

export const TASKS = ['classify', 'regress', 'multilabel'] as const satisfies readonly Task[];
export const BACKENDS = BACKEND_NAMES;

/** What `train` has settled on, before the first step. */
export interface TrainingPlan {
  readonly task: Task;
  readonly targets: readonly string[];
  readonly classes?: readonly Label[];
  readonly columns: readonly ColumnSummary[];
  readonly recipe: Recipe;
  readonly trainingRows: number;
  readonly validationRows: number;
  /** How validation rows are drawn, here and in any folds. */
  readonly split: SplitMethod;
  /** The numbers of the rows that the finished model will not have been trained on. */
  readonly heldOut: Uint32Array;
  /** The network's input and output widths, and its count of weights. */
  readonly inputs: number;
  readonly outputs: number;
  readonly parameters: number;
  readonly backend: string;
  /** The epochs that a resumed run has behind it. */
  readonly epochsDone: number;
}

/** Each of these overrides its own part of the preset. */
export interface RecipeOptions extends Partial<Omit<Recipe, 'hidden' | 'loss' | 'optimizer' | 'schedule'>> {
  /** The widths of the hidden layers. `[]` makes a linear model, such as softmax regression. */
  readonly hidden?: readonly number[];
  /** In place of `hidden`: a network that ends in one logit for each class, or one value for each target. */
  readonly network?: Layer;
  /** A function is given the network's output, and one-hot rows, 0s and 1s, or standardised values. */
  readonly loss?: LossName | Loss;
  readonly optimizer?: OptimizerName | Optimizer;
  readonly schedule?: ScheduleName | Schedule;
}

export interface TrainOptions<Key extends string = string>
  extends RecipeOptions,
    WeightOptions<Key>,
    RunOptions {
  /** The column or columns to predict. A labelled matrix needs none. */
  readonly target?: Key | readonly Key[];
  /** By default chosen from the targets, and stated in a note where there is doubt. */
  readonly task?: Task;
  /** Columns to leave out. */
  readonly ignore?: readonly Key[];
  /** The kind of each named column, in place of the kind that its cells suggest. */
  readonly columns?: { readonly [Name in Key]?: ColumnKind };
  /** More spellings of a missing cell, in any column. The model remembers them. */
  readonly missing?: readonly (string | number)[];
  /** Set it to false to let the model store personal columns, rare values, and the addresses in texts. */
  readonly redact?: boolean;
  /** The classes in their order, where they are known ahead. Any other label is then an error. */
  readonly classes?: readonly Label[];
  /** How every hold-out and fold is drawn. By default by time if the rows are in the order of a date, or else at random. */
  readonly split?: SplitOption<Key>;
  /** Rows to validate on, in place of any of the training rows. */
  readonly validationData?: Data;
  /** Rows to evaluate the finished model on. They have no effect on training. */
  readonly test?: Data;
  /** Cross-validates on this many folds first, into `model.crossValidation`. The model itself does not change. */
  readonly folds?: number;

  /** A model to go on teaching. Its network, features and classes stay as they are. */
  readonly from?: Model<unknown, unknown>;
  /** Is given a checkpoint after every epoch. Training waits for it. */
  readonly checkpoint?: (bytes: Uint8Array) => unknown;
  /** A checkpoint to go on from. It brings its own recipe, and needs the same data. */
  readonly resume?: Uint8Array;
  /** Ends training soon. `train` then returns the best model so far. */
  readonly signal?: AbortSignal;

  /** These two are called before `onStart`, since the recipe may depend on the trials. */
  readonly onFold?: (record: FoldRecord) => void;
  readonly onTrial?: (trial: Trial) => void;
  readonly onStart?: (plan: TrainingPlan) => void;
  readonly onProgress?: (progress: Progress) => void;
  /** Training waits for it. Until it returns, `snapshot()` gives a model with this epoch's weights. */
  readonly onEpoch?: (record: EpochRecord, snapshot: () => Model) => unknown;
  /** Is given each of the model's `notes` as it arises. */
  readonly onNote?: (note: string) => void;
}
