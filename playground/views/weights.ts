import { byId, element, paint } from '../dom.js';
import type { WeightPictures } from '../messages.js';

export function showWeights(weights?: WeightPictures): void {
  const {
    layout = 'empty',
    caption = 'The first layer appears here as it learns',
    pictures = [],
  } = weights ?? {};
  byId('weights-caption').textContent = caption;
  const figures = pictures.map(({ label, picture }) =>
    element(
      'figure',
      {},
      paint(picture),
      ...(label === undefined ? [] : [element('figcaption', { title: label }, label)]),
    ),
  );
  Object.assign(byId('weights'), { className: layout, ariaLabel: caption }).replaceChildren(...figures);
}
