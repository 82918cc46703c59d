/** A class, as the user gave it. */
export type Label = string | number | boolean;

export interface ClassScore {
  readonly label: Label;
  /** The rows that truly have this label. */
  readonly support: number;
  readonly precision: number;
  readonly recall: number;
  readonly f1: number;
}

/** The rows whose confidence lies in one tenth of the range. */
export interface CalibrationBin {
  readonly rows: number;
  readonly confidence: number;
  readonly accuracy: number;
}

interface Common {
  /** The rows that were scored. */
  readonly rows: number;
  readonly loss: number;
  /** What a reader should know: new classes, rows without a target, a model no better than guessing. */
  readonly notes: readonly string[];
}

export interface ClassificationEvaluation extends Common {
  readonly task: 'classify';
  readonly accuracy: number;
  readonly macroF1: number;
  /** The mean of each class against the rest. Absent where the rows hold a single class. */
  readonly rocAuc?: number;
  /** The expected gap between confidence and accuracy. */
  readonly calibrationError: number;
  readonly calibration: readonly CalibrationBin[];
  /** The model's classes, then any that it has never seen. */
  readonly classes: readonly ClassScore[];
  /** `confusion[actual][predicted]` counts rows, in the order of `classes`. */
  readonly confusion: readonly (readonly number[])[];
  /** Always guessing the commonest class of the training rows. */
  readonly baseline: { readonly loss: number; readonly accuracy: number };
}

export interface RegressionScore {
  readonly rmse: number;
  readonly mae: number;
  readonly r2: number;
}

/** `rmse`, `mae` and `r2` are in the targets' own units, and are means where there are several. */
export interface RegressionEvaluation extends Common, RegressionScore {
  readonly task: 'regress';
  readonly targets: readonly (RegressionScore & { readonly name: string })[];
  /** Always guessing the mean of the training rows. */
  readonly baseline: RegressionScore & { readonly loss: number };
}

export interface MultilabelEvaluation extends Common {
  readonly task: 'multilabel';
  readonly microF1: number;
  readonly macroF1: number;
  /** The share of rows with every label right. */
  readonly exactMatch: number;
  /** The mean over the labels that are both present and absent among the rows. */
  readonly rocAuc?: number;
  readonly classes: readonly ClassScore[];
  /** Always guessing the labels that most training rows have, or else the commonest one. */
  readonly baseline: { readonly loss: number; readonly microF1: number };
}

export type Evaluation = ClassificationEvaluation | RegressionEvaluation | MultilabelEvaluation;
export type Task = Evaluation['task'];
export const TASKS = ['classify', 'regress', 'multilabel'] as const satisfies readonly Task[];

/** The loss and the task's main metric, which are cheap enough to take after every epoch. */
export interface Score {
  readonly loss: number;
  readonly accuracy?: number;
  readonly rmse?: number;
  readonly microF1?: number;
}
