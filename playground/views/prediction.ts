import { formatPercent } from 'steepest/display';
import { byId, element, prose } from '../dom.js';
import type { PredictionView } from '../messages.js';

/** Shows the model's prediction; or, in its place, what the user should do to get one. */
export function showPrediction(view: PredictionView | string): void {
  const { prediction, bars, notes } =
    typeof view === 'string' ? { prediction: '–', bars: [], notes: [view] } : view;
  const headline = byId('prediction');
  // A screen reader speaks every change of this text.
  if (headline.textContent !== prediction) headline.textContent = prediction;
  byId('prediction-notes').replaceChildren(...prose(notes.join(' ')));
  byId('bars').replaceChildren(
    ...bars.map(({ label, probability, chosen }) => {
      const bar = element('span');
      bar.style.width = formatPercent(probability, 1);
      return element(
        'li',
        { className: chosen ? 'chosen' : '' },
        element('span', { className: 'name', title: label }, label),
        element('span', { className: 'track' }, bar),
        element('span', { className: 'share' }, formatPercent(probability, 1)),
      );
    }),
  );
}
