// One cell to its inputs. Tables, single records and exported modules all encode through here.

import { booleanOf, cleanLabel, isMissingMark, labelFinder } from '../data/cells/cells.js';
import { listOf, vectorOf } from '../data/cells/lists.js';
import { textEncoder } from './encode-text.js';
import type { InputWriter } from './entries.js';
import { type Flagged, hashedUnit, type Parsed, parseCell } from './formats.js';
import { farVectorTest } from './outliers.js';
import {
  type CategoryFeature,
  type DateFeature,
  type Feature,
  type FeatureSpec,
  featureWidth,
  formatOf,
  loneVector,
  type NumberEncoding,
  type NumberFeature,
  numberWidth,
  type Range,
  type Scaling,
  scaleItem,
  type TagsFeature,
  type VectorFeature,
} from './spec.js';

/** A cell that is missing, unseen or far from training has an encoding and earns a note; an invalid one is an error. */
export type Outcome = 'known' | 'missing' | 'unseen' | 'far' | 'invalid';

export type CellEncoder = (cell: unknown, out: InputWriter) => Outcome;

/** Keeps a wild value from overflowing float32 in the first layers. */
export const LARGEST_INPUT = 1e15;
const UNBOUNDED: Range = [-Infinity, Infinity];

/** An encoder for each feature, which writes at that feature's place among the inputs. */
export function cellEncoders(spec: Pick<FeatureSpec, 'features'>): CellEncoder[] {
  const lone = loneVector(spec);
  if (lone) return [vectorEncoder(lone, 0)];
  let offset = 0;
  return spec.features.map((feature) => {
    const encoder = cellEncoder(feature, offset);
    offset += featureWidth(feature);
    return encoder;
  });
}

function cellEncoder(feature: Feature, offset: number): CellEncoder {
  switch (feature.kind) {
    case 'number':
    case 'date': {
      const [format, write] = [formatOf(feature), scalarWriter(feature, offset)];
      const conventions = feature.kind === 'date' ? { order: feature.order } : {};
      return (cell, out) => write(parseCell(cell, format, conventions), out);
    }
    case 'boolean':
      return (cell, out) => {
        const value = booleanOf(cell);
        if (value === undefined) return 'unseen';
        if (Number.isNaN(value)) return 'missing';
        out.push(offset, 2 * value - 1);
        return 'known';
      };
    case 'category':
      return categoryEncoder(feature, offset);
    case 'tags':
      return tagsEncoder(feature, offset);
    case 'text': {
      const write = textEncoder(feature, offset);
      return (cell, out) => {
        const text = typeof cell === 'string' ? cell.trim() : cleanLabel(cell);
        return text === '' ? 'missing' : write(text, out) ? 'known' : 'unseen';
      };
    }
    case 'vector':
      return vectorEncoder(feature, offset, feature);
  }
}

/** Writes the inputs of a number or a date, once its cell is parsed. */
export function scalarWriter(
  feature: NumberFeature | DateFeature,
  offset: number,
): (parsed: Parsed, out: InputWriter) => Outcome {
  const { flags = [], takesWords, sentinels, usual: [least, most] = UNBOUNDED } = feature;
  const { periods = [], clamp } = feature as Partial<DateFeature>;
  // One shape of object for all features keeps the loop over cells quick.
  const { fill, scaled, edges, flagsMissing } = feature;
  const encoding = {
    fill,
    scaled: scaled && { center: scaled.center, scale: scaled.scale, clip: scaled.clip ?? 0 },
    edges,
    flagsMissing,
  };
  const firstCycle = offset + numberWidth(feature);
  return (parsed, out) => {
    if (parsed === undefined) return 'invalid';
    let value = typeof parsed === 'number' ? parsed : parsed.value;
    const flag = typeof parsed === 'number' ? undefined : flagIndex(flags, parsed);
    if (flag === -1 && !(takesWords && Number.isNaN(value))) return 'invalid';
    if (sentinels?.includes(value)) value = Number.NaN;
    writeNumber(encoding, clamp ? Math.min(clamp[1], Math.max(clamp[0], value)) : value, offset, out);
    if (flag !== undefined && flag >= 0) out.push(firstCycle - flags.length + flag, 1);
    if (Number.isNaN(value)) return flag === undefined ? 'missing' : flag < 0 ? 'unseen' : 'known';
    for (let cycle = 0; cycle < periods.length; cycle++) {
      const angle = (2 * Math.PI * (value % periods[cycle])) / periods[cycle];
      out.push(firstCycle + 2 * cycle, Math.sin(angle));
      out.push(firstCycle + 2 * cycle + 1, Math.cos(angle));
    }
    return value < least || value > most ? 'far' : 'known';
  };
}

export function scaleNumber(value: number, center: number, scale: number, clip = 0): number {
  const exact = (value - center) * scale;
  const z = Math.abs(exact) > LARGEST_INPUT ? Math.sign(exact) * LARGEST_INPUT : exact;
  return clip ? z / Math.sqrt(1 + (z / clip) * (z / clip)) : z;
}

function writeNumber(
  { fill, scaled, edges, flagsMissing }: NumberEncoding,
  cell: number,
  offset: number,
  out: InputWriter,
): void {
  const missing = Number.isNaN(cell);
  const value = missing ? fill : cell;
  let at = offset;
  if (scaled) out.push(at++, scaleNumber(value, scaled.center, scaled.scale, scaled.clip));
  if (edges) {
    for (let bin = 0; bin + 1 < edges.length && value > edges[bin]; bin++) {
      out.push(at + bin, value >= edges[bin + 1] ? 1 : (value - edges[bin]) / (edges[bin + 1] - edges[bin]));
    }
    at += edges.length - 1;
  }
  if (missing && flagsMissing) out.push(at, 1);
}

function categoryEncoder(
  { categories, flagsOther, flagsMissing }: CategoryFeature,
  offset: number,
): CellEncoder {
  const find = labelFinder(categories);
  const other = offset + categories.length;
  return (cell, out) => {
    const index = find(cell);
    if (index >= 0) {
      out.push(offset + index, 1);
      return 'known';
    }
    if (cleanLabel(cell) === '') {
      if (flagsMissing) out.push(other + Number(flagsOther), 1);
      return 'missing';
    }
    if (flagsOther) out.push(other, 1);
    return 'unseen';
  };
}

function flagIndex(flags: readonly string[], { value, flag }: Flagged): number {
  const index = flags.indexOf(flag);
  return index >= 0 || Number.isNaN(value) ? index : flags.indexOf(hashedUnit(flag));
}

function tagsEncoder({ tags, flagsOther, separator }: TagsFeature, offset: number): CellEncoder {
  const find = labelFinder(tags);
  return (cell, out) => {
    const places = listOf(cell, separator).map((tag) => {
      const place = find(tag);
      return place < 0 ? tags.length : place;
    });
    for (const place of new Set(places.sort((a, b) => a - b))) {
      if (place < tags.length || flagsOther) out.push(offset + place, 1);
    }
    return places.at(-1) === tags.length ? 'unseen' : 'known';
  };
}

/** Without `scaling` the vector is the whole row, which its model scales itself, and which cannot be missing. */
function vectorEncoder(feature: VectorFeature, offset: number, scaling?: Scaling): CellEncoder {
  const isFar = farVectorTest(feature);
  const values = new Float32Array(feature.length);
  return (cell, out) => {
    const items = vectorOf(cell);
    if (items === undefined) return scaling && isMissingMark(cleanLabel(cell)) ? 'missing' : 'invalid';
    if (items.length !== feature.length) return 'invalid';
    for (let at = 0; at < items.length; at++) {
      const item = typeof items[at] === 'bigint' ? Number(items[at]) : items[at];
      if (typeof item !== 'number' || !Number.isFinite(Math.fround(item))) return 'invalid';
      values[at] = item;
      out.push(offset + at, scaling ? scaleItem(scaling, at, values[at]) : values[at]);
    }
    return isFar({ rows: 1, columns: values.length, values }, 0) ? 'far' : 'known';
  };
}
