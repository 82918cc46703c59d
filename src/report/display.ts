// The entry `steepest/display`: the report's way to write numbers and style charts, for pages such as the playground.

export {
  counted as formatCount,
  duration as formatDuration,
  formatNumber,
  grouped as formatInteger,
  percent as formatPercent,
} from '../core/format.js';
export { MAIN_SCORES as MAIN_METRICS } from '../inspection/summary.js';
export { axisStyle, CHART_OPTIONS, curveStyle } from './chart-style.js';
