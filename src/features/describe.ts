import { counted } from '../core/format.js';
import { quote } from '../data/cells/cells.js';
import { type ImageShape, imagesAmong, type Schema } from '../data/table.js';
import { looseSpelling } from './column-warnings.js';
import { PERIODS } from './fit-dates.js';
import type { CellFormat } from './formats.js';
import { type Feature, type FeatureSpec, featureWidth, type NumberEncoding } from './spec.js';

export interface ColumnSummary {
  readonly name: string;
  readonly kind: Feature['kind'] | 'left out';
  /** How many of the model's inputs it fills. */
  readonly inputs: number;
  /** What was made of it, or why it was left out. */
  readonly detail: string;
  /** For a column with bins: `detail` without their number, so that a long list can group like columns. */
  readonly generalDetail?: string;
  /** Set for a column of images. */
  readonly image?: ImageShape;
}

/** What became of each column, in the table's order. Targets are not listed. */
export function describeFeatures({ features, leftOut, columns }: FeatureSpec): ColumnSummary[] {
  const summaries = new Map<string, ColumnSummary>();
  for (const feature of features) {
    const { name, kind } = feature;
    summaries.set(name, {
      name,
      kind,
      inputs: featureWidth(feature),
      detail: detailOf(feature, (bins) => counted(bins, 'bin')),
      ...('edges' in feature && feature.edges && { generalDetail: detailOf(feature, () => 'bins') }),
      ...('image' in feature && { image: feature.image }),
    });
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
  const { features, leftOut, columns, headerless, missing } = spec;
  const candidates = new Set([...features, ...leftOut].map(({ name }) => name));
  return {
    names: columns,
    inputs: features.map(({ name }) => name),
    targets: columns.filter((name) => !candidates.has(name)),
    // The reader would refuse a word that means a missing cell.
    numbers: missing ? [] : [...features.filter(isPlainNumber).map(({ name }) => name), ...numericTargets],
    images: imagesAmong(features),
    headerless,
  };
}

function isPlainNumber(feature: Feature): boolean {
  return feature.kind === 'number' && !feature.format && !feature.flags && !feature.takesWords;
}

function detailOf(feature: Feature, showBins: (count: number) => string): string {
  switch (feature.kind) {
    case 'number':
      return listed([formatDetail(feature.format), numberDetail(feature, showBins, String)]);
    case 'date':
      return listed([
        feature.order,
        formatDetail(feature.format),
        `time ${numberDetail(feature, showBins, (time) => new Date(time).toISOString().slice(0, 10))}`,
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
    case 'tags':
      return listed([counted(feature.tags.length, 'tag'), feature.flagsOther && 'rare ones pooled']);
    case 'text': {
      const { words, pairs, pieces } = feature;
      const hashed = (feature.hashedWords?.hashes.length ?? 0) + (feature.hashedPieces?.hashes.length ?? 0);
      return listed([
        counted(words.length, 'word'),
        counted(pairs.length, 'word pair'),
        counted(pieces.length, 'word piece'),
        hashed > 0 && `${counted(hashed, 'rare term')} hashed`,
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

function formatDetail(format: CellFormat | undefined): string | undefined {
  if (format?.name === 'duration') return 'lengths of time, in seconds';
  if (format?.name === 'epoch') return format.origin === 0 ? 'Unix times' : "a spreadsheet's day numbers";
  if (format?.name !== 'quantity') return undefined;
  const [first, ...others] = format.units.map(([unit]) => unit);
  return listed([first && `in ${first}`, others.length > 0 && `converted from ${others.join(' and ')}`]);
}

function numberDetail(
  { scaled, edges, flagsMissing, flags, sentinels }: NumberEncoding,
  showBins: (count: number) => string,
  show: (value: number) => string,
): string {
  return listed([
    scaled && (scaled.clip ? 'scaled by median and quartiles' : 'standardised'),
    edges && `spread over ${showBins(edges.length - 1)}`,
    sentinels && `${sentinels.map(show).join(' and ')} taken as missing`,
    flagsMissing && 'empty cells flagged',
    flags && `flags for ${flags.map(quote).join(', ')}`,
  ]);
}

function suffixesOf(feature: Feature): string[] {
  const missing = 'flagsMissing' in feature && feature.flagsMissing ? [' is empty'] : [];
  switch (feature.kind) {
    case 'number':
    case 'date': {
      const show = (edge: number): string | number =>
        feature.kind === 'date'
          ? new Date(edge).toISOString().slice(feature.format?.name === 'clock' ? 11 : 0)
          : Number(edge.toPrecision(6));
      const bins = feature.edges?.slice(0, -1).map((edge) => ` > ${show(edge)}`) ?? [];
      const periods = feature.kind === 'date' ? feature.periods.map(periodName) : [];
      const cycles = periods.flatMap((period) => [`: sine of ${period}`, `: cosine of ${period}`]);
      const flags = feature.flags?.map((flag) => ` has ${quote(flag)}`) ?? [];
      return [...(feature.scaled ? [''] : []), ...bins, ...missing, ...flags, ...cycles];
    }
    case 'boolean':
      return [''];
    case 'category':
      return [
        ...feature.categories.map((value) => ` = ${value}`),
        ...(feature.flagsOther ? [' is rare'] : []),
        ...missing,
      ];
    case 'tags':
      return [
        ...feature.tags.map((tag) => ` has ${tag}`),
        ...(feature.flagsOther ? [' has a rare tag'] : []),
      ];
    case 'text':
      return [
        ...[...feature.words, ...feature.pairs].map((term) => `: ${term}`),
        ...(feature.hashedWords?.hashes.map((hash) => `: rare term ${hash}`) ?? []),
        ...feature.pieces.map((piece) => `: ${`…${piece}…`.replace(/… | …/g, '')}`),
        ...(feature.hashedPieces?.hashes.map((hash) => `: rare piece ${hash}`) ?? []),
      ];
    case 'vector':
      return Array.from({ length: feature.length }, (_, at) => `[${at}]`);
  }
}

function periodName(period: number): string | undefined {
  return Object.entries(PERIODS).find(([, length]) => length === period)?.[0];
}

function listed(parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(', ');
}
