import { fixed, formatNumber, grouped } from '../../core/format.js';
import { spread } from '../../core/sample.js';
import type { ScoredPredictions } from '../../inspection/scored-predictions.js';
import { decodeTarget, type TargetScale } from '../../metrics/regression.js';
import type { ChartSpec } from '../chart-spec.js';
import type { Markup } from '../markup.js';
import { card, chart, name, row, type Section, table } from '../parts.js';

const MOST_TARGETS = 6;
const MOST_POINTS = 2500;
const MOST_BARS_A_SIDE = 20;

/** For regression: predicted against actual, and the spread of the errors. */
export function fitSection(scored: ScoredPredictions): Section | undefined {
  const { evaluation, parts } = scored;
  if (evaluation.task !== 'regress' || parts.targets.task !== 'regress') return undefined;
  const { scales } = parts.targets;
  const metrics = evaluation.targets.map((target) => [
    name(target.name),
    { text: formatNumber(target.rmse), value: target.rmse },
    { text: formatNumber(target.mae), value: target.mae },
    { text: fixed(target.r2), value: target.r2, share: target.r2 },
  ]);
  return {
    name: 'Fit',
    title: 'Predicted against actual',
    lead: [
      'A perfect model would put every point on the dashed line, and every error at zero.',
      scales.length > MOST_TARGETS &&
        ` The first ${MOST_TARGETS} of ${grouped(scales.length)} targets are drawn.`,
    ],
    body: [
      scales.length > 1 &&
        card('Metrics by target', table(['target', 'RMSE', 'MAE', 'R²'], metrics, 'sortable')),
      scales.slice(0, MOST_TARGETS).map((scale, output) => targetCharts(scored, scale, output)),
    ],
  };
}

function targetCharts(
  { encodedTargets, logits }: ScoredPredictions,
  scale: TargetScale,
  output: number,
): Markup {
  const actual = Float64Array.from(
    encodedTargets.rows,
    (at) => encodedTargets.values[at * encodedTargets.width + output],
  );
  const target = scale.name;
  const predicted = actual.map((_, at) => decodeTarget(logits.values[at * logits.columns + output], scale));
  const points = Array.from(spread(actual.length, MOST_POINTS), (at) => [actual[at], predicted[at]]);
  const scatter: ChartSpec = {
    kind: 'scatter',
    x: { title: 'actual', unit: 'number' },
    y: { title: 'predicted', unit: 'number' },
    series: [{ name: 'rows', points }],
    guide: 'diagonal',
  };
  const histogram: ChartSpec = {
    kind: 'histogram',
    x: { title: 'predicted minus actual', unit: 'number' },
    y: { title: 'rows', unit: 'count' },
    series: [{ name: 'rows', points: errorBars(predicted.map((value, at) => value - actual[at])) }],
    guide: 0,
  };
  const sampled =
    points.length < actual.length ? `${grouped(points.length)} of ${grouped(actual.length)} rows` : undefined;
  return row(
    card(name(target), chart(scatter, `Predicted against actual ${target}`), sampled),
    card(
      'Errors',
      chart(histogram, `A histogram of the errors in ${target}`),
      'the outermost bars hold all beyond',
    ),
  );
}

/** Bars around zero that cover 99% of the errors, so that a few wild ones do not squeeze the rest. */
function errorBars(errors: Float64Array): number[][] {
  const side = Math.min(MOST_BARS_A_SIDE, Math.ceil(Math.sqrt(errors.length) / 2));
  const step = errors.map(Math.abs).sort()[Math.floor(0.99 * errors.length)] / side || 1;
  const bars = Array.from({ length: 2 * side + 1 }, (_, at) => [(at - side) * step, 0]);
  for (const error of errors) bars[side + Math.max(-side, Math.min(side, Math.round(error / step)))][1]++;
  return bars;
}
