import { hashText, randomBits } from '../core/random.js';
import type { InputWriter } from './entries.js';
import type { HashedTerms, TextFeature } from './spec.js';
import { piecesOf, wordsOf } from './tokens.js';

const CACHED_WORDS = 100_000;

interface WordTerms {
  readonly hash: number;
  /** Its place among the readable words, and its input; -1 for none. */
  readonly readable: number;
  readonly input: number;
  readonly pieces: readonly number[];
}

/** The hash of a pair of words, from those of its words. */
export const hashPair: (first: number, second: number) => number = randomBits;

/**
 * Writes `(1 + ln count) * idf` for each term, and tells whether there was any. Words with their pairs get unit
 * length, and pieces get `pieceWeight`.
 */
export function textEncoder(
  feature: TextFeature,
  offset: number,
): (text: string, out: InputWriter) => boolean {
  const {
    words,
    pairs,
    pieces,
    hashedWords,
    hashedPieces,
    pieceLengths,
    pieceWeight = 1,
    counts,
    texts,
  } = feature;
  const firstPiece = words.length + pairs.length + (hashedWords?.hashes.length ?? 0);
  const findWordHash = hashFinder(hashedWords, words.length + pairs.length);
  const findPieceHash = hashFinder(hashedPieces, firstPiece + pieces.length);
  const wordIds = new Map(words.map((word, id) => [word, id]));
  const pieceIds = new Map(pieces.map((piece, id) => [piece, firstPiece + id]));
  const pairIds = new Map<number, number>();
  pairs.forEach((pair, id) => {
    const [first, second] = pair.split(' ').map((word) => wordIds.get(word) as number);
    pairIds.set(first * words.length + second, words.length + id);
  });
  const idf = Float64Array.from(counts, (count) => Math.log((1 + texts) / (1 + count)) + 1);
  const weights = new Float64Array(counts.length);
  const found = new Uint32Array(counts.length);
  let foundCount = 0;

  // Words recur, so each is cut into pieces once.
  const cache = new Map<string, WordTerms>();
  function lookUp(word: string): WordTerms {
    let terms = cache.get(word);
    if (terms === undefined) {
      const [hash, readable] = [hashText(word), wordIds.get(word) ?? -1];
      const known = piecesOf(word, pieceLengths)
        .map((piece) => pieceIds.get(piece) ?? findPieceHash(hashText(piece)))
        .filter((id) => id >= 0);
      terms = { hash, readable, input: readable < 0 ? findWordHash(hash) : readable, pieces: known };
      if (cache.size >= CACHED_WORDS) cache.clear();
      cache.set(word, terms);
    }
    return terms;
  }

  function pairOf(first: WordTerms, second: WordTerms): number {
    if (first.input < 0 || second.input < 0) return -1;
    const isReadable = first.readable >= 0 && second.readable >= 0;
    const id = isReadable ? pairIds.get(first.readable * words.length + second.readable) : undefined;
    return id ?? findWordHash(hashPair(first.hash, second.hash));
  }

  function count(id: number): void {
    if (id >= 0 && weights[id]++ === 0) found[foundCount++] = id;
  }

  return (text, out) => {
    foundCount = 0;
    let previous: WordTerms | undefined;
    for (const word of wordsOf(text, feature)) {
      const terms = lookUp(word);
      count(terms.input);
      if (previous) count(pairOf(previous, terms));
      for (const piece of terms.pieces) count(piece);
      previous = terms;
    }
    found.subarray(0, foundCount).sort();
    let wordSquares = 0;
    let pieceSquares = 0;
    for (let at = 0; at < foundCount; at++) {
      const id = found[at];
      const weight = weights[id] === 1 ? idf[id] : (1 + Math.log(weights[id])) * idf[id];
      weights[id] = weight;
      if (id < firstPiece) wordSquares += weight * weight;
      else pieceSquares += weight * weight;
    }
    for (let at = 0; at < foundCount; at++) {
      const id = found[at];
      out.push(
        offset + id,
        weights[id] / Math.sqrt(id < firstPiece ? wordSquares : pieceSquares / pieceWeight ** 2),
      );
      weights[id] = 0;
    }
    return foundCount > 0;
  };
}

/** Gives the input of a term by its hash, or -1. */
function hashFinder(terms: HashedTerms | undefined, first: number): (hash: number) => number {
  if (!terms) return () => -1;
  const ids = new Map(terms.hashes.map((hash, at) => [hash, first + at]));
  return (hash) => ids.get(hash % terms.range) ?? -1;
}
