import type { ColumnSummary } from '../../features/describe.js';
import type { Label } from '../../metrics/evaluation.js';
import type { Model } from '../../model/model.js';
import type { TrainingPlan } from '../../model/options.js';
import { PLAIN } from '../../model/presets.js';
import { STEP_PARTS } from '../../model/recipe.js';
import { flagOf, OPTIONS, type OptionName } from '../options.js';
import { counted, duration, grouped } from './numbers.js';
import type { Screen } from './screen.js';
import { definitions, padEnd, printable, shorten, widest, wrap } from './text.js';

const MOST_CLASSES = 12;
/** Past this many columns, those that were treated alike share a line. */
const MOST_COLUMNS = 30;

/** What a model is, whether it is about to be trained or has been. */
type Outline = Omit<TrainingPlan, 'trainingRows' | 'validationRows' | 'backend' | 'epochsDone'>;

/** The columns, then the task, the network, the recipe and any `more` facts. */
export function outlineBlocks(
  screen: Screen,
  outline: Outline,
  more: readonly string[][],
  allClasses = false,
): string[][] {
  const { task, targets, classes, recipe, inputs, outputs, parameters } = outline;
  const most = allClasses ? Infinity : MOST_CLASSES;
  const widths = [inputs, ...[recipe.hidden].flat(), outputs];
  const facts = [
    ['task', `${task} ${listed(targets, most)}`],
    ...(classes ? [[task === 'classify' ? 'classes' : 'labels', listed(classes, most)]] : []),
    [
      'network',
      `${widths.join(' → ')}, ${recipe.networks > 1 ? `${recipe.networks} averaged, ` : ''}${counted(parameters, 'weight')}`,
    ],
    ...more,
  ];
  return [
    [screen.bold('Columns'), ...columnLines(screen, outline.columns)],
    [
      screen.bold('Model'),
      ...definitions(
        facts.map(([term, text]) => [screen.dim(term), text]),
        screen.width,
      ),
    ],
    [screen.bold('Recipe'), ...wrap(recipeFlags(outline), screen.width - 2).map((line) => `  ${line}`)],
  ];
}

/** The recipe as the flags that would repeat it, without the parts that have no effect. */
function recipeFlags({ recipe, columns }: Pick<Outline, 'recipe' | 'columns'>): string[] {
  const isPlain = recipe.preset === 'plain';
  const idle = [
    ...(columns.some(({ kind }) => kind === 'number' || kind === 'date') ? [] : ['numbers']),
    ...(columns.some(({ kind }) => kind === 'vector') ? [] : ['vectors']),
    ...(recipe.schedule === 'exponential' ? [] : ['decayRate', 'decaySteps', 'staircase']),
    ...(columns.some(({ detail }) => detail.includes(' pixels, ')) ? [] : ['augment']),
    recipe.optimizer === 'sgd' ? 'beta2' : 'momentum',
    ...(recipe.optimizer === 'lbfgs' ? STEP_PARTS : []),
    ...(recipe.hidden.length > 0 ? [] : ['activation', 'dropout']),
    ...(recipe.validation > 0 ? [] : ['patience', 'keepBest']),
    // Under `plain`, these go without saying.
    ...(['networks', 'init', 'beta2', 'keepBest'] as const).filter(
      (part) => isPlain && recipe[part] === PLAIN[part],
    ),
  ];
  return Object.entries(recipe).flatMap(([name, value]) => {
    // Under `plain`, whatever is not named is off.
    if (idle.includes(name) || (!value && isPlain && name !== 'seed')) return [];
    if (value === false) return OPTIONS[name as OptionName].negatable ? flagOf(`no-${name}`) : [];
    return value === true ? flagOf(name) : `${flagOf(name)} ${printable(value) || 'none'}`;
  });
}

function columnLines(screen: Screen, columns: readonly ColumnSummary[]): string[] {
  const groups = new Map<unknown, ColumnSummary[]>();
  for (const column of columns) {
    const key =
      columns.length > MOST_COLUMNS ? `${column.kind} ${column.detail.replace(/\d+ bins?/, '')}` : column;
    if (!groups.get(key)?.push(column)) groups.set(key, [column]);
  }
  const rows = [...groups.values()].map(([{ name, kind, detail }, ...alike]) => {
    const others = alike.length > 0 ? ` and ${grouped(alike.length)} more` : '';
    const shared = alike.every((other) => other.detail === detail)
      ? detail
      : detail.replace(/\d+ bins?/, 'bins');
    return {
      name: shorten(printable(name), Math.min(28, screen.width - 24)) + others,
      kind,
      detail: printable(shared),
    };
  });
  const margin = widest(rows.map(({ name }) => name)) + 2;
  const terms = rows.map(({ name, kind, detail }) => [
    padEnd(name, margin) + screen.paint(kind === 'left out' ? 'yellow' : 'cyan', kind),
    detail,
  ]);
  return definitions(terms, screen.width);
}

function listed(names: readonly Label[], most: number): string {
  const shown = names.slice(0, most).map(printable).join(', ');
  return names.length > most ? `${shown} and ${grouped(names.length - most)} more` : shown;
}

/** How training ended, and which epoch's weights the model holds. */
export function describeRun({
  history,
  bestEpoch,
  ending,
  seconds,
}: Pick<Model, 'history' | 'bestEpoch' | 'ending' | 'seconds'>): string {
  const why = {
    finished: '',
    early: ', then stopped improving',
    converged: ', to the optimum',
    aborted: ', then interrupted',
  }[ending];
  const kept = bestEpoch < history.length ? `; kept epoch ${bestEpoch}, the best` : '';
  return `${counted(history.length, 'epoch')} in ${duration(seconds)}${why}${kept}`;
}
