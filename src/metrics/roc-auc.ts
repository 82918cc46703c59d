import { mean } from './scores.js';

/**
 * The area under the ROC curve of each of many outputs: the chance that a positive outscores a negative, a tie counting
 * half. It takes two passes over the rows, first for the positives' scores, and so never holds the negatives'.
 */
export class RocAuc {
  readonly #positives: number[][];
  readonly #lost: Float64Array;
  readonly #negatives: Float64Array;
  /** The lowest score of a positive. Most negatives lie below it. */
  readonly #lowest: Float64Array;
  #sorted: Float64Array[] | undefined;

  constructor(outputs: number) {
    this.#positives = Array.from({ length: outputs }, () => []);
    this.#lost = new Float64Array(outputs);
    this.#negatives = new Float64Array(outputs);
    this.#lowest = new Float64Array(outputs).fill(Infinity);
  }

  addPositive(output: number, score: number): void {
    this.#positives[output].push(score);
    this.#lowest[output] = Math.min(this.#lowest[output], score);
  }

  /** Only once every positive is in. */
  addNegative(output: number, score: number): void {
    this.#negatives[output]++;
    if (score < this.#lowest[output]) return;
    this.#sorted ??= this.#positives.map((scores) => Float64Array.from(scores).sort());
    const positives = this.#sorted[output];
    const below = countBelow(positives, score, false);
    this.#lost[output] +=
      positives[below] === score ? (below + countBelow(positives, score, true)) / 2 : below;
  }

  /** The mean over the outputs that have both positive and negative rows, if any has. */
  get mean(): { rocAuc?: number } {
    const areas = this.#positives.flatMap(({ length }, output) => {
      const pairs = length * this.#negatives[output];
      return pairs > 0 ? 1 - this.#lost[output] / pairs : [];
    });
    return areas.length > 0 ? { rocAuc: mean(areas) } : {};
  }
}

function countBelow(sorted: Float64Array, value: number, orEqual: boolean): number {
  let low = 0;
  for (let high = sorted.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] < value || (orEqual && sorted[middle] === value)) low = middle + 1;
    else high = middle;
  }
  return low;
}
