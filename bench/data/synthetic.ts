import { Random } from '../../dist/core/random.js';

export interface Examples {
  readonly x: Float32Array | Uint8Array;
  readonly y: Int32Array;
}

const LATENT_WIDTH = 24;
const CLUSTERS_PER_CLASS = 2;
const WRONG_LABELS = 0.05;

/**
 * Dense rows shaped like embeddings: overlapping clusters in a few dimensions, mixed into many, with noise and some
 * wrong labels. So a network learns, but its loss and gradients never vanish. Columns come standardised, so a
 * contender that standardises sees the same numbers as one that does not.
 */
export function syntheticExamples(rows: number, columns: number, classes: number): Examples {
  const random = new Random(columns * 1024 + classes, 'examples');
  const normals = (length: number, deviation: number): Float32Array =>
    Float32Array.from({ length }, () => deviation * random.normal());
  const width = Math.min(columns, LATENT_WIDTH);
  const clusters = classes * CLUSTERS_PER_CLASS;
  // More clusters need more room to overlap as little.
  const centres = normals(clusters * width, 2.4 * Math.sqrt(Math.log(clusters) / width));
  const mixing = normals(columns * width, 1 / Math.sqrt(width));
  const x = new Float32Array(rows * columns);
  const y = new Int32Array(rows);
  for (let row = 0; row < rows; row++) {
    // The first rows go through the classes in order, so that none is absent.
    const cluster = row < clusters ? row : random.below(clusters);
    const latent = normals(width, 1).map((noise, at) => noise + centres[cluster * width + at]);
    for (let column = 0; column < columns; column++) {
      let value = random.uniform() - 0.5;
      for (let at = 0; at < width; at++) value += latent[at] * mixing[column * width + at];
      x[row * columns + column] = value;
    }
    y[row] = row >= classes && random.uniform() < WRONG_LABELS ? random.below(classes) : cluster % classes;
  }
  standardise(x, columns);
  return { x, y };
}

function standardise(x: Float32Array, columns: number): void {
  const rows = x.length / columns;
  const means = new Float64Array(columns);
  const squares = new Float64Array(columns);
  for (let at = 0; at < x.length; at++) {
    means[at % columns] += x[at] / rows;
    squares[at % columns] += (x[at] * x[at]) / rows;
  }
  const deviations = squares.map((square, column) => Math.sqrt(square - means[column] ** 2));
  for (let at = 0; at < x.length; at++) x[at] = (x[at] - means[at % columns]) / deviations[at % columns];
}
