import { hashText } from '../core/random.js';
import type { Steps } from '../core/steps.js';
import { hashPair } from './encode-text.js';
import type { HashedTerms, TextFeature } from './spec.js';
import { isPlaceholder, piecesOf, wordsOf } from './tokens.js';

/** In cross-validation, trigrams alone did as well as lengths 2 to 5, with under half the entries a row. */
const PIECE_LENGTHS = [3];
/** Pieces repeat much of what their words say, and at full weight they drown the pairs of words. */
const PIECE_WEIGHT = 0.6;
/** The vocabulary comes from at most this many texts and characters, evenly spaced. */
const SAMPLE = { texts: 200_000, characters: 30_000_000 };
/** Above the number of distinct words in any sample, so that two words' numbers make one key. */
const PAIR_STRIDE = 2 ** 24;
/** One unknown term in this many matches a stored hash by chance, so a list of guesses cannot pick out the true ones. */
const FALSE_MATCH_ODDS = 128;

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

/** A chosen term, and the number of texts that hold it. */
interface Term {
  readonly spelling: string;
  readonly hash: number;
  readonly count: number;
}

/**
 * Chooses at most `vocabulary` terms: the commonest words, pairs of words and pieces of words. Those in under
 * `fewestRows` texts are stored as hashes; above 1, it also turns addresses and long numbers into placeholders.
 */
export function* fitText(
  name: string,
  allTexts: readonly string[],
  vocabulary: number,
  fewestRows: number,
): Steps<TextFeature> {
  const characters = allTexts.reduce((sum, text) => sum + text.length, 0);
  const step = Math.ceil(Math.max(allTexts.length / SAMPLE.texts, characters / SAMPLE.characters));
  const texts = allTexts.filter((_, at) => at % step === 0);
  const rules = { emoticons: true, placeholders: fewestRows > 1 && !areAddresses(texts) };
  const words = new Terms<string>();
  const pairs = new Terms<number>();
  const pieces = new Terms<string>();
  const piecesByWord: number[][] = [];
  const countTerms = (text: string, at: number): void => {
    let previous = -1;
    for (const word of wordsOf(text, rules)) {
      const id = words.id(word);
      piecesByWord[id] ??= piecesOf(word, PIECE_LENGTHS).map((piece) => pieces.id(piece));
      if (words.count(id, at)) for (const piece of piecesByWord[id]) pieces.count(piece, at);
      if (previous >= 0) pairs.count(pairs.id(previous * PAIR_STRIDE + id), at);
      previous = id;
    }
  };
  for (const [at, text] of texts.entries()) {
    countTerms(text, at);
    if (at % 16 === 0) yield;
  }

  // A term seen once teaches little, unless there is little else.
  const least = texts.length < 200 ? 1 : 2;
  const termOf = ({ keys, counts }: Terms<string>, id: number): Term => ({
    spelling: keys[id],
    hash: hashText(keys[id]),
    count: counts[id],
  });
  const wordIds = words.ranked(least).slice(0, Math.ceil(vocabulary / 2));
  const keptWords = new Map(wordIds.map((id) => [id, termOf(words, id)]));
  yield;
  const room = vocabulary - keptWords.size;
  const keptPieces = pieces
    .ranked(least)
    .slice(0, Math.floor(room / 2))
    .map((id) => termOf(pieces, id));
  yield;
  const keptPairs: Term[] = [];
  for (const id of pairs.ranked(least)) {
    if (keptPairs.length >= room - keptPieces.length) break;
    const first = keptWords.get(Math.floor(pairs.keys[id] / PAIR_STRIDE));
    const second = keptWords.get(pairs.keys[id] % PAIR_STRIDE);
    if (!first || !second) continue;
    const spelling = `${first.spelling} ${second.spelling}`;
    keptPairs.push({ spelling, hash: hashPair(first.hash, second.hash), count: pairs.counts[id] });
  }
  yield;

  // Terms in the order that they were met would spell out their sentences.
  const readable = (terms: readonly Term[]): Term[] =>
    terms
      .filter(({ count }) => count >= fewestRows)
      .sort((a, b) => b.count - a.count || (a.spelling < b.spelling ? -1 : 1));
  const hashed = (terms: readonly Term[]): ReturnType<typeof hashTerms> =>
    hashTerms(terms.filter(({ count }) => count < fewestRows));
  const [shownWords, shownPairs, shownPieces] = [[...keptWords.values()], keptPairs, keptPieces].map(
    readable,
  );
  yield;
  const [hashedWords, hashedPieces] = [[...keptWords.values(), ...keptPairs], keptPieces].map(hashed);
  const spellings = (terms: readonly Term[]): string[] => terms.map(({ spelling }) => spelling);
  const counts = (terms: readonly Term[]): number[] => terms.map(({ count }) => count);
  return {
    kind: 'text',
    name,
    words: spellings(shownWords),
    pairs: spellings(shownPairs),
    pieces: spellings(shownPieces),
    ...(hashedWords.terms && { hashedWords: hashedWords.terms }),
    ...(hashedPieces.terms && { hashedPieces: hashedPieces.terms }),
    ...rules,
    pieceLengths: PIECE_LENGTHS,
    pieceWeight: PIECE_WEIGHT,
    counts: counts(shownWords).concat(
      counts(shownPairs),
      hashedWords.counts,
      counts(shownPieces),
      hashedPieces.counts,
    ),
    texts: texts.length,
  };
}

function hashTerms(rare: readonly Term[]): { terms?: HashedTerms; counts: number[] } {
  const range = FALSE_MATCH_ODDS * rare.length;
  const counts = new Map(rare.map(({ hash, count }) => [hash % range, count]));
  const hashes = Array.from(Uint32Array.from(counts.keys()).sort());
  return {
    terms: range > 0 ? { range, hashes } : undefined,
    counts: hashes.map((hash) => counts.get(hash) as number),
  };
}

/** Whether the cells are nothing but addresses, as in a column of links, where placeholders would leave nothing to learn. */
function areAddresses(texts: readonly string[]): boolean {
  const some = texts.slice(0, 100);
  const whole = some.filter((text) =>
    wordsOf(text, { emoticons: true, placeholders: true }).every(isPlaceholder),
  );
  return whole.length > 0.9 * some.length;
}
