// How a CSV file is written, judged from its first lines.

import { DataError, UsageError } from '../../core/errors.js';
import { cleanLabel, type DecimalMark, isMissingMark, parseNumber, quote } from '../cells/cells.js';
import { matchNames } from '../match-names.js';
import type { ReadOptions } from '../table.js';
import { type Dialect, type Quoting, type Row, splitRows } from './split.js';

const DELIMITERS = [',', '\t', ';', '|'];
const ROWS_TO_JUDGE_BY = 100;
/** The share of rows that must agree on their width, which leaves room for a title. */
const EVEN = 0.9;
/** A first line that names the delimiter for Excel. */
export const SEP_LINE = /^"?sep=([^"\r\n])"?(?:\1*|,*)(?:[\r\n]|$)/i;

export function isBlank(cells: readonly string[]): boolean {
  return cells.every((cell) => cell.trim() === '');
}

/** The commonest number of cells in a row; the larger on a tie. */
export function usualWidth(rows: readonly string[][]): number {
  const counts = new Map<number, number>();
  for (const { length } of rows) counts.set(length, (counts.get(length) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1] || b[0] - a[0])[0]?.[0] ?? 0;
}

export function isNumeral(text: string): boolean {
  return !Number.isNaN(parseNumber(text)) || !Number.isNaN(parseNumber(text, ','));
}

/** The dialect that gives the most even rows. */
export function findDialect(sample: string, final: boolean, options: ReadOptions): Dialect {
  const given = options.delimiter ?? SEP_LINE.exec(sample)?.[1];
  const delimiter = given === '\\t' || given === 'tab' ? '\t' : given;
  if (delimiter !== undefined && !/^[^"\r\n]+$/.test(delimiter)) {
    throw new UsageError(
      `\`delimiter\` cannot be ${quote(delimiter)}; give one such as "," or ";" or "tab".`,
    );
  }
  const newline =
    /\r(?![\r\n])/.test(sample) && !/^[^"]*\n/.test(sample) && !sample.includes('\r\n') ? '\r' : '\n';
  const quotings: Quoting[] = options.quotes === false ? ['none'] : ['doubled'];
  if (options.quotes !== false && sample.includes('\\"')) quotings.push('backslash');
  const judge = (form: Omit<Dialect, 'newline' | 'quoting'>): Candidate[] => {
    // Tab-separated text is often written with no quoting at all.
    const mayBeBare = form.delimiter === '\t' && options.quotes === undefined && sample.includes('"');
    return [...quotings, ...(mayBeBare ? (['none'] as const) : [])].map((quoting) => {
      const dialect: Dialect = { ...form, newline, quoting };
      const rows = splitRows(sample, dialect, final, ROWS_TO_JUDGE_BY).filter(({ cells }) => !isBlank(cells));
      return { dialect, rows, ...evenness(rows) };
    });
  };
  const marks = delimiter === undefined ? DELIMITERS.filter((mark) => sample.includes(mark)) : [delimiter];
  // A quote opens a cell only as its first character, so the space before it must belong to the delimiter.
  const forms = marks.flatMap((mark) =>
    mark !== ' ' && sample.includes(`${mark} "`) ? [`${mark} `, mark] : mark,
  );
  const best = bestOf(forms.flatMap((mark) => judge({ delimiter: mark })));
  const fallback = best?.dialect ?? { delimiter: delimiter ?? ',', newline, quoting: quotings[0] };

  const isPadded = /^ | [ \t\r\n]|\t/m.test(sample);
  const spaced = (): Candidate | undefined => bestOf(judge({ delimiter: ' ', aligned: isPadded }));
  if (delimiter === ' ') {
    // Two spaces may also stand around an empty cell, and then only single ones give even rows.
    const aligned = spaced();
    return aligned && aligned.share >= (best?.share ?? 0) ? aligned.dialect : fallback;
  }
  // Tabs pad columns too, beside spaces or several at a time.
  const isSettled = best && best.share >= EVEN && !(best.dialect.delimiter === '\t' && / {2}/.test(sample));
  if (delimiter !== undefined || isSettled || namesLoneInput(sample, options)) return fallback;
  const candidate = spaced();
  return candidate && candidate.score > (best?.score ?? 0) && isSpacedTable(candidate)
    ? candidate.dialect
    : fallback;
}

interface Candidate {
  readonly dialect: Dialect;
  readonly rows: readonly Row[];
  /** The share of the rows that have the usual width. */
  readonly share: number;
  readonly score: number;
}

/** The first of the highest score, unless none parts the rows at all. */
function bestOf(candidates: readonly Candidate[]): Candidate | undefined {
  return candidates.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score)[0];
}

function evenness(rows: readonly Row[]): Pick<Candidate, 'share' | 'score'> {
  const width = usualWidth(rows.map(({ cells }) => cells));
  if (width < 2) return { share: 0, score: 0 };
  const even = rows.filter(({ cells }) => cells.length === width);
  // On a tie, as between the marks of 1,5;2,5, the delimiter is the one that leaves more numbers whole.
  const numerals = even[even.length - 1].cells.filter(isNumeral).length / width;
  const count = rows.length + Number(rows.some(({ badQuote }) => badQuote !== undefined));
  return { share: even.length / count, score: (even.length + numerals / 2) / count };
}

/** Whether the first line is the name of a model's one input, whose cells may hold spaces. */
function namesLoneInput(sample: string, { schema }: ReadOptions): boolean {
  const name = cleanLabel(/[^"\r\n]+/.exec(sample)?.[0]);
  return schema?.inputs.length === 1 && matchNames([name], schema)[0] === schema.inputs[0];
}

/** Sentences have spaces too, but seldom the same number, and no column of numbers between them. */
function isSpacedTable({ rows }: Candidate): boolean {
  const all = rows.map(({ cells }) => cells).filter(([first]) => !first.startsWith('#'));
  const width = usualWidth(all);
  const body = all.slice(1).filter(({ length }) => length === width);
  if (all.length === 0 || all[0].length < 2 || body.length < EVEN * (all.length - 1)) return false;
  const judged = body.length > 0 ? body : all;
  const isNumbers = (column: number): boolean =>
    judged.some((cells) => isNumeral(cells[column])) &&
    judged.filter((cells) => isNumeral(cells[column]) || isMissingMark(cells[column])).length >=
      EVEN * (judged.length - 1);
  // Commas that were too uneven to part the cells are still the delimiter of a damaged file.
  return judged[0].some((_, column) => isNumbers(column)) && !judged[0].some((cell) => /[,;]$/.test(cell));
}

/**
 * The decimal mark that the numbers prove, or undefined while it is open. `1,234` proves nothing: between
 * commas it is taken as the English thousand, and where it could be either it is an error.
 */
export function findDecimal(
  rows: readonly string[][],
  delimiter: string,
  file: string | undefined,
): DecimalMark | undefined {
  const marked = rows.flat().filter((cell) => /[.,]/.test(cell));
  const proven = provenDecimal(marked);
  if (proven) return proven;
  if (delimiter[0] === ',') return '.';
  const doubtful = marked.find((cell) => isNumeral(cell) && (delimiter[0] === ';' || cell.includes(',')));
  if (doubtful !== undefined) {
    const problem = `${quote(doubtful.trim())} could have a decimal mark or a thousands mark; set \`decimal\` to "." or ",".`;
    throw new DataError(problem, { file });
  }
  return undefined;
}

/** The mark that most of the first cells have, of those that are numbers with only one of the two. */
export function provenDecimal(cells: readonly string[]): DecimalMark | undefined {
  const votes = { '.': 0, ',': 0 };
  for (const cell of cells) {
    const asPoint = !Number.isNaN(parseNumber(cell, '.'));
    const asComma = !Number.isNaN(parseNumber(cell, ','));
    if (asPoint !== asComma) votes[asPoint ? '.' : ',']++;
    if (votes['.'] + votes[','] > ROWS_TO_JUDGE_BY) break;
  }
  if (votes[','] > votes['.']) return ',';
  return votes['.'] > 0 ? '.' : undefined;
}
