// What each section of a model file may hold. A checksum finds damage, but says nothing of what wrote the file.
// Every file of an earlier format must pass once it is migrated, so most new fields are `optional`.

import type { ImageShape } from '../../data/table.js';
import type { CellFormat, FormatName } from '../../features/formats.js';
import {
  type BooleanFeature,
  type CategoryFeature,
  type DateFeature,
  type Feature,
  type FeatureSpec,
  featureWidth,
  type HashedTerms,
  type NumberEncoding,
  type NumberFeature,
  type Scaling,
  type TagsFeature,
  type TextFeature,
  type VectorFeature,
} from '../../features/spec.js';
import { BATCH, topologicalSort } from '../../graph/primitives.js';
import type { StoredNode } from '../../graph/serialize.js';
import type { Score, Task } from '../../metrics/evaluation.js';
import type { TargetScale } from '../../metrics/regression.js';
import { DECLARATIONS, embedsColumns, type Recipe } from '../../recipe/recipe.js';
import { type LabelTargets, type NumberTargets, outputCount, type TargetSpec } from '../../targets/spec.js';
import type {
  Calibration,
  CrossValidation,
  EpochRecord,
  Run,
  SplitMethod,
  Trial,
  Validation,
} from '../history.js';
import type { ModelParts } from '../parts.js';
import {
  type Check,
  count,
  either,
  flag,
  is,
  listOf,
  notNegative,
  number,
  numberThat,
  objectOf,
  oneOf,
  optional,
  positive,
  type Rules,
  text,
  unionBy,
  whole,
} from './schema.js';

/** The furthest from 1970 that a `Date` can be, in milliseconds. */
const LATEST_TIME = 8.64e15;

const isDistinct = (items: readonly unknown[]): boolean => new Set(items.map(String)).size === items.length;
const distinct: Rules<readonly unknown[]> = { 'no item twice': isDistinct };
const notEmpty: Rules<readonly unknown[]> = { 'at least one item': ({ length }) => length > 0 };
const distinctNames: Rules<readonly { name: string }[]> = {
  ...notEmpty,
  'no name twice': (items) => isDistinct(items.map(({ name }) => name)),
};
const rising: Rules<readonly number[]> = {
  'rising items': (items) => items.every((item, at) => at === 0 || item > items[at - 1]),
};
const texts = listOf(text);

const scaling = { center: either(listOf(number), number), scale: either(listOf(number), number) };
const scales = ({ center, scale }: Scaling, width: number): boolean =>
  [center, scale].every((given) => typeof given === 'number' || given.length === width);

const range = listOf<number>(number, {
  'a least and a most': (ends) => ends.length === 2 && ends[0] <= ends[1],
});
const unit = is('a unit and its size', (pair) => Array.isArray(pair) && !text(pair[0]) && !positive(pair[1]));
const bareFormat = objectOf<CellFormat<'number'>>({ name: text });
const cellFormat = unionBy<FormatName>('name', {
  number: bareFormat,
  quantity: objectOf<CellFormat<'quantity'>>({
    name: text,
    units: listOf(unit, notEmpty),
    decimal: optional(oneOf('.', ',')),
  }),
  duration: bareFormat,
  date: objectOf<CellFormat<'date'>>({ name: text, lastYear: optional(count), offset: optional(number) }),
  'utc-date': bareFormat,
  clock: bareFormat,
  epoch: objectOf<CellFormat<'epoch'>>({ name: text, origin: number, milliseconds: positive }),
});
const hashedTerms = optional(objectOf<HashedTerms>({ range: count, hashes: listOf(whole, rising) }));

const named = { kind: text, name: text, optional: optional(flag) };
const numberEncoding = {
  fill: number,
  scaled: optional(
    objectOf<NonNullable<NumberEncoding['scaled']>>({
      center: number,
      scale: positive,
      clip: optional(positive),
    }),
  ),
  edges: optional(listOf(number, { ...notEmpty, ...rising })),
  flagsMissing: flag,
  format: optional(cellFormat),
  flags: optional(listOf(text, distinct)),
  takesWords: optional(flag),
  sentinels: optional(listOf(number)),
  usual: optional(range),
};

const feature = unionBy<Feature['kind']>('kind', {
  number: objectOf<NumberFeature>({ ...named, ...numberEncoding }),
  date: objectOf<DateFeature>(
    {
      ...named,
      ...numberEncoding,
      order: optional(oneOf('day-first', 'month-first')),
      periods: listOf(positive),
      clamp: optional(range),
    },
    {
      'edges and sentinels that are dates': ({ edges = [], sentinels = [] }) =>
        [...edges, ...sentinels].every((time) => Math.abs(time) <= LATEST_TIME),
    },
  ),
  boolean: objectOf<BooleanFeature>(named),
  category: objectOf<CategoryFeature>({
    ...named,
    categories: listOf(text, distinct),
    flagsOther: flag,
    flagsMissing: flag,
  }),
  tags: objectOf<TagsFeature>({
    ...named,
    tags: listOf(text, distinct),
    flagsOther: flag,
    separator: oneOf('|', ';', ',', ' '),
  }),
  text: objectOf<TextFeature>(
    {
      ...named,
      words: texts,
      pairs: texts,
      pieces: texts,
      hashedWords: hashedTerms,
      hashedPieces: hashedTerms,
      emoticons: optional(flag),
      placeholders: optional(flag),
      pieceLengths: listOf(count, rising),
      pieceWeight: optional(positive),
      counts: listOf(whole),
      texts: count,
    },
    {
      'a count for each term': ({ words, pairs, pieces, hashedWords, hashedPieces, counts }) =>
        counts.length ===
        [words, pairs, pieces, hashedWords?.hashes, hashedPieces?.hashes].flatMap(
          (terms): readonly unknown[] => terms ?? [],
        ).length,
      'no count above its number of texts': ({ counts, texts: most }) => counts.every((seen) => seen <= most),
    },
  ),
  vector: objectOf<VectorFeature>(
    {
      ...named,
      ...scaling,
      length: count,
      image: optional(objectOf<ImageShape>({ height: count, width: count, channels: count })),
      usualItems: optional(listOf(range)),
      usualSize: optional(objectOf<NonNullable<VectorFeature['usualSize']>>({ raw: range, scaled: range })),
    },
    {
      'a centre and a scale that fit its length': (vector) => scales(vector, vector.length),
      'a usual range for each item': ({ usualItems, length }) => !usualItems || usualItems.length === length,
      'an image that fits its length': ({ image, length }) =>
        !image || image.height * image.width * image.channels === length,
    },
  ),
});

const features = objectOf<FeatureSpec>(
  {
    features: listOf(feature, distinctNames),
    width: count,
    sparse: flag,
    scaling: optional(objectOf<Scaling>(scaling)),
    leftOut: listOf(
      objectOf<FeatureSpec['leftOut'][number]>({ name: text, reason: text, isIgnored: optional(flag) }),
    ),
    columns: texts,
    headerless: optional(flag),
    missing: optional(texts),
  },
  {
    "a width that is the sum of its features' widths": (spec) =>
      spec.width === spec.features.reduce((sum, each) => sum + featureWidth(each), 0),
    'a scaling that fits its width': (spec) => !spec.scaling || scales(spec.scaling, spec.width),
    'each feature among its columns': (spec) => {
      const columns = new Set(spec.columns);
      return spec.features.every(({ name }) => columns.has(name));
    },
  },
);

const targetColumns = {
  task: text,
  columns: listOf(text, distinct),
  layout: oneOf('cell', 'columns', 'vector'),
  separator: optional(oneOf(' ')),
};
const targetLayout: Rules<TargetSpec> = {
  'the columns that its layout needs': (spec) =>
    spec.columns.length === (spec.layout === 'columns' ? outputCount(spec) : 1),
};
const label = is(
  'a label',
  (value) => ['string', 'boolean'].includes(typeof value) || Number.isFinite(value),
);
const labelTargets = objectOf<LabelTargets>(
  {
    ...targetColumns,
    classes: listOf(label, { ...notEmpty, ...distinct }),
    priors: listOf(numberThat('between 0 and 1', (share) => share > 0 && share < 1)),
  },
  { ...targetLayout, 'a prior for each class': ({ classes, priors }) => priors.length === classes.length },
);

const targetScale = objectOf<TargetScale>(
  {
    name: text,
    mean: number,
    scale: positive,
    log: optional(
      objectOf<NonNullable<TargetScale['log']>>({ shift: notNegative, mean: number, scale: positive }),
    ),
    least: optional(number),
    most: optional(number),
    sentinels: optional(listOf(number)),
  },
  {
    'bounds in order': ({ least = -Infinity, most = Infinity }) => least <= most,
    'a bound on its exponential': ({ log, most }) => !log || most !== undefined,
  },
);

const targets = unionBy<Task>('task', {
  classify: labelTargets,
  multilabel: labelTargets,
  regress: objectOf<NumberTargets>(
    {
      ...targetColumns,
      scales: listOf(targetScale, distinctNames),
      formats: optional(listOf(either(cellFormat, oneOf(null)))),
    },
    {
      ...targetLayout,
      'one output for one cell': (spec) => spec.layout !== 'cell' || outputCount(spec) === 1,
    },
  ),
});

const recipeFields = Object.fromEntries(
  DECLARATIONS.map(([name, { type }]) => [name, is(type.expected, type.accepts)]),
) as Record<keyof Recipe, Check>;

/** A metric that overflowed is no reason to refuse a model. */
const metric = is('a number', (value) => typeof value === 'number');
const score = objectOf<Score>({
  loss: metric,
  accuracy: optional(metric),
  rmse: optional(metric),
  microF1: optional(metric),
});
const epoch = objectOf<EpochRecord>({
  epoch: count,
  loss: metric,
  accuracy: optional(metric),
  lr: metric,
  seconds: notNegative,
  validation: optional(score),
});
const trial = objectOf<Trial>({
  numbers: recipeFields.numbers,
  trend: recipeFields.trend,
  targetTransform: recipeFields.targetTransform,
  hidden: recipeFields.hidden,
  activation: recipeFields.activation,
  optimizer: recipeFields.optimizer,
  epochs: whole,
  weightDecay: recipeFields.weightDecay,
  rows: whole,
  validation: score,
  share: optional(notNegative),
});

const splitByColumn = objectOf<{ kind: string; column: string }>({ kind: text, column: text });
const split = unionBy<SplitMethod['kind']>('kind', {
  random: objectOf<SplitMethod & { kind: 'random' }>({ kind: text, copies: whole }),
  time: splitByColumn,
  group: splitByColumn,
  given: objectOf<{ kind: string }>({ kind: text }),
});
const validationResults = {
  calibration: optional(objectOf<Calibration>({ scale: number, offsets: listOf(number) })),
  validation: optional(objectOf<Validation>({ split, rows: count, folds: count, score })),
};

const run = objectOf<Run>(
  {
    history: listOf<EpochRecord>(epoch, {
      'its epochs in order': (records) => records.every((record, at) => record.epoch === at + 1),
    }),
    bestEpoch: whole,
    ending: oneOf('finished', 'early', 'converged', 'aborted'),
    ...validationResults,
    planned: optional(objectOf<NonNullable<Run['planned']>>(validationResults)),
    split: optional(split),
    trials: optional(listOf(trial)),
    crossValidation: optional(
      objectOf<CrossValidation>({
        split: optional(split),
        folds: listOf(score, notEmpty),
        mean: score,
        deviation: score,
      }),
    ),
    notes: texts,
    backend: text,
    seconds: notNegative,
  },
  // An epoch that was cut short has no record, and may be the best.
  { 'a best epoch that was run': ({ bestEpoch, history }) => bestEpoch <= history.length + 1 },
);

const node = objectOf<StoredNode>({
  op: text,
  rows: either(count, oneOf(BATCH)),
  columns: count,
  operands: optional(listOf(whole)),
  name: optional(text),
  start: optional(numberThat('a whole number', Number.isSafeInteger)),
  value: optional(
    is(
      'a number as text',
      (value) => typeof value === 'string' && /^(-?(\d+(\.\d+)?(e[+-]?\d+)?|Infinity)|NaN)$/.test(value),
    ),
  ),
});

export const SECTIONS = {
  features,
  targets,
  recipe: objectOf<Recipe>(recipeFields),
  run,
  graph: listOf(node, notEmpty),
};

/** What the sections must agree on. `weights` counts the learned values in the graph. */
export const MODEL_RULES: Rules<ModelParts & { readonly weights: number }> = {
  'one input, x, as wide as its features': (model) => {
    const [x, ...others] = topologicalSort([model.output]).filter(({ node: { op } }) => op === 'input');
    return (
      others.length === 0 && x?.columns === model.features.width && 'name' in x.node && x.node.name === 'x'
    );
  },
  'a row of outputs that fits its targets': (model) =>
    model.output.rows === BATCH && model.output.columns === outputCount(model.targets),
  'a calibration that fits its targets': ({ run: { calibration, planned }, output }) =>
    [calibration, planned?.calibration].every((each) => !each || each.offsets.length === output.columns),
  // Going on from a model builds its network from the recipe, which could otherwise ask for any amount of memory.
  "the weights of its recipe's layers": ({ recipe, weights, output, features: { width } }) => {
    const { hidden, networks, blend } = recipe;
    if (hidden === 'custom') return true;
    // Embeddings change the first layer's inputs, and a blend adds networks, so then there is only a lower bound.
    const isPlain = !embedsColumns(recipe) && blend === 0;
    const widths = [isPlain ? width : 1, ...hidden, output.columns];
    const count = networks * widths.slice(1).reduce((sum, next, at) => sum + (widths[at] + 1) * next, 0);
    return isPlain ? weights === count : weights >= count;
  },
};
