// What the page's script is told to draw. It is plain JSON.

export type Unit = 'number' | 'percent' | 'count';

export interface Axis {
  readonly title?: string;
  readonly unit: Unit;
  readonly logarithmic?: boolean;
  readonly fromZero?: boolean;
  readonly range?: readonly [number, number];
}

export interface Series {
  readonly name: string;
  /** `x`, `y` and, where a point stands for several rows, how many. */
  readonly points: readonly (readonly number[])[];
}

export interface ChartSpec {
  readonly kind: 'curves' | 'calibration' | 'scatter' | 'histogram';
  readonly x: Axis;
  readonly y: Axis;
  readonly series: readonly Series[];
  /** A dashed line to compare with: where y equals x, or an upright one at this x. */
  readonly guide?: 'diagonal' | number;
}
