import { counted } from '../core/format.js';
import { quote } from '../data/cells/cells.js';
import type { Feature, FeatureSpec } from '../features/spec.js';
import { sum } from '../metrics/scores.js';

const MOST_NAMED = 4;

/** What a model file or an export tells of the rows that it learned from, besides its weights. */
export function storedData({ features }: FeatureSpec, classes = 0): string[] {
  const part = (what: (count: number) => string, countOf: (feature: Feature) => number): string | false => {
    const some = features.filter((feature) => countOf(feature) > 0);
    const names = some.slice(0, MOST_NAMED).map(({ name }) => quote(name));
    const more = some.length > MOST_NAMED ? ` and ${counted(some.length - MOST_NAMED, 'more column')}` : '';
    return some.length > 0 && `${what(sum(some.map(countOf)))} of ${names.join(', ')}${more}`;
  };
  return [
    'the names of the columns',
    classes > 0 && counted(classes, 'class name'),
    part(
      (count) => counted(count, 'value'),
      (feature) =>
        feature.kind === 'category'
          ? feature.categories.length
          : feature.kind === 'tags'
            ? feature.tags.length
            : 'flags' in feature
              ? (feature.flags?.length ?? 0)
              : 0,
    ),
    part(
      (count) => counted(count, 'word', 'words, word pairs and word pieces'),
      (feature) =>
        feature.kind === 'text' ? feature.words.length + feature.pairs.length + feature.pieces.length : 0,
    ),
    part(
      (count) => `hashes of ${counted(count, 'rare term')}`,
      (feature) =>
        feature.kind === 'text'
          ? (feature.hashedWords?.hashes.length ?? 0) + (feature.hashedPieces?.hashes.length ?? 0)
          : 0,
    ),
    part(
      () => 'averages, quantiles and ranges',
      ({ kind }) => Number(kind === 'number' || kind === 'date' || kind === 'vector'),
    ),
  ].filter((line) => line !== false);
}
