// The types that follow from the training rows. This file holds no code.

import type { Matrix } from '../core/matrix.js';
import type { Label, Task } from '../metrics/evaluation.js';
import type { Classification, Labelling, Prediction, Regression } from '../targets/predictions.js';

type Nested = readonly unknown[] | ArrayBufferView | Date;

/** A row's columns: its fields, and those of nested objects as `outer.inner`. */
export type ColumnName<Row> = string extends keyof Row
  ? string
  : [keyof Row] extends [never]
    ? string
    : {
        [Key in keyof Row & (string | number)]: `${Key}` | InnerName<`${Key}`, NonNullable<Row[Key]>>;
      }[keyof Row & (string | number)];

type InnerName<Outer extends string, Cell> = Cell extends Nested
  ? never
  : Cell extends object
    ? `${Outer}.${string}`
    : never;

/** A row to predict needs the fields that training rows have, but for the `Unused` ones and those named like a key. */
export type InputRow<Row, Unused = never> = Cells<Omit<Row, (Unused | KeyName) & keyof Row>> &
  Partial<Cells<Row>>;

type Cells<Row> = { readonly [Key in keyof Row]: InputCell<Row[Key]> | null };
type KeyName = 'id' | 'key' | 'uuid' | `${string}${'Id' | 'ID' | '_id'}`;

/** The options of `train` that keep columns out of the inputs. */
export interface UnusedColumns<Ignored, Weights, Group, Kinds> {
  readonly ignore?: readonly Ignored[];
  readonly rowWeights?: Weights | ArrayLike<number>;
  readonly split?: 'random' | { readonly time: string } | { readonly group: Group };
  readonly columns?: Kinds;
}

/** The fields that those leave unused. A nested name frees its outer field. */
export type UnusedField<Target, Others, Kinds> = Outer<
  | (Target extends readonly (infer Name)[] ? Name : Target)
  | Others
  | { [Name in keyof Kinds]: 'ignore' extends Kinds[Name] ? Name : never }[keyof Kinds]
>;

type Outer<Name> = Name extends `${infer Field}.${string}` ? Field | Name : Name;

/** A vector may come in another kind of array than it did in training. */
type InputCell<Cell> = Cell extends Vector ? Vector : Cell;
type Vector = readonly number[] | Float32Array | Float64Array | Uint8Array;

type CellOf<Row, Name> = Name extends keyof Row ? NonNullable<Row[Name]> : unknown;

/** The prediction for a `target` option of a row type, under the task that was named, or any if none was. */
export type PredictionFor<Row, Target, Named extends Task> = Target extends readonly [infer Only]
  ? PredictionFor<Row, Only, Named>
  : Target extends readonly (infer Name extends string)[]
    ? ForColumns<Name, CellOf<Row, Name>, Named>
    : ForCell<CellOf<Row, Target>, Named>;

/** The prediction for the `y` of a labelled matrix. */
export type PredictionForLabels<Y, Named extends Task> = Y extends Matrix
  ? ForCell<number, Named> | ForCell<number[], Named>
  : Y extends ArrayLike<infer Cell>
    ? ForCell<Cell, Named>
    : Prediction;

type Choose<Named extends Task, ByTask extends Record<Task, unknown>, Otherwise> = Task extends Named
  ? Otherwise
  : ByTask[Named];

type ForColumns<Name extends string, Cell, Named extends Task> = Choose<
  Named,
  { classify: Classification<Name>; multilabel: Labelling<Name>; regress: Regression<Record<Name, number>> },
  [Cell] extends [boolean] ? Labelling<Name> : Labelling<Name> | Regression<Record<Name, number>>
>;

type ForCell<Cell, Named extends Task> = unknown extends Cell
  ? Choose<Named, { classify: Classification; multilabel: Labelling; regress: Regression }, Prediction>
  : [Cell] extends [Label]
    ? ForLabel<Cell, Named>
    : [Cell] extends [ArrayLike<infer Item extends Label>]
      ? ForList<Item, Named>
      : Prediction;

type ForLabel<Cell extends Label, Named extends Task> = Choose<
  Named,
  {
    classify: Classification<Cell>;
    multilabel: Labelling<Cell extends string ? string : Cell>;
    regress: Regression<number>;
  },
  [Cell] extends [number] ? Classification<Cell> | Regression<number> : Classification<Cell>
>;

type ForList<Item extends Label, Named extends Task> = Choose<
  Named,
  { classify: Classification<number>; multilabel: Labelling<Item>; regress: Regression<number[]> },
  [Item] extends [number]
    ? Classification<number> | Labelling<number> | Regression<number[]>
    : Labelling<Item>
>;
