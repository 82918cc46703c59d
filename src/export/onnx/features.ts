// The encodings of src/features as ONNX nodes. Numbers stay float64 until they are scaled, as they do there.

import { UsageError } from '../../core/errors.js';
import { labelFinder, quote } from '../../data/cells/cells.js';
import { LARGEST_INPUT } from '../../features/encode-cell.js';
import {
  type CategoryFeature,
  type DateFeature,
  type Feature,
  type FeatureSpec,
  featureWidth,
  loneVector,
  type NumberEncoding,
  type VectorFeature,
} from '../../features/spec.js';
import type { OnnxBuilder, Value } from './builder.js';

/** A number or a date that has flags takes them in a second input. */
export interface InputNames {
  readonly input: Value;
  readonly flagInput?: Value;
}

/** Declares an input for each feature, under its name in `names`, and gives the encoded rows. */
export function lowerFeatures(onnx: OnnxBuilder, spec: FeatureSpec, names: readonly InputNames[]): Value {
  const lone = loneVector(spec);
  if (lone) {
    const x = onnx.input(names[0].input, 'float', lone.length);
    // The model's own graph scales a dense vector.
    return spec.sparse ? onnx.node('Mul', [x, onnx.constant('float', lone.scale)]) : x;
  }
  const parts = spec.features.flatMap((feature, at) => lowerFeature(onnx, feature, names[at]));
  return onnx.node('Concat', parts, { axis: 1 });
}

function lowerFeature(
  onnx: OnnxBuilder,
  feature: Feature,
  { input: name, flagInput: flagName }: InputNames,
): Value[] {
  switch (feature.kind) {
    case 'number':
      return [
        ...lowerNumber(onnx, feature, scalarInput(onnx, feature, name)),
        ...lowerFlags(onnx, feature, flagName),
      ];
    case 'date': {
      const time = scalarInput(onnx, feature, name);
      const bounds = feature.clamp?.map((end) => onnx.constant('double', end));
      const trend = bounds
        ? onnx.node('Where', [isMissing(onnx, time), time, onnx.node('Clip', [time, ...bounds])])
        : time;
      return [
        ...lowerNumber(onnx, feature, trend),
        ...lowerFlags(onnx, feature, flagName),
        ...lowerCycles(onnx, feature, time),
      ];
    }
    case 'boolean': {
      const cell = onnx.input(name, 'double', 1);
      const is = (value: number): Value =>
        onnx.cast(onnx.node('Equal', [cell, onnx.constant('double', value)]), 'float');
      return [onnx.node('Sub', [is(1), is(0)])];
    }
    case 'category':
      return [lowerCategory(onnx, feature, onnx.input(name, 'string', 1))];
    case 'vector':
      return [lowerVector(onnx, feature, onnx.input(name, 'float', feature.length))];
    case 'tags':
    case 'text':
      throw new UsageError(
        `Column ${quote(feature.name)} holds ${feature.kind === 'text' ? 'free text' : 'lists of tags'}, and ONNX cannot split it into words as this model does. Export to js, or train without the column.`,
      );
  }
}

function scalarInput(onnx: OnnxBuilder, { sentinels = [] }: NumberEncoding, name: Value): Value {
  const cell = onnx.input(name, 'double', 1);
  return sentinels.reduce((value, sentinel) => {
    const isSentinel = onnx.node('Equal', [cell, onnx.constant('double', sentinel)]);
    return onnx.node('Where', [isSentinel, onnx.constant('double', Number.NaN), value]);
  }, cell);
}

function lowerFlags(onnx: OnnxBuilder, { flags }: NumberEncoding, name: Value | undefined): Value[] {
  if (!flags || !name) return [];
  const feature = {
    kind: 'category',
    name,
    categories: flags,
    flagsOther: false,
    flagsMissing: false,
  } as const;
  return [lowerCategory(onnx, feature, onnx.input(name, 'string', 1))];
}

function lowerNumber(
  onnx: OnnxBuilder,
  { fill, scaled, edges, flagsMissing }: NumberEncoding,
  cell: Value,
): Value[] {
  const double = (values: number | readonly number[]): Value => onnx.constant('double', values);
  const missing = isMissing(onnx, cell);
  const value = onnx.node('Where', [missing, double(fill), cell]);
  const parts: Value[] = [];
  if (scaled) {
    const exact = onnx.node('Mul', [onnx.node('Sub', [value, double(scaled.center)]), double(scaled.scale)]);
    const z = onnx.node('Clip', [exact, double(-LARGEST_INPUT), double(LARGEST_INPUT)]);
    if (scaled.clip) {
      const ratio = onnx.node('Div', [z, double(scaled.clip)]);
      const divisor = onnx.node('Sqrt', [onnx.node('Add', [onnx.node('Mul', [ratio, ratio]), double(1)])]);
      parts.push(onnx.node('Div', [z, divisor]));
    } else parts.push(z);
  }
  if (edges && edges.length > 1) {
    const starts = edges.slice(0, -1);
    // An empty bin is a step: the least divisor keeps 0 / 0 out of it.
    const widths = starts.map((start, bin) => Math.max(edges[bin + 1] - start, 1e-300));
    const rise = onnx.node('Div', [onnx.node('Sub', [value, double(starts)]), double(widths)]);
    parts.push(onnx.node('Clip', [rise, double(0), double(1)]));
  }
  if (flagsMissing) parts.push(missing);
  return parts.map((part) => onnx.cast(part, 'float'));
}

function lowerCycles(onnx: OnnxBuilder, { periods }: DateFeature, time: Value): Value[] {
  const missing = periods.length > 0 ? isMissing(onnx, time) : '';
  return periods.flatMap((period) => {
    const phase = onnx.node('Mod', [time, onnx.constant('double', period)], { fmod: 1 });
    const angle = onnx.cast(
      onnx.node('Mul', [phase, onnx.constant('double', (2 * Math.PI) / period)]),
      'float',
    );
    return ['Sin', 'Cos'].map((wave) =>
      onnx.node('Where', [missing, onnx.constant('float', 0), onnx.node(wave, [angle])]),
    );
  });
}

function lowerCategory(onnx: OnnxBuilder, feature: CategoryFeature, cell: Value): Value {
  const { categories, flagsOther, flagsMissing } = feature;
  const NONE = -1;
  const missing = flagsMissing ? categories.length + Number(flagsOther) : NONE;
  const places = new Map([
    ['', missing],
    [' ', missing],
  ]);
  const find = labelFinder(categories);
  for (const spelling of categories.flatMap(spellingsOf)) {
    const place = find(spelling);
    if (place >= 0) places.set(spelling, place);
  }
  const attributes = {
    keys_strings: [...places.keys()],
    values_int64s: [...places.values()],
    default_int64: flagsOther ? categories.length : NONE,
  };
  const place = onnx.node('LabelEncoder', [cell], attributes, 'ai.onnx.ml');
  const all = onnx.constant('int64', [...Array(featureWidth(feature)).keys()]);
  return onnx.cast(onnx.node('Equal', [place, all]), 'float');
}

/** ONNX cannot clean a string, so the usual other spellings are listed, for `labelFinder` to accept or not. */
function spellingsOf(category: string): string[] {
  const capitalised = category.charAt(0).toUpperCase() + category.slice(1).toLowerCase();
  return [
    category,
    ` ${category}`,
    `${category} `,
    category.normalize('NFD'),
    category.toLowerCase(),
    category.toUpperCase(),
    capitalised,
    `${category}.0`,
    String(Number(category)),
  ];
}

function lowerVector(onnx: OnnxBuilder, { center, scale }: VectorFeature, items: Value): Value {
  const centred = onnx.node('Sub', [onnx.cast(items, 'double'), onnx.constant('double', center)]);
  const scaled = onnx.cast(onnx.node('Mul', [centred, onnx.constant('double', scale)]), 'float');
  return onnx.node('Where', [onnx.node('IsNaN', [items]), onnx.constant('float', 0), scaled]);
}

/** By way of float32, since older runtimes have no `IsNaN` for float64. */
function isMissing(onnx: OnnxBuilder, cell: Value): Value {
  return onnx.node('IsNaN', [onnx.cast(cell, 'float')]);
}
