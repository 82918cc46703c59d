/** Milliseconds since midnight as a clock shows them: `17:03:09.5`. The hours may pass 24. */
export function clockText(milliseconds: number): string {
  const size = Math.round(Math.abs(milliseconds));
  const parts = [size / 3_600_000, (size / 60_000) % 60, (size / 1000) % 60];
  const clock = parts.map((part) => String(Math.floor(part)).padStart(2, '0')).join(':');
  return (milliseconds < 0 ? '-' : '') + clock + String((size % 1000) / 1000).slice(1);
}
