// The types of an exported module. Users' text appears in string literals alone.

import { type Feature, type FeatureSpec, loneVector } from '../features/spec.js';
import type { TargetSpec } from '../targets/spec.js';
import { literal } from './literal.js';

/** Past this many, the names of categories would slow an editor more than they help. */
const MAX_SUGGESTED_CATEGORIES = 100;

export function declarationsOf(features: FeatureSpec, targets: TargetSpec): string {
  const one = loneVector(features) ? 'Row | Vector' : 'Row';
  const lines = [
    'export type Vector = readonly number[] | Float32Array | Float64Array | Uint8Array | Uint8ClampedArray;',
    '',
    '/** A raw row. Give `null` for a value that is unknown. */',
    `export type Row = ${recordType(features.features.map((feature) => ({ name: feature.name, feature })))};`,
    '',
    ...(targets.task === 'regress'
      ? []
      : [
          `export type Class = ${targets.classes.map(literal).join(' | ')};`,
          'export declare const classes: readonly Class[];',
          '',
        ]),
    'export interface Prediction {',
    `  readonly prediction: ${predictionType(targets)};`,
    // biome-ignore lint/suspicious/noTemplateCurlyInString: a template type, for the declarations.
    ...(targets.task === 'regress' ? [] : ['  readonly probabilities: Record<`${Class}`, number>;']),
    '  /** Present when the row had empty cells, or values that are new or far from those of training. */',
    '  readonly notes?: readonly string[];',
    '}',
    '',
    `export declare function predict(row: ${one}): Prediction;`,
    `export declare function predict(rows: readonly (${one})[]): Prediction[];`,
  ];
  return `${lines.join('\n')}\n`;
}

/** A feature under the part of its name that is left to spell. */
interface Field {
  readonly name: string;
  readonly feature: Feature;
}

/** The columns `a.b` and `a.c` may come as they are named, or as the fields of an object `a`. */
function recordType(fields: readonly Field[]): string {
  const plain: Field[] = [];
  const groups = new Map<string, Field[]>();
  for (const field of fields) {
    const [outer, ...inner] = field.name.split('.');
    if (inner.length === 0) plain.push(field);
    else groups.set(outer, [...(groups.get(outer) ?? []), { ...field, name: inner.join('.') }]);
  }
  const alternatives = [...groups].map(([outer, inner]) => {
    const dotted = inner.map((field) => ({ ...field, name: `${outer}.${field.name}` }));
    const mark = inner.every(({ feature }) => feature.optional) ? '?' : '';
    return `(${flatType(dotted)} | { readonly ${literal(outer)}${mark}: (${recordType(inner)}) | null })`;
  });
  return [flatType(plain), ...alternatives].join(' & ');
}

function flatType(fields: readonly Field[]): string {
  const lines = fields.map(
    ({ name, feature }) =>
      `  readonly ${literal(name)}${feature.optional ? '?' : ''}: ${cellType(feature)} | null | undefined;`,
  );
  return ['{', ...lines, '}'].join('\n');
}

function cellType(feature: Feature): string {
  switch (feature.kind) {
    case 'number':
      return 'number | bigint | string';
    case 'date':
      return 'Date | string | number';
    case 'boolean':
      return 'boolean | number | string';
    case 'category': {
      const known = feature.categories.slice(0, MAX_SUGGESTED_CATEGORIES).map(literal);
      return [...known, '(string & {})', 'number', 'boolean'].join(' | ');
    }
    case 'tags':
      return 'readonly string[] | string';
    case 'text':
      return 'string';
    case 'vector':
      return 'Vector';
  }
}

function predictionType(targets: TargetSpec): string {
  if (targets.task !== 'regress') return targets.task === 'classify' ? 'Class' : 'Class[]';
  if (targets.layout !== 'columns') return targets.layout === 'cell' ? 'number' : 'number[]';
  return `Record<${targets.scales.map(({ name }) => literal(name)).join(' | ')}, number>`;
}
