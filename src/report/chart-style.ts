// Chart.js options that the report and the playground share. They are plain objects, because Chart.js is no
// dependency of the package, so neither its code nor its types may be imported from a public entry.

import type { Unit } from './chart-spec.js';

/** A curve with more points than this shows no dots. */
const MOST_DOTS = 12;

/** The chart fills its box, is drawn at once, and shows the values nearest to the pointer along the x axis. */
export const CHART_OPTIONS = {
  animation: false,
  maintainAspectRatio: false,
  interaction: { mode: 'nearest', axis: 'x', intersect: false },
} as const;

export interface CurveStyle {
  readonly borderColor: string;
  readonly backgroundColor: string;
  readonly borderWidth: number;
  readonly borderJoinStyle: 'round';
  readonly pointRadius: number;
  readonly clip: false;
}

export interface AxisStyle {
  readonly border: { readonly display: boolean };
  readonly grid: { readonly color: string; readonly drawTicks: boolean };
  readonly ticks: {
    readonly padding: number;
    readonly maxRotation: number;
    readonly precision?: number;
    readonly callback: (value: string | number) => string;
  };
}

/** The options of a line's dataset. */
export function curveStyle(colour: string, points: number): CurveStyle {
  return {
    borderColor: colour,
    backgroundColor: colour,
    borderWidth: 2,
    borderJoinStyle: 'round',
    pointRadius: points > MOST_DOTS ? 0 : 2,
    clip: false,
  };
}

/** The options of a scale, with short labels such as `12K` and `95%`. */
export function axisStyle(unit: Unit, gridColour: string): AxisStyle {
  const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 4 });
  const short = (value: number): string =>
    value !== 0 && Math.abs(value) < 1e-4
      ? Number(value.toPrecision(3)).toExponential()
      : compact.format(value);
  return {
    border: { display: false },
    grid: { color: gridColour, drawTicks: false },
    ticks: {
      padding: 8,
      maxRotation: 0,
      ...(unit === 'count' && { precision: 0 }),
      callback: (value) => (unit === 'percent' ? `${short(100 * Number(value))}%` : short(Number(value))),
    },
  };
}
