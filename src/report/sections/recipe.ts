import { grouped } from '../../core/format.js';
import {
  activeRecipe,
  describeNetwork,
  describeRun,
  describeValidation,
  isImported,
} from '../../inspection/summary.js';
import type { Model } from '../../model/model.js';
import { type Content, html } from '../markup.js';
import { card, facts, row, type Section, table, wrappingName } from '../parts.js';

const MOST_COLUMNS = 200;

export function recipeSection(model: Model<unknown, unknown>, command?: string): Section {
  const recipe = activeRecipe(model);
  const ignore = model.features.leftOut.filter(({ isIgnored }) => isIgnored).map(({ name }) => name);
  const split = model.validation?.split;
  const options = Object.entries({
    target: model.targets.length > 1 ? model.targets : model.targets[0],
    task: model.task,
    ...(ignore.length > 0 && { ignore }),
    ...(split &&
      split.kind !== 'given' &&
      split.kind !== 'random' && { split: { [split.kind]: split.column } }),
    ...(model.features.missing && { missing: model.features.missing }),
    ...Object.fromEntries(recipe),
  })
    .map(([key, value]) => `${key}: ${value === 'custom' ? '/* your own */' : JSON.stringify(value)}`)
    .join(', ');
  const repeat = command ?? `await train(rows, { ${options} });`;
  const { columns } = model;
  const isKnown = !isImported(model);
  const columnRows = columns
    .slice(0, MOST_COLUMNS)
    .map((column) => [
      wrappingName(column.name),
      html`<span class="kind${column.kind === 'left out' && ' wrong'}">${column.kind}</span>`,
      column.detail,
    ]);
  const run: [Content, Content][] = [
    ['network', describeNetwork(model)],
    ['trained', describeRun(model)],
    ['validation', isKnown ? describeValidation(model) : 'unknown'],
    ['backend', model.backend],
  ];
  return {
    name: 'Recipe',
    title: 'How to repeat it',
    lead: isKnown
      ? 'On one runtime, the same rows, recipe and seed give the same weights.'
      : 'The model was imported, so its recipe is unknown.',
    body: [
      (command || isKnown) &&
        card(
          command ? 'Command' : 'Call',
          html`<pre><code>${repeat.split(' ').map((word, at) => html`${at > 0 && ' '}<span>${word}</span>`)}</code></pre>`,
          command ? undefined : 'add any column kinds, classes or weights that were given',
        ),
      row(
        isKnown &&
          card(
            'Recipe',
            facts(
              recipe.map(([key, value]) => [
                key.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`),
                typeof value === 'boolean' ? (value ? 'yes' : 'no') : [value].flat().join(', ') || 'none',
              ]),
            ),
          ),
        card(
          'Model',
          [
            html`<div class="lines">${facts(run)}</div>`,
            table(['column', 'kind', 'treatment'], columnRows, 'brief'),
          ],
          columns.length > MOST_COLUMNS
            ? `the first ${MOST_COLUMNS} of ${grouped(columns.length)} columns`
            : undefined,
        ),
      ),
    ],
  };
}
