import type { SourceTable } from '../data/dataset.js';
import { imagesAmong } from '../data/table.js';
import { loneVector } from '../features/spec.js';
import type { Model } from '../model/model.js';
import type { Layout } from './parts.js';

interface Roles {
  readonly target?: readonly string[];
  readonly ignore?: readonly string[];
  /** The columns whose kind the user has set. */
  readonly retyped?: readonly string[];
}

/** How to read rows for a model. The columns named in `verbatim` are left as they are spelled. */
export function layoutOf(
  { schema, features }: Pick<Model, 'schema' | 'features'>,
  verbatim: readonly string[] = [],
): Layout {
  const numbers = schema.numbers.filter((name) => !verbatim.includes(name));
  return { schema: { ...schema, numbers }, vector: loneVector(features) };
}

/** How to read rows that go with a training table, before there is a model to say. */
export function layoutOfTable(
  table: SourceTable,
  { target = table.target ?? [], ignore = [], retyped = [] }: Roles = {},
): Layout {
  const inputs = table.columns.filter(({ name }) => !target.includes(name) && !ignore.includes(name));
  const numbers = inputs.filter(({ kind, name }) => kind === 'numbers' && !retyped.includes(name));
  const [first] = inputs;
  const isLone = inputs.length === 1 && first.kind === 'vectors';
  return {
    schema: {
      names: table.columns.map(({ name }) => name),
      inputs: inputs.map(({ name }) => name),
      targets: target,
      numbers: numbers.map(({ name }) => name),
      images: imagesAmong(inputs),
      headerless: table.headerless,
    },
    vector: isLone ? { name: first.name, length: first.values.columns, image: first.image } : undefined,
  };
}
