// One cell to its inputs. Tables, single records and exported modules all encode through here.

import { DataError, type Location } from '../core/errors.js';
import { ambiguityOf, arrayOf, booleanOf, cleanLabel, labelFinder, numberOf, quote } from '../data/cells.js';
import { dateOf } from '../data/dates.js';
import { textEncoder } from './encode-text.js';
import type { Inputs } from './entries.js';
import {
  type CategoryFeature,
  type DateFeature,
  type Feature,
  type FeatureSpec,
  featureWidth,
  loneVector,
  type NumberEncoding,
  numberWidth,
  type VectorFeature,
} from './spec.js';

/** A missing or unseen cell has an encoding and earns a note; an invalid one is an error. */
export type Outcome = 'known' | 'missing' | 'unseen' | 'invalid';

export type CellEncoder = (cell: unknown, out: Inputs) => Outcome;

/** Keeps a wild value from overflowing float32 in the first layers. */
export const LARGEST_INPUT = 1e15;

/** An encoder for each feature, which writes at that feature's place among the inputs. */
export function cellEncoders(spec: Pick<FeatureSpec, 'features'>): CellEncoder[] {
  const lone = loneVector(spec);
  if (lone) return [vectorEncoder({ ...lone, center: 0, scale: 1 }, 0, 'invalid')];
  let offset = 0;
  return spec.features.map((feature) => {
    const encoder = cellEncoder(feature, offset);
    offset += featureWidth(feature);
    return encoder;
  });
}

export function invalidCell(feature: Feature, cell: unknown, location: Location): DataError {
  const expected =
    feature.kind === 'vector'
      ? `an array of ${feature.length} finite numbers`
      : feature.kind === 'date'
        ? 'a date such as 2024-01-31'
        : 'a finite number';
  const found =
    feature.kind === 'vector' && arrayOf(cell) ? `this array of ${arrayOf(cell)?.length}` : quote(cell);
  const ambiguity = feature.kind === 'number' ? ambiguityOf(cell) : undefined;
  return new DataError(ambiguity ?? `${found} is not ${expected}; correct the cell.`, location);
}

function cellEncoder(feature: Feature, offset: number): CellEncoder {
  switch (feature.kind) {
    case 'number':
      return (cell, out) => writeNumber(feature, numberOf(cell), offset, out);
    case 'date':
      return dateEncoder(feature, offset);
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
    case 'text': {
      const write = textEncoder(feature, offset);
      return (cell, out) => {
        const text = typeof cell === 'string' ? cell.trim() : cleanLabel(cell);
        return text === '' ? 'missing' : write(text, out) ? 'known' : 'unseen';
      };
    }
    case 'vector':
      return vectorEncoder(feature, offset, 'missing');
  }
}

export function writeNumber(
  { fill, scaled, edges, flagsMissing }: NumberEncoding,
  cell: number | undefined,
  offset: number,
  out: Inputs,
): Outcome {
  if (cell === undefined) return 'invalid';
  const missing = Number.isNaN(cell);
  const value = missing ? fill : cell;
  let at = offset;
  if (scaled) {
    const z = Math.max(-LARGEST_INPUT, Math.min(LARGEST_INPUT, (value - scaled.center) * scaled.scale));
    out.push(at++, scaled.clip ? z / Math.sqrt(1 + (z / scaled.clip) * (z / scaled.clip)) : z);
  }
  if (edges) {
    for (let bin = 0; bin + 1 < edges.length && value > edges[bin]; bin++) {
      out.push(at + bin, value >= edges[bin + 1] ? 1 : (value - edges[bin]) / (edges[bin + 1] - edges[bin]));
    }
    at += edges.length - 1;
  }
  if (missing && flagsMissing) out.push(at, 1);
  return missing ? 'missing' : 'known';
}

function dateEncoder(feature: DateFeature, offset: number): CellEncoder {
  const firstCycle = offset + numberWidth(feature);
  return (cell, out) => {
    const time = dateOf(cell, feature.order);
    const outcome = writeNumber(feature, time, offset, out);
    if (outcome !== 'known') return outcome;
    feature.periods.forEach((period, cycle) => {
      const angle = (2 * Math.PI * ((time as number) % period)) / period;
      out.push(firstCycle + 2 * cycle, Math.sin(angle));
      out.push(firstCycle + 2 * cycle + 1, Math.cos(angle));
    });
    return outcome;
  };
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

function vectorEncoder(feature: VectorFeature, offset: number, whenMissing: Outcome): CellEncoder {
  return (cell, out) => {
    const items = arrayOf(cell);
    if (items === undefined) return cleanLabel(cell) === '' ? whenMissing : 'invalid';
    if (items.length !== feature.length) return 'invalid';
    for (let at = 0; at < items.length; at++) {
      const item = typeof items[at] === 'bigint' ? Number(items[at]) : items[at];
      if (typeof item !== 'number' || !Number.isFinite(Math.fround(item))) return 'invalid';
      out.push(offset + at, scaleItem(feature, at, Math.fround(item)));
    }
    return 'known';
  };
}

export function scaleItem({ center, scale }: VectorFeature, at: number, item: number): number {
  return (
    (item - (typeof center === 'number' ? center : center[at])) *
    (typeof scale === 'number' ? scale : scale[at])
  );
}
