import { byId, element, prose } from '../dom.js';
import { percent } from '../format.js';
import type { Answer } from '../messages.js';

/** Shows the model's answer; or, in its place, what the user should do to get one. */
export function showAnswer(answer: Answer | string): void {
  const { prediction, bars, notes } =
    typeof answer === 'string' ? { prediction: '–', bars: [], notes: [answer] } : answer;
  const headline = byId('prediction');
  // A screen reader speaks every change of this text.
  if (headline.textContent !== prediction) headline.textContent = prediction;
  byId('answer-notes').replaceChildren(...prose(notes.join(' ')));
  byId('bars').replaceChildren(
    ...bars.map(({ label, probability, chosen }) => {
      const bar = element('span');
      bar.style.width = percent(probability);
      return element(
        'li',
        { className: chosen ? 'chosen' : '' },
        element('span', { className: 'name', title: label }, label),
        element('span', { className: 'track' }, bar),
        element('span', { className: 'share' }, percent(probability)),
      );
    }),
  );
}
