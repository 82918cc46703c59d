import { isSparse, type Matrix } from '../core/matrix.js';
import { type FeatureSpec, featureWidth } from './spec.js';

/** Dozens of bins rise together, and at full size they would drown the number that they refine. */
const BIN_SCALE = 0.25;
const SAMPLE_ROWS = 5000;

/** Adds a `scaling` that centres and shrinks the bins' inputs. Sparse rows keep their zeros, and are left alone. */
export function balanceBins(spec: FeatureSpec, encoded: Matrix, rows: Uint32Array): FeatureSpec {
  const isBin = spec.features.flatMap((feature) => {
    const [first, count] =
      'edges' in feature && feature.edges ? [feature.scaled ? 1 : 0, feature.edges.length - 1] : [0, 0];
    return Array.from({ length: featureWidth(feature) }, (_, at) => at >= first && at < first + count);
  });
  if (isSparse(encoded) || !isBin.includes(true)) return spec;
  const sums = new Float64Array(spec.width);
  const stride = Math.ceil(rows.length / SAMPLE_ROWS);
  for (let at = 0; at < rows.length; at += stride) {
    for (let input = 0; input < sums.length; input++)
      sums[input] += encoded.values[rows[at] * spec.width + input];
  }
  const count = Math.ceil(rows.length / stride);
  const center = isBin.map((bin, input) => (bin ? Number((sums[input] / count).toFixed(3)) : 0));
  return { ...spec, scaling: { center, scale: isBin.map((bin) => (bin ? BIN_SCALE : 1)) } };
}
