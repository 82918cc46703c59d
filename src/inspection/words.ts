import { runSync } from '../core/steps.js';
import type { Column } from '../data/table.js';
import type { TextFeature } from '../features/spec.js';
import { encodeRows } from '../model/encode.js';
import { decodeRow } from '../targets/predictions.js';
import type { ScoredPredictions } from './scored-predictions.js';

const MOST_TRIED = 2000;
const MOST_LISTED = 6;
/** A rarer word tells more of its few texts than of a class. */
const FEWEST_TEXTS = 3;

export interface TellingWords {
  readonly column: string;
  /** A class, or one end of a target's range, and the words that speak most for it. */
  readonly lists: readonly { readonly name: string; readonly words: readonly string[] }[];
}

/** For each column of text, asks the model about each common word alone, with every other cell empty. */
export function findTellingWords(scored: ScoredPredictions): TellingWords[] {
  return scored.parts.features.features
    .filter((feature) => feature.kind === 'text')
    .flatMap((feature) => tryWords(scored, feature) ?? []);
}

function tryWords(
  { parts: { features, targets }, run }: ScoredPredictions,
  { name, words, counts }: TextFeature,
): TellingWords | undefined {
  const tried = [...words.keys()]
    .filter((at) => counts[at] >= FEWEST_TEXTS)
    .sort((a, b) => counts[b] - counts[a])
    .slice(0, MOST_TRIED)
    .map((at) => words[at]);
  if (tried.length === 0) return undefined;
  // The last row has no word, and shows what the model says without one.
  const rows = tried.length + 1;
  const codes = Int32Array.from({ length: rows }, (_, row) => (row < tried.length ? row : -1));
  const columns: Column[] = [{ kind: 'strings', name, codes, dictionary: tried }];
  const optional = features.features.map((feature) => ({ ...feature, optional: true }));
  const logits = run(runSync(encodeRows({ ...features, features: optional }, { rows, columns })).matrix);
  const width = logits.columns;
  const predictions = new Float64Array(rows * width);
  for (let row = 0; row < rows; row++) decodeRow(targets, logits, row, predictions, row * width);
  const strongest = (output: number, sign: number): string[] => {
    const effect = (row: number): number =>
      sign * (predictions[row * width + output] - predictions[tried.length * width + output]);
    const helping = [...tried.keys()].filter((row) => effect(row) > 0);
    return helping
      .sort((a, b) => effect(b) - effect(a))
      .slice(0, MOST_LISTED)
      .map((row) => tried[row]);
  };
  const lists =
    targets.task === 'regress'
      ? targets.scales.flatMap((target, output) => [
          { name: `higher ${target.name}`, words: strongest(output, 1) },
          { name: `lower ${target.name}`, words: strongest(output, -1) },
        ])
      : targets.classes.map((label, output) => ({ name: String(label), words: strongest(output, 1) }));
  return { column: name, lists };
}
