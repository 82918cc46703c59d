import type { Inputs } from './entries.js';
import type { TextFeature } from './spec.js';

// Chinese and Japanese put no spaces between words, so each character is a word, and pairs of words do the rest.
const TOKEN =
  /[a-z0-9]+(?![^\0-\x7f])|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{M}\p{N}])+|[\p{Extended_Pictographic}\p{Sc}?!%]/gu;
const CACHED_WORDS = 100_000;

export function wordsOf(text: string): string[] {
  return text.normalize('NFKC').toLowerCase().match(TOKEN) ?? [];
}

export function piecesOf(word: string, lengths: readonly number[]): string[] {
  const characters = [' ', ...word, ' '];
  const pieces: string[] = [];
  // The word itself says all there is to say of one character.
  if (characters.length === 3) return pieces;
  for (let start = 0; start < characters.length; start++) {
    let piece = '';
    for (let end = start; end < characters.length && end - start < lengths[lengths.length - 1]; end++) {
      piece += characters[end];
      if (lengths.includes(end - start + 1)) pieces.push(piece);
    }
  }
  return pieces;
}

/**
 * Writes `(1 + ln count) * idf` for each term, and tells whether there was any. Words with their pairs get unit
 * length, and so do pieces.
 */
export function textEncoder(feature: TextFeature, offset: number): (text: string, out: Inputs) => boolean {
  const { words, pairs, pieces, pieceLengths, counts, texts } = feature;
  const firstPiece = words.length + pairs.length;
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
  const cache = new Map<string, { id: number; pieces: number[] }>();
  function lookUp(word: string): { id: number; pieces: number[] } {
    let terms = cache.get(word);
    if (terms === undefined) {
      const known = piecesOf(word, pieceLengths).flatMap((piece) => pieceIds.get(piece) ?? []);
      terms = { id: wordIds.get(word) ?? -1, pieces: known };
      if (cache.size >= CACHED_WORDS) cache.clear();
      cache.set(word, terms);
    }
    return terms;
  }

  function count(id: number): void {
    if (weights[id]++ === 0) found[foundCount++] = id;
  }

  return (text, out) => {
    foundCount = 0;
    let previous = -1;
    for (const word of wordsOf(text)) {
      const { id, pieces } = lookUp(word);
      if (id >= 0) count(id);
      const pair = id >= 0 && previous >= 0 ? pairIds.get(previous * words.length + id) : undefined;
      if (pair !== undefined) count(pair);
      for (const piece of pieces) count(piece);
      previous = id;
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
      out.push(offset + id, weights[id] / Math.sqrt(id < firstPiece ? wordSquares : pieceSquares));
      weights[id] = 0;
    }
    return foundCount > 0;
  };
}
