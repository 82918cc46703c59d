// From a text to its words, and from a word to its pieces.

import type { TextFeature } from './spec.js';

export type TokenRules = Pick<TextFeature, 'emoticons' | 'placeholders'>;

// Chinese and Japanese put no spaces between words, so each character is a word, and pairs of words do the rest.
const WORD =
  /[a-z0-9]+(?![^\0-\x7f])|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{M}\p{N}])+|[\p{Extended_Pictographic}\p{Sc}?!%]/gu;
const EMOTICON = /[:;=]['-]?(?:[()[\]|*]|[dpo/\\](?![\w/\\]))|(?<!\S)(?:[()]-?[:;]|<\/?3(?!\d)|\^_*\^|-_+-)/;
const PLACEHOLDER = /<(?:email|url|ip|address|number)>/;
const WORD_OR_SIGN = new RegExp(`${PLACEHOLDER.source}|${WORD.source}|${EMOTICON.source}`, 'gu');

/** Each is bounded, so that no text takes long to search. They are matched in lower case. */
export const ADDRESSES = {
  url: /\b(?:[a-z]{2,10}:\/\/|www\.)\S+/,
  email: /[\p{L}\d._%+-]{1,64}@[\p{L}\d-]{1,63}(?:\.[\p{L}\d-]{1,63})+/u,
  ip: /\b\d{1,3}(?:\.\d{1,3}){3}\b|\b(?:[\da-f]{1,4}:){4,7}[\da-f]{1,4}\b/,
  address:
    /\b\d{1,5}[a-z]?,? (?:[a-z'.]{1,20} ){1,3}(?:street|st|road|rd|avenue|ave|lane|ln|drive|boulevard|blvd|terrace|crescent)\b/,
  number: /\+?\(?\d(?:[ ()./-]{0,2}\d){5,}/,
} as const;
const ANY_ADDRESS = new RegExp(
  Object.values(ADDRESSES)
    .map(({ source }) => `(${source})`)
    .join('|'),
  'gu',
);
const MAY_HOLD_ADDRESS = /[\d@]|:\/\/|www\./;

export function wordsOf(text: string, { emoticons, placeholders }: TokenRules): string[] {
  let plain = text.normalize('NFKC').toLowerCase();
  if (placeholders && MAY_HOLD_ADDRESS.test(plain)) {
    plain = plain.replace(
      ANY_ADDRESS,
      (_, ...groups) => ` <${Object.keys(ADDRESSES)[groups.findIndex(Boolean)]}> `,
    );
  }
  return plain.match(emoticons ? WORD_OR_SIGN : WORD) ?? [];
}

export function isPlaceholder(word: string): boolean {
  return PLACEHOLDER.test(word);
}

export function piecesOf(word: string, lengths: readonly number[]): string[] {
  const characters = [' ', ...word, ' '];
  const pieces: string[] = [];
  // The word itself says all there is to say of one character, or of a placeholder.
  if (characters.length === 3 || word[0] === '<') return pieces;
  for (let start = 0; start < characters.length; start++) {
    let piece = '';
    for (let end = start; end < characters.length && end - start < lengths[lengths.length - 1]; end++) {
      piece += characters[end];
      if (lengths.includes(end - start + 1)) pieces.push(piece);
    }
  }
  return pieces;
}
