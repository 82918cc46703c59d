export interface Quantity {
  readonly value: number;
  readonly unit: 's' | 'MiB';
}

export type Target = { readonly atLeast: number } | { readonly atMost: number };

/** steepest's figure beside another. */
export interface Comparison {
  readonly measure: string;
  readonly ours: Quantity;
  /** What the other figure is of. */
  readonly against: string;
  /** NaN where a peer is missing. */
  readonly theirs: number;
  /** `atLeast` bounds theirs over ours, `atMost` ours over theirs. */
  readonly target?: Target;
}

export interface Bar {
  readonly workload: string;
  readonly contender: string;
  /** The faster of JAX and PyTorch is 1. */
  readonly speed: number;
}

/** What a suite found. */
export interface Section {
  /** Tables and paragraphs, in Markdown. */
  readonly blocks: readonly string[];
  /** Wrong answers, which void the times. */
  readonly problems?: readonly string[];
  readonly bars?: readonly Bar[];
}

const NOT_MEASURED = '-';

export const seconds = (value: number): Quantity => ({ value, unit: 's' });
export const mebibytes = (value: number): Quantity => ({ value, unit: 'MiB' });

export function formatNumber(value: number): string {
  return Number.isFinite(value) ? value.toLocaleString('en', { maximumSignificantDigits: 3 }) : NOT_MEASURED;
}

export function formatPercent(share: number): string {
  return `${(100 * share).toFixed(2)}%`;
}

export function formatRatio(ratio: number): string {
  return Number.isFinite(ratio) ? `${formatNumber(ratio)}x` : NOT_MEASURED;
}

export function formatQuantity({ value, unit }: Quantity): string {
  if (!Number.isFinite(value)) return NOT_MEASURED;
  if (unit !== 's' || value >= 1) return `${formatNumber(value)} ${unit}`;
  return value >= 1e-3 ? `${formatNumber(value * 1e3)} ms` : `${formatNumber(value * 1e6)} µs`;
}

/** The target, and whether `ratio` meets it. */
export function verdict(ratio: number, target: Target): string {
  const [bound, met] =
    'atLeast' in target
      ? [`≥ ${formatRatio(target.atLeast)}`, ratio >= target.atLeast]
      : [`≤ ${formatRatio(target.atMost)}`, ratio <= target.atMost];
  return Number.isFinite(ratio) ? `${bound}, ${met ? 'met' : '**missed**'}` : bound;
}

export function comparisonTable(comparisons: readonly Comparison[]): string {
  const rows = comparisons.map(({ measure, ours, against, theirs, target }) => {
    const isCost = target !== undefined && 'atMost' in target;
    const ratio = isCost ? ours.value / theirs : theirs / ours.value;
    const words = ours.unit === 's' ? (isCost ? 'the time' : 'as fast') : 'the memory';
    return [
      measure,
      formatQuantity(ours),
      `${against}: ${formatQuantity({ ...ours, value: theirs })}`,
      Number.isFinite(ratio) ? `${formatRatio(ratio)} ${words}` : NOT_MEASURED,
      target ? verdict(ratio, target) : '',
    ];
  });
  return table(['Measure', 'steepest', 'Against', 'Ratio', 'Target'], rows);
}

/** A Markdown table, padded so that it also reads in a terminal. */
export function table(header: readonly string[], rows: readonly (readonly string[])[]): string {
  const widths = header.map((title, at) => Math.max(3, title.length, ...rows.map((row) => row[at].length)));
  return [header, widths.map((width) => '-'.repeat(width)), ...rows]
    .map((row) => `| ${row.map((cell, at) => cell.padEnd(widths[at])).join(' | ')} |`)
    .join('\n');
}
