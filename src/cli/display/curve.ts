import { formatNumber } from '../../core/format.js';
import type { EpochRecord } from '../../model/history.js';
import type { Screen } from './screen.js';
import { padEnd, widest } from './text.js';

const ROWS = 4;
const WIDEST_PLOT = 30;
const NARROWEST_CHART = 26;
const BLANK_BRAILLE = 0x2800;
/** The bit of each dot of a Braille cell, by row and then column. */
const DOTS = [
  [0x01, 0x08],
  [0x02, 0x10],
  [0x04, 0x20],
  [0x40, 0x80],
];

/** The training loss by epoch, and the validation loss beside it, so that neither needs colour to be told apart. */
export function lossCurves(
  screen: Screen,
  history: readonly EpochRecord[],
  epochs = history.length,
): string[] {
  if (history.length === 0 || epochs < 2 || screen.width < NARROWEST_CHART) return [];
  const validation = history.flatMap((record) => record.validation?.loss ?? []);
  const both = validation.length > 0 && screen.width >= 2 * NARROWEST_CHART;
  const width = Math.floor(screen.width / (both ? 2 : 1));
  const left = chart(
    screen,
    'training loss',
    history.map(({ loss }) => loss),
    epochs,
    width,
  );
  const right = both ? chart(screen, 'validation loss', validation, epochs, width) : [];
  return left.map((line, row) => (both ? padEnd(line, widest(left)) + right[row] : line));
}

function chart(
  screen: Screen,
  title: string,
  values: readonly number[],
  epochs: number,
  width: number,
): string[] {
  const high = values.reduce((a, b) => Math.max(a, b));
  const low = values.reduce((a, b) => Math.min(a, b));
  const margin = 2 + widest([formatNumber(high), formatNumber(low)]);
  const columns = Math.min(WIDEST_PLOT, width - margin - 2);
  // Losses fall by factors, which only a logarithmic scale keeps visible late in a run.
  const scale = low > 0 ? Math.log : Number;
  const depths = values.map((value) => (scale(high) - scale(value)) / (scale(high) - scale(low)) || 0);
  const lines = plot(depths, epochs, columns).map((line, row) => {
    const label = row === 0 ? formatNumber(high) : row === ROWS - 1 ? formatNumber(low) : '';
    return screen.dim(`${label.padStart(margin)} ${label ? '┤' : '│'}`) + screen.paint('cyan', line);
  });
  return [' '.repeat(margin + 2) + screen.dim(title), ...lines];
}

/** Joins points that lie from 0 (top) to 1 (bottom), on an axis with room for `count` of them. */
function plot(depths: readonly number[], count: number, columns: number): string[] {
  const cells = Array.from({ length: ROWS }, () => new Array<number>(columns).fill(0));
  let previous: number | undefined;
  for (let x = 0; x < 2 * columns; x++) {
    const position = (x * (count - 1)) / (2 * columns - 1);
    if (position > depths.length - 1) break;
    const [before, after] = [depths[Math.floor(position)], depths[Math.ceil(position)]];
    const y = Math.round((before + (after - before) * (position % 1)) * (4 * ROWS - 1));
    const from = previous === undefined ? y : previous + Math.sign(y - previous);
    for (let dot = Math.min(from, y); dot <= Math.max(from, y); dot++)
      cells[dot >> 2][x >> 1] |= DOTS[dot & 3][x & 1];
    previous = y;
  }
  return cells.map((row) =>
    row.map((dots) => (dots ? String.fromCharCode(BLANK_BRAILLE + dots) : ' ')).join(''),
  );
}
