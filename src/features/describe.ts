import type { Schema } from '../data/table.js';
import { looseSpelling } from './doubts.js';
import { PERIODS } from './fit-dates.js';
import { type Feature, type FeatureSpec, featureWidth, type NumberEncoding } from './spec.js';

export interface ColumnSummary {
  readonly name: string;
  readonly kind: Feature['kind'] | 'left out';
  /** How many of the model's inputs it fills. */
  readonly inputs: number;
  /** What was made of it, or why it was left out. */
  readonly detail: string;
}

/** What became of each column, in the table's order. Targets are not listed. */
export function describeFeatures({ features, leftOut, columns }: FeatureSpec): ColumnSummary[] {
  const summaries = new Map<string, ColumnSummary>();
  for (const feature of features) {
    const { name, kind } = feature;
    summaries.set(name, { name, kind, inputs: featureWidth(feature), detail: detailOf(feature) });
  }
  for (const { name, reason } of leftOut)
    summaries.set(name, { name, kind: 'left out', inputs: 0, detail: reason });
  return columns.flatMap((name) => summaries.get(name) ?? []);
}

/** A name for each of the model's inputs, such as `island = Dream`. */
export function inputNames({ features }: FeatureSpec): string[] {
  return features.flatMap((feature) => suffixesOf(feature).map((suffix) => feature.name + suffix));
}

/** What a reader should know, to read a file for this model. Name the regression targets in `numericTargets`. */
export function schemaOf(spec: FeatureSpec, numericTargets: readonly string[] = []): Schema {
  const { features, leftOut, columns, headerless } = spec;
  const candidates = new Set([...features, ...leftOut].map(({ name }) => name));
  return {
    names: columns,
    inputs: features.map(({ name }) => name),
    targets: columns.filter((name) => !candidates.has(name)),
    numbers: [...features.filter(({ kind }) => kind === 'number').map(({ name }) => name), ...numericTargets],
    headerless,
  };
}

function detailOf(feature: Feature): string {
  switch (feature.kind) {
    case 'number':
      return numberDetail(feature);
    case 'date':
      return listed([
        feature.order,
        `time ${numberDetail(feature)}`,
        ...feature.periods.map((period) => `time of ${periodName(period)}`),
      ]);
    case 'boolean':
      return 'true or false';
    case 'category':
      return listed([
        counted(feature.categories.length, 'value'),
        new Set(feature.categories.map(looseSpelling)).size < feature.categories.length &&
          'some differing only in case or a final dot',
        feature.flagsOther && 'rare ones pooled',
        feature.flagsMissing && 'empty cells flagged',
      ]);
    case 'text': {
      const { words, pairs, pieces } = feature;
      return listed([
        counted(words.length, 'word'),
        counted(pairs.length, 'word pair'),
        counted(pieces.length, 'word piece'),
      ]);
    }
    case 'vector': {
      const { image, length, center, scale } = feature;
      if (image)
        return `${image.width} x ${image.height} pixels, ${counted(image.channels, 'channel')}, ${center === 0 ? '' : 'centred, '}divided by 255`;
      return listed([counted(length, 'number'), center !== 0 && 'centred', scale !== 1 && 'scaled']);
    }
  }
}

function numberDetail({ scaled, edges, flagsMissing }: NumberEncoding): string {
  return listed([
    scaled && (scaled.clip ? 'scaled by median and quartiles' : 'standardised'),
    edges && `spread over ${counted(edges.length - 1, 'bin')}`,
    flagsMissing && 'empty cells flagged',
  ]);
}

function suffixesOf(feature: Feature): string[] {
  const missing = 'flagsMissing' in feature && feature.flagsMissing ? [' is empty'] : [];
  switch (feature.kind) {
    case 'number':
    case 'date': {
      const show = (edge: number): string | number =>
        feature.kind === 'date' ? new Date(edge).toISOString() : Number(edge.toPrecision(6));
      const bins = feature.edges?.slice(0, -1).map((edge) => ` > ${show(edge)}`) ?? [];
      const periods = feature.kind === 'date' ? feature.periods.map(periodName) : [];
      const cycles = periods.flatMap((period) => [`: sine of ${period}`, `: cosine of ${period}`]);
      return [...(feature.scaled ? [''] : []), ...bins, ...missing, ...cycles];
    }
    case 'boolean':
      return [''];
    case 'category':
      return [
        ...feature.categories.map((value) => ` = ${value}`),
        ...(feature.flagsOther ? [' is rare'] : []),
        ...missing,
      ];
    case 'text':
      return [
        ...[...feature.words, ...feature.pairs].map((term) => `: ${term}`),
        ...feature.pieces.map((piece) => `: ${`…${piece}…`.replace(/… | …/g, '')}`),
      ];
    case 'vector':
      return Array.from({ length: feature.length }, (_, at) => `[${at}]`);
  }
}

function periodName(period: number): string | undefined {
  return Object.entries(PERIODS).find(([, length]) => length === period)?.[0];
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

function listed(parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(', ');
}
