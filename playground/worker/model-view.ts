// What the page shows of a model: its first layer, its fields and its predictions.

import { type DenseMatrix, firstLayer, inputNames, type Model, signedPicture, unitPicture } from 'steepest';
import { formatCount, formatNumber } from 'steepest/display';
import type { ModelView, PredictionView, Row, WeightPictures } from '../messages.js';

const MOST = { tiles: 24, strips: 14, unitsInStrip: 32, bars: 10, categories: 1000 };

export function viewOf(model: Model): ModelView {
  const fields = model.features.features.map((feature) => ({
    name: feature.name,
    kind: feature.kind,
    categories: feature.kind === 'category' ? feature.categories.slice(0, MOST.categories) : undefined,
  }));
  return { fields, weights: picturesOf(model) };
}

export function predictionOf(model: Model, row: Row): PredictionView {
  const { prediction, probabilities, notes = [] } = model.predict(row);
  if (!probabilities)
    return { prediction: [prediction].flat().map(Number).map(formatNumber).join(', '), bars: [], notes };
  const chosen = [prediction].flat().map(String);
  const bars = (model.classes ?? []).map(String).map((label) => ({
    label,
    probability: probabilities[label],
    chosen: chosen.includes(label),
  }));
  // A few classes keep their places, so that the eye can follow a bar.
  if (bars.length > MOST.bars) bars.sort((a, b) => b.probability - a.probability);
  return { prediction: chosen.join(', ') || 'No label', bars: bars.slice(0, MOST.bars), notes };
}

function picturesOf(model: Model): WeightPictures {
  const layer = firstLayer(model.weights, model.inputs) as DenseMatrix;
  const isLinear = model.recipe.hidden.length === 0;
  const noun = isLinear ? 'output' : 'hidden unit';
  const some = (most: number): string =>
    `${layer.columns > most ? `${most} of ` : ''}${formatCount(layer.columns, noun)}`;
  const [first] = model.features.features;
  const image = first.kind === 'vector' && first.image;
  if (image) {
    const pictures = Array.from({ length: Math.min(layer.columns, MOST.tiles) }, (_, unit) => ({
      label: isLinear ? model.classes?.[unit].toString() : undefined,
      picture: unitPicture(layer, unit, image),
    }));
    return { layout: 'tiles', caption: `What ${some(MOST.tiles)} make of each pixel`, pictures };
  }
  const names = inputNames(model.features);
  const units = Math.min(layer.columns, MOST.unitsInStrip);
  const strips = strongestInputs(layer).map((input) => ({
    label: names[input],
    values: layer.values.subarray(input * layer.columns, input * layer.columns + units),
  }));
  const peak = Math.max(...strips.flatMap(({ values }) => Array.from(values, Math.abs)));
  const inputs = formatCount(layer.rows, 'input');
  return {
    layout: 'strips',
    caption: `${strips.length < layer.rows ? `The ${strips.length} strongest of ` : ''}${inputs}, across ${some(units)}`,
    pictures: strips.map(({ label, values }) => ({ label, picture: signedPicture(values, units, peak) })),
  };
}

/** The inputs with the largest weights, in their own order. */
function strongestInputs({ rows, columns, values }: DenseMatrix): number[] {
  const squares = new Float64Array(rows);
  for (let input = 0; input < rows; input++) {
    for (let unit = 0; unit < columns; unit++) squares[input] += values[input * columns + unit] ** 2;
  }
  const ranked = [...squares.keys()].sort((a, b) => squares[b] - squares[a]);
  return ranked.slice(0, MOST.strips).sort((a, b) => a - b);
}
