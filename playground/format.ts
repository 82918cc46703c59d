const WHOLE = new Intl.NumberFormat('en');
const FIGURE = new Intl.NumberFormat('en', { maximumSignificantDigits: 4 });

export function counted(count: number, noun: string): string {
  return `${WHOLE.format(count)} ${noun}${count === 1 ? '' : 's'}`;
}

export function whole(count: number): string {
  return WHOLE.format(count);
}

export function figure(value: number): string {
  const size = Math.abs(value);
  return size >= 1e9 || (size > 0 && size < 1e-4) ? value.toExponential(1) : FIGURE.format(value);
}

export function percent(share: number, decimals = 1): string {
  return `${(100 * share).toFixed(decimals)}%`;
}

export function duration(seconds: number): string {
  return seconds < 0.9995 ? `${Math.round(seconds * 1000)} ms` : `${seconds.toFixed(1)} s`;
}
