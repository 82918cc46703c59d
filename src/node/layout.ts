import type { SourceTable } from '../data/dataset.js';
import type { Layout } from './parts.js';

interface Roles {
  readonly target?: readonly string[];
  readonly ignore?: readonly string[];
  /** The columns whose kind the user has set. */
  readonly columns?: Readonly<Record<string, unknown>>;
}

/** How to read rows that go with a training table, before there is a model to say. */
export function layoutOfTable(
  table: SourceTable,
  { target = table.target ?? [], ignore = [], columns = {} }: Roles = {},
): Layout {
  const inputs = table.columns.filter(({ name }) => !target.includes(name) && !ignore.includes(name));
  const numbers = inputs.filter(({ kind, name }) => kind === 'numbers' && !Object.hasOwn(columns, name));
  const [first] = inputs;
  const isLone = inputs.length === 1 && first.kind === 'vectors';
  return {
    schema: {
      names: table.columns.map(({ name }) => name),
      inputs: inputs.map(({ name }) => name),
      targets: target,
      numbers: numbers.map(({ name }) => name),
      headerless: table.headerless,
    },
    vector: isLone ? { name: first.name, length: first.values.columns, image: first.image } : undefined,
  };
}
