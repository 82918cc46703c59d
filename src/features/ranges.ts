// The parts of fitted features that follow the rows which a model has learned from so far.

import { vectorsOf } from '../data/columns.js';
import type { Column, Table } from '../data/table.js';
import { moments } from './fit-numbers.js';
import { parseCell, valueIn } from './formats.js';
import { fitUsualVectors, usualRange } from './outliers.js';
import {
  type DateFeature,
  type Feature,
  type FeatureSpec,
  formatOf,
  type NumberFeature,
  type Range,
} from './spec.js';

/**
 * With `clamp`, each date's trend stops at the first and last of `rows`, or where it stopped before if that is further.
 * With `none`, it stands still.
 */
export function withTrend(
  spec: FeatureSpec,
  trend: 'clamp' | 'none' | 'extrapolate',
  table: Table,
  rows: Uint32Array,
): FeatureSpec {
  return mapFeatures(spec, table, (feature, column) => {
    if (feature.kind !== 'date' || feature.format?.name === 'clock' || trend === 'extrapolate')
      return feature;
    if (trend === 'none') return { ...feature, clamp: [feature.fill, feature.fill] };
    const { least, most, count } = moments(valuesOf(feature, column), rows);
    return count > 0 ? { ...feature, clamp: union([least, most], feature.clamp) } : feature;
  });
}

/** Lets values like those of `rows` pass without a note. */
export function withUsualWidened(spec: FeatureSpec, table: Table, rows: Uint32Array): FeatureSpec {
  return mapFeatures(spec, table, (feature, column) => {
    if (feature.kind === 'vector') {
      const { usualItems, usualSize } = feature;
      const { values, missing } = vectorsOf(table, column);
      const found = fitUsualVectors(
        values,
        rows.filter((row) => !missing?.[row]),
        feature,
        feature.image !== undefined,
      );
      if (usualItems)
        return {
          ...feature,
          usualItems: usualItems.map((range, at) => union(range, found.usualItems?.[at])),
        };
      if (!usualSize) return feature;
      const [raw, scaled] = (['raw', 'scaled'] as const).map((part) =>
        union(usualSize[part], found.usualSize?.[part]),
      );
      return { ...feature, usualSize: { raw, scaled } };
    }
    if ((feature.kind !== 'number' && feature.kind !== 'date') || !feature.usual) return feature;
    const { least, most, mean, count } = moments(valuesOf(feature, column), rows);
    const isCovered = count === 0 || (least >= feature.usual[0] && most <= feature.usual[1]);
    return isCovered
      ? feature
      : { ...feature, usual: union(feature.usual, usualRange(least, most, mean, Math.max(count, 100))) };
  });
}

function mapFeatures(
  spec: FeatureSpec,
  table: Table,
  change: (feature: Feature, column: Column) => Feature,
): FeatureSpec {
  const columns = new Map(table.columns.map((column) => [column.name, column]));
  const features = spec.features.map((feature) => {
    const column = columns.get(feature.name);
    return column ? change(feature, column) : feature;
  });
  return features.every((feature, at) => feature === spec.features[at]) ? spec : { ...spec, features };
}

function valuesOf(feature: NumberFeature | DateFeature, column: Column): Float64Array {
  const read = (cell: unknown): number => {
    const conventions = {
      decimal: column.kind === 'strings' ? column.decimal : undefined,
      order: (feature as DateFeature).order,
    };
    const value = valueIn(parseCell(cell, formatOf(feature), conventions));
    return feature.sentinels?.includes(value) ? Number.NaN : value;
  };
  if (column.kind === 'vectors') return new Float64Array(column.values.rows).fill(Number.NaN);
  if (column.kind === 'numbers')
    return column.values.map((value) => read(column.origin ? new Date(value) : value));
  const parsed = column.dictionary.map(read);
  return Float64Array.from(column.codes, (code) => parsed[code] ?? Number.NaN);
}

function union(range: Range, other: Range = range): Range {
  return [Math.min(range[0], other[0]), Math.max(range[1], other[1])];
}
