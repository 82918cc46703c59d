import { piecesOf, wordsOf } from './encode-text.js';
import type { TextFeature } from './spec.js';

/** In cross-validation, trigrams alone did as well as lengths 2 to 5, with under half the entries a row. */
const PIECE_LENGTHS = [3];
/** The vocabulary comes from at most this many texts and characters, evenly spaced. */
const SAMPLE = { texts: 200_000, characters: 30_000_000 };
/** Above the number of distinct words in any sample, so that two words' numbers make one key. */
const PAIR_STRIDE = 2 ** 24;

/** Numbers the distinct terms, and counts the texts that hold each. */
class Terms<Key> {
  readonly keys: Key[] = [];
  readonly counts: number[] = [];
  readonly #ids = new Map<Key, number>();
  readonly #lastText: number[] = [];

  id(key: Key): number {
    let id = this.#ids.get(key);
    if (id === undefined) {
      id = this.keys.push(key) - 1;
      this.#ids.set(key, id);
      this.counts.push(0);
      this.#lastText.push(-1);
    }
    return id;
  }

  /** Whether this is the term's first appearance in `text`. */
  count(id: number, text: number): boolean {
    if (this.#lastText[id] === text) return false;
    this.#lastText[id] = text;
    this.counts[id]++;
    return true;
  }

  /** The ids of the terms in `least` texts or more, commonest first. */
  ranked(least: number): number[] {
    const { counts } = this;
    return Array.from(counts.keys())
      .filter((id) => counts[id] >= least)
      .sort((a, b) => counts[b] - counts[a]);
  }
}

/** Chooses at most `vocabulary` terms: the commonest words, pairs of words and pieces of words. */
export function fitText(name: string, allTexts: readonly string[], vocabulary: number): TextFeature {
  const characters = allTexts.reduce((sum, text) => sum + text.length, 0);
  const step = Math.ceil(Math.max(allTexts.length / SAMPLE.texts, characters / SAMPLE.characters));
  const texts = allTexts.filter((_, at) => at % step === 0);
  const words = new Terms<string>();
  const pairs = new Terms<number>();
  const pieces = new Terms<string>();
  const piecesByWord: number[][] = [];
  texts.forEach((text, at) => {
    let previous = -1;
    for (const word of wordsOf(text)) {
      const id = words.id(word);
      piecesByWord[id] ??= piecesOf(word, PIECE_LENGTHS).map((piece) => pieces.id(piece));
      if (words.count(id, at)) for (const piece of piecesByWord[id]) pieces.count(piece, at);
      if (previous >= 0) pairs.count(pairs.id(previous * PAIR_STRIDE + id), at);
      previous = id;
    }
  });

  // A term seen once teaches little, unless there is little else.
  const least = texts.length < 200 ? 1 : 2;
  const keptWords = words.ranked(least).slice(0, Math.ceil(vocabulary / 2));
  const room = vocabulary - keptWords.length;
  const keptPieces = pieces.ranked(least).slice(0, Math.floor(room / 2));
  const isKept = new Set(keptWords);
  const halves = (pair: number): number[] => [
    Math.floor(pairs.keys[pair] / PAIR_STRIDE),
    pairs.keys[pair] % PAIR_STRIDE,
  ];
  const keptPairs = pairs
    .ranked(least)
    .filter((pair) => halves(pair).every((word) => isKept.has(word)))
    .slice(0, room - keptPieces.length);
  return {
    kind: 'text',
    name,
    words: keptWords.map((id) => words.keys[id]),
    pairs: keptPairs.map((pair) =>
      halves(pair)
        .map((id) => words.keys[id])
        .join(' '),
    ),
    pieces: keptPieces.map((id) => pieces.keys[id]),
    pieceLengths: PIECE_LENGTHS,
    counts: [
      ...keptWords.map((id) => words.counts[id]),
      ...keptPairs.map((id) => pairs.counts[id]),
      ...keptPieces.map((id) => pieces.counts[id]),
    ],
    texts: texts.length,
  };
}
