// What passes between the page and its worker, which holds the data and the model.

import type { Ending, ImageShape, Recipe, Rgba, Score, Task, TrainingPlan } from 'steepest';
import type { Handwriting } from './handwriting.js';

/** The embedded digits; a named set, by the addresses of its files; or the user's own files. */
export type Source =
  | { readonly name: string; readonly paths?: readonly string[] }
  | { readonly files: readonly File[]; readonly sheet?: string };

export interface DataSummary {
  readonly name: string;
  readonly rows: number;
  readonly testRows: number;
  readonly columns: readonly string[];
  /** For a workbook: the sheet that was read, and the choices. */
  readonly sheet?: string;
  readonly sheets?: readonly string[];
  /** Set where the format itself says what to predict. */
  readonly target?: string;
  readonly notes: readonly string[];
  readonly images?: {
    readonly shape: ImageShape;
    readonly samples: readonly Rgba[];
    /** Absent where the images are not light marks on a dark ground, and so cannot be drawn. */
    readonly handwriting?: Handwriting;
  };
}

export type RecipeChoices = Partial<Omit<Recipe, 'hidden' | 'loss' | 'optimizer' | 'schedule'>> & {
  readonly [Part in 'hidden' | 'loss' | 'optimizer' | 'schedule']?: Exclude<Recipe[Part], 'custom'>;
};

export interface DataChoices {
  readonly target?: string;
  readonly task?: Task;
  readonly ignore?: readonly string[];
}

/** The options of `train` that the user has set. */
export type Choices = DataChoices & RecipeChoices;

/** An epoch's metrics on each set of rows. */
export interface Scores {
  readonly training?: Partial<Score>;
  readonly validation?: Partial<Score>;
  readonly test?: Partial<Score>;
}

export interface Epoch extends Scores {
  readonly epoch: number;
  readonly lr: number;
  readonly seconds: number;
}

export interface WeightPictures {
  /** A tile shows one unit over the image; a strip shows one input over the units. */
  readonly layout: 'tiles' | 'strips';
  readonly caption: string;
  readonly pictures: readonly { readonly label?: string; readonly picture: Rgba }[];
}

/** One column that the model reads. */
export interface Field {
  readonly name: string;
  readonly kind: 'number' | 'date' | 'boolean' | 'category' | 'tags' | 'text' | 'vector';
  readonly categories?: readonly string[];
}

/** What the page shows of a model. */
export interface ModelView {
  readonly weights: WeightPictures;
  readonly fields: readonly Field[];
}

export type RunEvent =
  | { readonly type: 'start'; readonly plan: TrainingPlan }
  | { readonly type: 'progress'; readonly share: number }
  | { readonly type: 'epoch'; readonly epoch: Epoch; readonly model?: ModelView }
  | {
      readonly type: 'end';
      readonly model: ModelView;
      readonly ending: Ending;
      readonly epochs: number;
      readonly bestEpoch: number;
      /** Those of the epoch that was kept. */
      readonly scores: Scores;
      readonly notes: readonly string[];
    };

export type Row = Record<string, unknown>;

export interface Example {
  readonly row: Row;
  readonly picture?: Rgba;
}

export interface PredictionView {
  readonly prediction: string;
  readonly bars: readonly {
    readonly label: string;
    readonly probability: number;
    readonly chosen: boolean;
  }[];
  readonly notes: readonly string[];
}
