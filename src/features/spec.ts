// What a model stores about its inputs. It is plain JSON, and every later release must read it.

import type { DateOrder } from '../data/cells/dates.js';
import type { ImageShape } from '../data/table.js';
import type { CellFormat } from './formats.js';

export type Range = readonly [least: number, most: number];

interface NamedFeature {
  /** The column that it reads. */
  readonly name: string;
  /** Training records left the field out at times, so its absence means "missing" rather than a mistake. */
  readonly optional?: boolean;
}

/** Inputs, in order: the scaled number, one for each bin, the missing flag, and `flags`; each only if present. */
export interface NumberEncoding {
  /** Stands in for a missing cell. */
  readonly fill: number;
  /** `z = (x - center) * scale`; with `clip`, then `z / sqrt(1 + (z / clip)²)`. */
  readonly scaled?: { readonly center: number; readonly scale: number; readonly clip?: number };
  /** Bin `i` rises from 0 at `edges[i]` to 1 at `edges[i + 1]`. */
  readonly edges?: readonly number[];
  readonly flagsMissing: boolean;
  /** How cells are written, if not as plain numbers. A date without one is of format version 1. */
  readonly format?: CellFormat;
  /** Words such as `pending`, the bounds `<`, `>` and `~`, and units that cannot be converted. */
  readonly flags?: readonly string[];
  /** Training had words among the numbers, so a new word counts as missing and is no error. */
  readonly takesWords?: boolean;
  /** Values that stand for a missing cell, such as -999. */
  readonly sentinels?: readonly number[];
  /** A value outside this earns a note. */
  readonly usual?: Range;
}

export interface NumberFeature extends NamedFeature, NumberEncoding {
  readonly kind: 'number';
}

/** Milliseconds since 1970 as a number, then a sine and a cosine for each period (zeros when missing). */
export interface DateFeature extends NamedFeature, NumberEncoding {
  readonly kind: 'date';
  /** How to read `01/02/2024`. Absent when training saw no such dates. */
  readonly order?: DateOrder;
  readonly periods: readonly number[];
  /** The time as a number stops at these. The sines and cosines go on. */
  readonly clamp?: Range;
}

/** One input: 1 for true, -1 for false, 0 for missing. */
export interface BooleanFeature extends NamedFeature {
  readonly kind: 'boolean';
}

/** One input for each category, then one for all others and one for missing; each only if flagged. */
export interface CategoryFeature extends NamedFeature {
  readonly kind: 'category';
  readonly categories: readonly string[];
  readonly flagsOther: boolean;
  readonly flagsMissing: boolean;
}

/** One input for each tag that a cell may list, then one for any other if flagged. */
export interface TagsFeature extends NamedFeature {
  readonly kind: 'tags';
  readonly tags: readonly string[];
  readonly flagsOther: boolean;
  /** What parts the tags of a cell that has no brackets. */
  readonly separator: string;
}

/** Terms that are stored as hashes alone: `hashes` rise, and each is below `range`. */
export interface HashedTerms {
  readonly range: number;
  readonly hashes: readonly number[];
}

/** TF-IDF of `words`, `pairs` and `hashedWords`, and then of `pieces` and `hashedPieces`. */
export interface TextFeature extends NamedFeature {
  readonly kind: 'text';
  readonly words: readonly string[];
  /** Two of `words`, with a space between them. */
  readonly pairs: readonly string[];
  /** Character n-grams of a word that has a space at each end. */
  readonly pieces: readonly string[];
  readonly pieceLengths: readonly number[];
  /** The length of the pieces' part of a row, beside 1 for the words'. If absent, it is 1 too. */
  readonly pieceWeight?: number;
  /** Rare words and pairs of words, and rare pieces. */
  readonly hashedWords?: HashedTerms;
  readonly hashedPieces?: HashedTerms;
  /** Whether faces such as `:)` are words, and whether addresses and long numbers become placeholders. */
  readonly emoticons?: boolean;
  readonly placeholders?: boolean;
  /** For each input, the number of training texts that held it, out of `texts`. */
  readonly counts: readonly number[];
  readonly texts: number;
}

/** `(x - center) * scale`, each one number for all columns or one for each. */
export interface Scaling {
  readonly center: number | readonly number[];
  readonly scale: number | readonly number[];
}

/** One input for each item. A missing vector gives zeros. */
export interface VectorFeature extends NamedFeature, Scaling {
  readonly kind: 'vector';
  readonly length: number;
  readonly image?: ImageShape;
  /** A vector outside these earns a note: a range for each item of a short one, or else for its root mean square. */
  readonly usualItems?: readonly Range[];
  readonly usualSize?: { readonly raw: Range; readonly scaled: Range };
}

export type Feature =
  NumberFeature | DateFeature | BooleanFeature | CategoryFeature | TagsFeature | TextFeature | VectorFeature;

export interface LeftOut {
  readonly name: string;
  readonly reason: string;
  /** The user asked for it. */
  readonly isIgnored?: boolean;
}

export interface FeatureSpec {
  readonly features: readonly Feature[];
  /** The number of inputs: the features' own, side by side. */
  readonly width: number;
  /** Whether `encodeTable` gives a sparse matrix. A lone vector column stays as it comes. */
  readonly sparse: boolean;
  /** What the model's graph does to the encoded row before its first layer. */
  readonly scaling?: Scaling;
  readonly leftOut: readonly LeftOut[];
  /** Every column of the training table, targets included, in order. */
  readonly columns: readonly string[];
  readonly headerless?: boolean;
  /** The user's own spellings of a missing cell. */
  readonly missing?: readonly string[];
}

export function featureWidth(feature: Feature): number {
  switch (feature.kind) {
    case 'number':
      return numberWidth(feature);
    case 'date':
      return numberWidth(feature) + 2 * feature.periods.length;
    case 'boolean':
      return 1;
    case 'category':
      return feature.categories.length + Number(feature.flagsOther) + Number(feature.flagsMissing);
    case 'tags':
      return feature.tags.length + Number(feature.flagsOther);
    case 'text':
      return feature.counts.length;
    case 'vector':
      return feature.length;
  }
}

export function numberWidth({ scaled, edges, flagsMissing, flags }: NumberEncoding): number {
  return (scaled ? 1 : 0) + (edges ? edges.length - 1 : 0) + Number(flagsMissing) + (flags?.length ?? 0);
}

export function formatOf({ kind, format }: NumberFeature | DateFeature): CellFormat {
  return format ?? { name: kind === 'date' ? 'utc-date' : 'number' };
}

/**
 * The feature, when the only one is a vector. Encoding then leaves its values as they are, so that a large
 * matrix is never copied, and the model must apply its `center` and `scale` itself.
 */
export function loneVector({ features }: Pick<FeatureSpec, 'features'>): VectorFeature | undefined {
  return features.length === 1 && features[0].kind === 'vector' ? features[0] : undefined;
}

export function scaleItem({ center, scale }: Scaling, at: number, item: number): number {
  return (
    (item - (typeof center === 'number' ? center : center[at])) *
    (typeof scale === 'number' ? scale : scale[at])
  );
}

/** A dense vector is scaled in the graph, so that a large matrix is never copied. */
export function graphScaling(features: FeatureSpec): Scaling {
  return (!features.sparse && loneVector(features)) || features.scaling || { center: 0, scale: 1 };
}
