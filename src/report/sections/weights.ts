import { grouped } from '../../core/format.js';
import type { ImageShape } from '../../data/table.js';
import { inputNames } from '../../features/describe.js';
import { loneVector } from '../../features/spec.js';
import { type FirstLayer, findFirstLayer, squaresBy } from '../../inspection/first-layer.js';
import type { Model } from '../../model/model.js';
import { type Rgba, signedPicture, unitPicture } from '../../pictures/weights.js';
import { type Content, html, type Markup } from '../markup.js';
import { affordable, card, image, name, type Section } from '../parts.js';

const MOST_PICTURES = 48;
/** A larger picture of one unit would be most of the page's size. */
const MOST_PIXELS = 256 * 256;
const MOST_INPUTS = 24;
const MOST_UNITS = 64;
const MOST_NAMED_UNITS = 26;

export function weightsSection(model: Model<unknown, unknown>): Section | undefined {
  const layer = findFirstLayer(model);
  if (!layer) return undefined;
  const shape = loneVector(model.features)?.image;
  const isPictured = shape !== undefined && shape.width * shape.height <= MOST_PIXELS;
  const unit = layer.names ? (model.task === 'regress' ? 'target' : 'class') : 'unit of the first layer';
  const [lead, body] = isPictured
    ? [
        `Each picture holds the weights of one ${unit}, laid out like the image: it is the pattern that it looks for.`,
        pictures(layer, shape),
      ]
    : [
        `Each row holds the weights that lead from one input, with a cell for each ${unit}.`,
        heatMap(layer, inputNames(model.features)),
      ];
  return {
    name: 'Weights',
    title: 'What the first layer learned',
    lead: html`${lead} <span class="key positive">Positive</span> weights raise its output, and <span class="key negative">negative</span> ones lower it.`,
    body,
  };
}

function pictures({ weights, names, order }: FirstLayer, shape: ImageShape): Markup {
  const units = order.slice(0, affordable(MOST_PICTURES, 2 * shape.width * shape.height));
  const tiles = units.map((unit) => {
    const title = names?.[unit] ?? `unit ${unit + 1}`;
    const caption = names && html`<figcaption><p><b>${name(title)}</b></p></figcaption>`;
    return html`<figure title="${title}">${image(unitPicture(weights, unit, shape), `The weights of ${title}`)}${caption}</figure>`;
  });
  const gallery = html`<div class="gallery weights${!names && ' small'}">${tiles}</div>`;
  return card('Weights', gallery, portion(units.length, order.length, names ? 'outputs' : 'units', !names));
}

function heatMap({ weights, names, order }: FirstLayer, inputs: readonly string[]): Markup {
  const strengths = squaresBy(weights, 'rows');
  const rows = [...inputs.keys()].sort((a, b) => strengths[b] - strengths[a]).slice(0, MOST_INPUTS);
  const units = order.slice(0, names ? MOST_NAMED_UNITS : MOST_UNITS);
  const values = rows.map((input) => units.map((unit) => weights.values[input * weights.columns + unit]));
  const peak = Math.max(...values.flat().map(Math.abs));
  const strip = (line: number[]): Rgba => signedPicture(line, line.length, peak);
  const lines = rows.map(
    (input, at) => html`<span>${name(inputs[input])}</span>${image(strip(values[at]), '')}`,
  );
  const heads: Content =
    names &&
    html`<span></span><div class="heads${units.length > 4 && ' sideways'}">${units.map((unit) => html`<span>${name(names[unit])}</span>`)}</div>`;
  const aside = [
    portion(rows.length, inputs.length, 'inputs', true),
    portion(units.length, order.length, names ? 'outputs' : 'units', !names),
  ];
  return card(
    'Weights',
    html`<div class="heat" style="--units:${units.length}">${heads}${lines}</div>`,
    aside.filter(Boolean).join(', ') || undefined,
  );
}

function portion(shown: number, all: number, noun: string, isRanked: boolean): string | undefined {
  return shown < all
    ? `the ${isRanked ? 'strongest' : 'first'} ${shown} of ${grouped(all)} ${noun}`
    : undefined;
}
