// The part of a column of text from which its kind is judged.

import { sampleRows } from '../core/sample.js';
import { isMissingMark } from '../data/cells/cells.js';
import { countCodes } from '../data/columns.js';
import type { StringColumn } from '../data/table.js';

/** Some of a column's distinct values, without the marks for a missing cell, and the rows that hold each. */
export interface Sample {
  readonly texts: readonly string[];
  readonly counts: readonly number[];
  /** All of the column's distinct values and filled cells. */
  readonly distinct: number;
  readonly cells: number;
}

/** The kind is judged on at most this many distinct values, evenly spaced. */
export const SAMPLE = 2000;
const UNSPACED_SCRIPT =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/gu;

export function sampleOf(column: StringColumn, rows: Uint32Array): Sample {
  const counts = countCodes(column, rows);
  const seen = Uint32Array.from(counts.keys()).filter((code) => counts[code] > 0);
  const codes = [...sampleRows(seen, SAMPLE)].filter((code) => !isMissingMark(column.dictionary[code]));
  return {
    texts: codes.map((code) => column.dictionary[code]),
    counts: codes.map((code) => counts[code]),
    distinct: seen.length,
    cells: counts.reduce((sum, count) => sum + count, 0),
  };
}

/** A quick test that spares columns of words every parser. */
export function mostlyHaveDigits(texts: readonly string[]): boolean {
  return texts.filter((text) => /\d/.test(text)).length >= texts.length / 2;
}

export function countWords(text: string): number {
  const start = text.slice(0, 200);
  const spaced = start.split(/\s+/).filter((word) => /\p{L}/u.test(word)).length;
  return Math.max(spaced, (start.match(UNSPACED_SCRIPT)?.length ?? 0) / 2);
}
