import { counted, formatNumber, printable } from '../../core/format.js';
import {
  describeRun,
  describeSplit,
  describeTrial,
  describeValidation,
  MAIN_SCORES,
} from '../../inspection/summary.js';
import type { Score } from '../../metrics/evaluation.js';
import type { FoldRecord, Trial } from '../../model/history.js';
import type { Model } from '../../model/model.js';
import { heading } from './classes.js';
import { describeScore } from './progress.js';
import type { Screen } from './screen.js';
import { shorten, table, widest, wrap } from './text.js';

const METRICS = [
  MAIN_SCORES.classify,
  MAIN_SCORES.regress,
  MAIN_SCORES.multilabel,
  { key: 'loss', name: 'loss', write: formatNumber },
] as const;

type Named = readonly [string, Score];

/** Shows what comes before training: a growing table on a terminal, and plain lines elsewhere. */
export class PreludeView {
  readonly #screen: Screen;
  readonly #rows: Named[] = [];

  constructor(screen: Screen) {
    this.#screen = screen;
  }

  /** Says what the wait is for. */
  status(text: string): void {
    const screen = this.#screen;
    if (!screen.interactive) return;
    const lines = [...this.#table(), screen.dim(`${text}…`)];
    // A line that wraps or scrolls away could not be drawn over.
    screen.show(lines.filter((line) => widest([line]) <= screen.width).slice(1 - screen.height));
  }

  fold({ fold, folds, rows, score }: FoldRecord): void {
    this.#add('', [`fold ${fold}/${folds}, ${counted(rows, 'row')}`, score]);
  }

  trial(trial: Trial): void {
    this.#add('trial: ', [describeTrial(trial), trial.validation]);
  }

  /** Takes the status away, and leaves the table. */
  finish(): void {
    const screen = this.#screen;
    if (screen.interactive) screen.show([]);
    if (this.#rows.length > 0) screen.print([...(screen.interactive ? this.#table() : []), '']);
    this.#rows.length = 0;
  }

  #add(prefix: string, row: Named): void {
    this.#rows.push(row);
    if (this.#screen.interactive) this.status('  trying');
    else this.#screen.print([`${prefix}${row[0]}: ${describeScore(row[1]).join(', ')}`]);
  }

  #table(): string[] {
    const screen = this.#screen;
    if (this.#rows.length === 0) return [];
    return [
      ...heading(screen, 'Model selection', 'scored on validation folds'),
      ...scoreTable(screen, this.#rows),
    ];
  }
}

/** How training ended, and how the kept weights scored, on training rows and on any that are fairer. */
export function runBlock(screen: Screen, model: Model): string[] {
  const best = model.history[model.bestEpoch - 1];
  const scores: (readonly [string, Score | undefined])[] = [
    ['training', best],
    ['validation', model.validation?.score],
  ];
  return [
    ...wrap(`Trained ${describeRun(model)}`, screen.width, '  ').map((line) => screen.bold(line)),
    ...scoreTable(
      screen,
      scores.filter((row): row is Named => row[1] !== undefined),
    ),
    ...wrap(`  ${printable(describeValidation(model))}`, screen.width, '  ').map((line) => screen.dim(line)),
  ];
}

function scoreTable(screen: Screen, rows: readonly Named[]): string[] {
  if (rows.length === 0) return [];
  const metrics = METRICS.filter(({ key }) => rows.some(([, score]) => score[key] !== undefined));
  const cells = [
    metrics.map(({ name }) => screen.dim(name)),
    ...rows.map(([, score]) =>
      metrics.map(({ key, write }) => (score[key] === undefined ? '' : write(score[key]))),
    ),
  ];
  const room = screen.width - widest(table(cells, 0)) - 2;
  const names = ['', ...rows.map(([name]) => shorten(name, room))];
  return table(cells.map((line, at) => [names[at], ...line]));
}

export function crossValidationBlock(screen: Screen, { crossValidation: result }: Model): string[] {
  if (!result) return [];
  const rows = METRICS.flatMap(({ key, name, write }) => {
    const [mean, deviation] = [result.mean[key], result.deviation[key]];
    return mean === undefined || deviation === undefined ? [] : [[name, write(mean), write(deviation)]];
  });
  return [
    screen.bold(`Cross-validation on ${result.folds.length} folds`),
    ...table([['', screen.dim('mean'), screen.dim('deviation')], ...rows]),
    ...(result.split
      ? wrap(`  Each fold's rows are ${printable(describeSplit(result.split))}.`, screen.width, '  ').map(
          (line) => screen.dim(line),
        )
      : []),
  ];
}
