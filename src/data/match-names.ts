import type { Schema, Table } from './table.js';

/**
 * Respells `names` as a model knows them, where they differ in case alone, as a database's export may. A name is
 * left as it is if another, in the file or in training, differs from it in case too.
 */
export function matchNames(names: readonly string[], schema: Schema | undefined): readonly string[] {
  if (!schema) return names;
  const [given, known] = [names, schema.names].map(byLowerCase);
  const needed = new Set([...schema.inputs, ...schema.targets]);
  return names.map((name) => {
    const match = given.get(name.toLowerCase()) && known.get(name.toLowerCase());
    return match && needed.has(match) ? match : name;
  });
}

export function withSchemaNames(table: Table, schema: Schema | undefined): Table {
  const names = matchNames(
    table.columns.map(({ name }) => name),
    schema,
  );
  return { ...table, columns: table.columns.map((column, at) => ({ ...column, name: names[at] })) };
}

/** Each name by its lower case, or undefined where several share that. */
function byLowerCase(names: readonly string[]): Map<string, string | undefined> {
  const found = new Map<string, string | undefined>();
  for (const name of names) found.set(name.toLowerCase(), found.has(name.toLowerCase()) ? undefined : name);
  return found;
}
