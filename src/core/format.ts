// Written without Intl, whose first use costs more than many a training run.

export function grouped(value: number): string {
  return String(Math.round(value)).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${grouped(count)} ${count === 1 ? noun : plural}`;
}

export function percent(share: number, decimals = 2): string {
  return `${(100 * share).toFixed(decimals)}%`;
}

/** A score that runs up to 1. */
export function fixed(score: number): string {
  return score.toFixed(4).replace(/^-(?=0\.0+$)/, '');
}

/** A loss or an error, to about four digits. */
export function formatNumber(value: number): string {
  const size = Math.abs(value);
  if (size >= 1e12 || (size < 1e-3 && size > 0)) return value.toExponential(2);
  if (size >= 1000) return grouped(value);
  return size < 1 ? value.toFixed(4) : value.toPrecision(4);
}

export function duration(seconds: number): string {
  if (seconds < 0.9995) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 59.95) return `${seconds.toFixed(1)} s`;
  const whole = Math.round(seconds);
  if (whole < 3600) return `${Math.floor(whole / 60)} min ${whole % 60} s`;
  return `${Math.floor(whole / 3600)} h ${Math.floor(whole / 60) % 60} min`;
}

export function throughput(rowsPerSecond: number): string {
  if (rowsPerSecond >= 1e6) return `${(rowsPerSecond / 1e6).toFixed(1)}M rows/s`;
  return rowsPerSecond >= 1e4
    ? `${Math.round(rowsPerSecond / 1e3)}k rows/s`
    : `${grouped(rowsPerSecond)} rows/s`;
}

/** A user's text with its control characters spelled out, so that it cannot move the cursor, set colours or reverse its neighbours. */
export function printable(value: unknown): string {
  return String(value).replace(
    /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
    (sign) => `\\u{${sign.charCodeAt(0).toString(16)}}`,
  );
}

/** Text of at most `most` characters. */
export function clipped(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most - 1).replace(/\p{Cs}$/u, '')}…` : text;
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
