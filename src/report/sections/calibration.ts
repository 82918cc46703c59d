import { grouped, percent } from '../../core/format.js';
import type { ScoredPredictions } from '../../inspection/scored-predictions.js';
import type { CalibrationBin } from '../../metrics/evaluation.js';
import { logistic } from '../../metrics/probabilities.js';
import type { Axis } from '../chart-spec.js';
import { card, chart, row, type Section, table } from '../parts.js';

const BINS = 10;

export function calibrationSection(scored: ScoredPredictions): Section | undefined {
  const { evaluation } = scored;
  if (evaluation.task === 'regress') return undefined;
  const isLabels = evaluation.task === 'multilabel';
  const bins = isLabels ? labelBins(scored) : evaluation.calibration;
  const [said, found, noun] = isLabels
    ? ['probability', 'present', 'predictions']
    : ['confidence', 'right', 'rows'];
  const axis = (title: string): Axis => ({ title, unit: 'percent', range: [0, 1] });
  const points = bins.map(({ confidence, accuracy, rows }) => [confidence, accuracy, rows]);
  const most = Math.max(...bins.map(({ rows }) => rows));
  const lines = bins.toReversed().map(({ confidence, accuracy, rows }) => {
    const low = Math.max(0, Math.ceil(confidence * BINS) - 1);
    return [
      `${10 * low}–${10 * (low + 1)}%`,
      { text: grouped(rows), share: rows / most },
      { text: percent(confidence, 1) },
      { text: percent(accuracy, 1) },
    ];
  });
  return {
    name: 'Calibration',
    title: 'Can its probabilities be trusted?',
    lead: `${isLabels ? 'Of the labels given 80%, about 80% should be present' : 'Of the predictions made with 80% confidence, about 80% should be right'}. Points under the dashed line promise too much. Small points stand for few ${noun}, and stray by chance.`,
    body: row(
      card(
        'Calibration',
        chart(
          {
            kind: 'calibration',
            x: axis(said),
            y: axis(found),
            series: [{ name: noun, points }],
            guide: 'diagonal',
          },
          `The share ${found} against the ${said}; the table beside it has the numbers`,
        ),
      ),
      card(`By ${said}`, table([said, noun, 'mean', found], lines)),
    ),
  };
}

/** Every label of every row, by the tenth of the range that its probability lies in. */
function labelBins({ logits, encodedTargets }: ScoredPredictions): CalibrationBin[] {
  const bins = Array.from({ length: BINS }, () => ({ rows: 0, sum: 0, present: 0 }));
  for (let at = 0; at < logits.rows; at++) {
    for (let label = 0; label < logits.columns; label++) {
      const probability = logistic(logits.values[at * logits.columns + label]);
      const bin = bins[Math.max(0, Math.ceil(probability * BINS) - 1)];
      bin.rows++;
      bin.sum += probability;
      bin.present += encodedTargets.values[encodedTargets.rows[at] * encodedTargets.width + label];
    }
  }
  return bins
    .filter(({ rows }) => rows > 0)
    .map(({ rows, sum, present }) => ({ rows, confidence: sum / rows, accuracy: present / rows }));
}
