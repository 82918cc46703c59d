import { grouped, printable } from '../../core/format.js';
import type { ColumnSummary } from '../../features/describe.js';
import type { TrainingPlan } from '../../fit/options.js';
import { activeRecipe, describeNetwork } from '../../inspection/summary.js';
import type { Label } from '../../metrics/evaluation.js';
import { flagOf, OPTIONS, type OptionName } from '../options.js';
import type { Screen } from './screen.js';
import { definitions, padEnd, shorten, widest, wrap } from './text.js';

const MOST_CLASSES = 12;
/** Past this many columns, those that were treated alike share a line. */
const MOST_COLUMNS = 30;

/** What a model is, whether it is about to be trained or has been. */
type Outline = Omit<
  TrainingPlan,
  'trainingRows' | 'validationRows' | 'split' | 'heldOut' | 'folds' | 'backend' | 'epochsDone'
>;

/** The columns, then the task, the network, the recipe and any `more` facts. */
export function outlineBlocks(
  screen: Screen,
  outline: Outline,
  more: readonly string[][],
  allClasses = false,
): string[][] {
  const { task, targets, classes } = outline;
  const most = allClasses ? Infinity : MOST_CLASSES;
  const facts = [
    ['task', `${task} ${listed(targets, most)}`],
    ...(classes ? [[task === 'classify' ? 'classes' : 'labels', listed(classes, most)]] : []),
    ['network', describeNetwork(outline)],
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
    [
      screen.bold('Recipe'),
      ...wrap(recipeFlags(screen, outline), screen.width - 2).map((line) => `  ${line}`),
    ],
  ];
}

/** The recipe as the flags that would repeat it, with the values standing out. */
function recipeFlags(screen: Screen, outline: Outline): string[] {
  return activeRecipe(outline).flatMap(([name, value]) => {
    if (value === false) return OPTIONS[name as OptionName].negatable ? screen.dim(flagOf(`no-${name}`)) : [];
    const flag = screen.dim(flagOf(name));
    return value === true ? flag : `${flag} ${printable(value) || 'none'}`;
  });
}

function columnLines(screen: Screen, columns: readonly ColumnSummary[]): string[] {
  // In a narrow window each column takes two lines or three.
  const most = screen.width < 60 ? MOST_COLUMNS / 3 : MOST_COLUMNS;
  const groups = new Map<unknown, ColumnSummary[]>();
  for (const column of columns) {
    const key = columns.length > most ? `${column.kind} ${column.generalDetail ?? column.detail}` : column;
    if (!groups.get(key)?.push(column)) groups.set(key, [column]);
  }
  const rows = [...groups.values()].map(([{ name, kind, detail, generalDetail = detail }, ...alike]) => {
    const others = alike.length > 0 ? ` and ${grouped(alike.length)} more` : '';
    const shared = alike.every((other) => other.detail === detail) ? detail : generalDetail;
    return {
      name: shorten(printable(name), Math.max(6, Math.min(28, screen.width - 13 - others.length))) + others,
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
