import { counted, formatNumber, grouped } from '../../core/format.js';
import type { Importance } from '../../inspection/importance.js';
import type { ScoredPredictions } from '../../inspection/scored-predictions.js';
import { MAIN_SCORES } from '../../inspection/summary.js';
import { findTellingWords, type TellingWords } from '../../inspection/words.js';
import { html, type Markup } from '../markup.js';
import { card, name, type Section, table, wrappingName } from '../parts.js';

const MOST_COLUMNS = 100;
const MOST_LISTS = 500;

/** Which columns matter, and in columns of text, which words. */
export function columnsSection(scored: ScoredPredictions, importance?: Importance): Section | undefined {
  const texts = findTellingWords(scored);
  if (!importance && texts.length === 0) return undefined;
  return {
    name: importance ? 'Columns' : 'Words',
    title: importance ? 'Which columns matter' : 'Which words matter',
    lead: [
      importance &&
        `This is permutation feature importance. Each column in turn was shuffled among ${counted(importance.rows, 'row')}; the more the loss rises, the more the model relies on it. Columns that say the same thing hide each other, and one that towers over the rest may be leaking the target. `,
      texts.length > 0 &&
        'Each common word was given to the model alone, and those that moved its prediction most are listed.',
    ],
    body: [importance && importanceCard(scored, importance), texts.map(wordsCard)],
  };
}

function importanceCard({ evaluation }: ScoredPredictions, { before, columns }: Importance): Markup {
  const { key, name: score, write } = MAIN_SCORES[evaluation.task];
  const largest = columns[0].loss - before.loss;
  const rows = columns.slice(0, MOST_COLUMNS).map((column) => {
    const rise = column.loss - before.loss;
    const text =
      Math.abs(rise) < 5e-5
        ? '0'
        : `${rise < 0 ? '-' : '+'}${Math.abs(rise) < 1 ? Math.abs(rise).toFixed(4) : formatNumber(Math.abs(rise))}`;
    return [
      wrappingName(column.name),
      { text, share: largest > 0 ? rise / largest : 0 },
      { text: write(column[key] as number) },
    ];
  });
  const cut = columns.length > rows.length ? `; the first ${rows.length} of ${grouped(columns.length)}` : '';
  return card(
    'With one column shuffled',
    table(['column', 'rise in loss', score], rows, 'ranking'),
    `${score} ${write(before[key] as number)} on these rows with none${cut}`,
  );
}

function wordsCard({ column, lists }: TellingWords): Markup {
  const rows = lists.slice(0, MOST_LISTS).map((list) => [wrappingName(list.name), words(list.words)]);
  return card(html`Telling words in ${name(column)}`, table(['for', 'strongest first'], rows));
}

function words(list: readonly string[]): Markup {
  return html`<span class="chips">${list.map(name)}</span>`;
}
