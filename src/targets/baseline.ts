import type { Task } from '../metrics/evaluation.js';
import { sum } from '../metrics/scores.js';

/** The logits that give each class its share, whatever the row. */
export function baselineLogits(task: Task, shares: readonly number[]): number[] {
  if (task !== 'classify') return shares.map((share) => Math.log(share / (1 - share)));
  const centre = sum(shares.map(Math.log)) / shares.length;
  return shares.map((share) => Math.log(share) - centre);
}
