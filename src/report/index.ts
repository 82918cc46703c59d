import { checkOptionNames } from '../core/checks.js';
import { findImportance } from '../inspection/importance.js';
import {
  type ScoredPredictions,
  type ScoringOptions,
  withScoredPredictions,
} from '../inspection/scored-predictions.js';
import type { Data } from '../model/data.js';
import type { Model } from '../model/model.js';
import { SCRIPT, SCRIPT_HASH, STYLE } from './assets.js';
import { html, Markup } from './markup.js';
import { name, type Section } from './parts.js';
import { calibrationSection } from './sections/calibration.js';
import { classesSection } from './sections/classes.js';
import { columnsSection } from './sections/columns.js';
import { fitSection } from './sections/fit.js';
import { learningSection } from './sections/learning.js';
import { mistakesSection } from './sections/mistakes.js';
import { cautions, noteList, purpose, scoreboard } from './sections/overview.js';
import { recipeSection } from './sections/recipe.js';
import { weightsSection } from './sections/weights.js';

export interface ReportOptions extends ScoringOptions {
  /** The page's heading. */
  readonly title?: string;
  /** What the rows were to the model. The page says so, and warns where that flatters the metrics. */
  readonly role?: 'test' | 'validation' | 'training';
  /** The command that repeats the run. By default the page shows a call of `train`. */
  readonly command?: string;
}

/** The page can fetch nothing, and runs no script but its own. */
const POLICY = `default-src 'none'; img-src data:; font-src data:; style-src 'unsafe-inline'; script-src '${SCRIPT_HASH}'`;

/** A whole HTML page on a model and, if labelled rows are given, on how it does on them. */
export function report(model: Model<unknown, unknown>, data?: Data, options: ReportOptions = {}): string {
  checkOptionNames('report', options, ['title', 'role', 'command', 'rows', 'fold', 'backend', 'threads']);
  return data
    ? withScoredPredictions(model, data, options, (scored) => page(model, options, scored))
    : page(model, options);
}

function page(
  model: Model<unknown, unknown>,
  { title = 'Model report', role, command, fold }: ReportOptions,
  scored?: ScoredPredictions,
): string {
  const sections = [
    learningSection(model),
    ...(scored ? analysisSections(scored) : []),
    weightsSection(model),
    recipeSection(model, command),
  ].filter((section) => section !== undefined);
  // The model's notes already hold what training found in its own rows and in its test rows.
  const isNew = (note: string): boolean =>
    !model.notes.some((known) => known.endsWith(note)) && !model.test?.notes.includes(note);
  const own = role === 'training' ? [] : (scored?.evaluation.notes ?? []).filter(isNew);
  const notes = [...(scored ? cautions(model, role, fold) : []), ...model.notes, ...own];
  return html`<!doctype html>
    <html lang="en">
    <head>
      <meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="${POLICY}">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <title>${title} · steepest</title>
      <link rel="icon" href="data:,">
      <style>${new Markup(STYLE)}</style>
    </head>
    <body>
      <nav aria-label="Sections"><div><a class="brand" href="#top">steepest</a>${sections.map(({ name }) => html`<a href="#${name.toLowerCase()}">${name}</a>`)}</div></nav>
      <main id="top">
        <header>
          <h1>${name(title)}</h1>
          <p class="purpose">${purpose(model)}</p>
          ${scored && scoreboard(scored.evaluation, role ?? '')}
          ${noteList(notes)}
        </header>
        ${sections.map(({ name, title, lead, body }) => html`<section id="${name.toLowerCase()}"><h2>${title}</h2><p class="lead">${lead}</p>${body}</section>`)}
      </main>
      <script>${new Markup(SCRIPT)}</script>
    </body>
    </html>
  `.text;
}

function analysisSections(scored: ScoredPredictions): (Section | undefined)[] {
  const { evaluation } = scored;
  const importance = findImportance(scored);
  return [
    evaluation.task === 'regress' ? fitSection(scored) : classesSection(evaluation),
    calibrationSection(scored),
    mistakesSection(scored, importance),
    columnsSection(scored, importance),
  ];
}
