export interface Quantity {
  readonly value: number;
  readonly unit: 's' | 'MiB';
}

/** steepest's measurement beside another. */
export interface Comparison {
  readonly measure: string;
  readonly ours: Quantity;
  /** What the other measurement is of. */
  readonly against: string;
  /** NaN where a peer is missing. */
  readonly theirs: number;
  /** States the ratio as a cost (ours over theirs) rather than as a speed. Memory is always stated so. */
  readonly asCost?: boolean;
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

export function comparisonTable(comparisons: readonly Comparison[]): string {
  const rows = comparisons.map(({ measure, ours, against, theirs, asCost }) => {
    const isCost = asCost || ours.unit === 'MiB';
    const ratio = isCost ? ours.value / theirs : theirs / ours.value;
    const words = ours.unit === 's' ? (isCost ? 'the time' : 'as fast') : 'the memory';
    return [
      measure,
      formatQuantity(ours),
      `${against}: ${formatQuantity({ ...ours, value: theirs })}`,
      Number.isFinite(ratio) ? `${formatRatio(ratio)} ${words}` : NOT_MEASURED,
    ];
  });
  return table(['Measure', 'steepest', 'Against', 'Ratio'], rows);
}

/** A Markdown table, padded so that it also reads in a terminal. */
export function table(header: readonly string[], rows: readonly (readonly string[])[]): string {
  const widths = header.map((title, at) => Math.max(3, title.length, ...rows.map((row) => row[at].length)));
  return [header, widths.map((width) => '-'.repeat(width)), ...rows]
    .map((row) => `| ${row.map((cell, at) => cell.padEnd(widths[at])).join(' | ')} |`)
    .join('\n');
}
