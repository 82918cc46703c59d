/** At most `most` positions below `count`, evenly spaced. */
export function spread(count: number, most: number): Uint32Array {
  const positions = new Uint32Array(Math.min(count, most));
  for (let at = 0; at < positions.length; at++) positions[at] = (at * count) / positions.length;
  return positions;
}

/** At most `most` of `rows`, evenly spaced. */
export function sampleRows(rows: Uint32Array, most: number): Uint32Array {
  return rows.length <= most ? rows : spread(rows.length, most).map((at) => rows[at]);
}
