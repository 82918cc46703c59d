import {
  BarController,
  BarElement,
  Chart,
  type ChartDataset,
  type ChartOptions,
  Legend,
  LinearScale,
  LineController,
  LineElement,
  LogarithmicScale,
  type Plugin,
  PointElement,
  type Scale,
  Tooltip,
} from 'chart.js';
import { formatNumber, grouped, percent } from '../../core/format.js';
import type { Axis, ChartSpec, Series, Unit } from '../chart-spec.js';
import { axisStyle, CHART_OPTIONS, curveStyle } from '../chart-style.js';

Chart.register(
  BarController,
  BarElement,
  Legend,
  LinearScale,
  LineController,
  LineElement,
  LogarithmicScale,
  PointElement,
  Tooltip,
);

type Kind = 'line' | 'bar';
type ScaleOptions = NonNullable<ChartOptions<'line'>['scales']>[string];

const VALUES: Record<Unit, (value: number) => string> = { number: formatNumber, count: grouped, percent };

export function drawCharts(): void {
  Chart.defaults.font = { family: getComputedStyle(document.body).fontFamily, size: 12 };
  Chart.defaults.color = colour('muted');
  for (const canvas of document.querySelectorAll<HTMLCanvasElement>('canvas[data-chart]')) {
    const spec: ChartSpec = JSON.parse(canvas.dataset.chart as string);
    Chart.getChart(canvas)?.destroy();
    new Chart<Kind>(canvas, {
      type: spec.kind === 'histogram' ? 'bar' : 'line',
      data: {
        datasets: spec.series.flatMap((series, at) =>
          series.points.length > 0 ? dataset(spec, series, at) : [],
        ),
      },
      options: optionsOf(spec),
      plugins: [guide(spec)],
    });
  }
}

function colour(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

function dataset({ kind }: ChartSpec, { name, points }: Series, at: number): ChartDataset<Kind> {
  const ink = colour(at === 0 ? 'blue' : 'orange');
  const common = {
    label: name,
    data: points.map(([x, y]) => ({ x, y })),
    borderColor: ink,
    backgroundColor: ink,
  };
  switch (kind) {
    case 'curves':
      return { ...common, ...curveStyle(ink, points.length) };
    case 'calibration': {
      const most = Math.max(...points.map(([, , rows]) => rows));
      const radii = points.map(([, , rows]) => 2.5 + 6.5 * Math.sqrt(rows / most));
      return {
        ...common,
        showLine: false,
        pointRadius: radii,
        pointHoverRadius: radii.map((radius) => radius + 1),
        clip: false,
      };
    }
    case 'scatter':
      return {
        ...common,
        showLine: false,
        pointBorderWidth: 0,
        pointRadius: points.length > 500 ? 2 : 3,
        backgroundColor: `${ink}${points.length > 500 ? '55' : 'aa'}`,
      };
    case 'histogram':
      return { ...common, barPercentage: 0.86, categoryPercentage: 1, borderRadius: 1.5 };
  }
}

function optionsOf(spec: ChartSpec): ChartOptions<Kind> {
  const { kind, x, y, series } = spec;
  const isCurves = kind === 'curves';
  // The diagonal runs from corner to corner only if both axes span the same.
  const values = kind === 'scatter' ? series[0].points.flat() : [];
  const shared = values.length > 0 && {
    suggestedMin: Math.min(...values),
    suggestedMax: Math.max(...values),
  };
  return {
    ...CHART_OPTIONS,
    layout: { padding: { top: isCurves ? 0 : 10, right: 10 } },
    ...(kind === 'scatter' && { interaction: { mode: 'nearest', intersect: false } }),
    scales: {
      x: {
        ...scaleOf(x),
        ...shared,
        offset: false,
        grid: {
          display: !isCurves && kind !== 'histogram',
          color: colour('line'),
          drawTicks: false,
          offset: false,
        },
      },
      y: { ...scaleOf(y), ...shared, beginAtZero: y.fromZero },
    },
    plugins: {
      legend: { display: isCurves, align: 'end', labels: { usePointStyle: true, boxWidth: 6, boxHeight: 6 } },
      tooltip: {
        backgroundColor: colour('text'),
        titleColor: colour('card'),
        bodyColor: colour('card'),
        displayColors: false,
        padding: 8,
        filter: (_, at) => isCurves || at === 0,
        callbacks: {
          title: ([item]) => `${x.title} ${VALUES[x.unit](item.parsed.x as number)}`,
          label: ({ dataset, parsed, dataIndex }) => {
            const among =
              kind === 'calibration'
                ? ` of ${grouped(series[0].points[dataIndex][2])} ${series[0].name}`
                : '';
            return `${y.title ?? dataset.label} ${VALUES[y.unit](parsed.y as number)}${among}`;
          },
        },
      },
    },
  };
}

function scaleOf({ title, unit, logarithmic, range }: Axis): ScaleOptions {
  const style = axisStyle(unit, colour('line'));
  const common = {
    ...style,
    min: range?.[0],
    max: range?.[1],
    title: { display: title !== undefined, text: title, padding: 0 },
    ticks: { ...style.ticks, maxTicksLimit: 7, includeBounds: false },
  };
  return logarithmic
    ? { ...common, type: 'logarithmic', afterBuildTicks: keepRoundTicks }
    : { ...common, type: 'linear' };
}

/** Powers of ten, and where those are few, three times each. */
function keepRoundTicks(scale: Scale): void {
  const firstDigits = scale.max / scale.min > 1000 ? /^1e/ : /^[13]e/;
  scale.ticks = scale.ticks.filter(({ value }) =>
    firstDigits.test(Number(value.toPrecision(3)).toExponential()),
  );
}

function guide({ guide: place }: ChartSpec): Plugin<Kind> {
  return {
    id: 'guide',
    afterDatasetsDraw: ({ ctx, scales: { x, y } }) => {
      if (place === undefined) return;
      const [low, high] = [Math.max(x.min, y.min), Math.min(x.max, y.max)];
      const [from, to] =
        place === 'diagonal'
          ? [
              [low, low],
              [high, high],
            ]
          : [
              [place, y.min],
              [place, y.max],
            ];
      ctx.save();
      ctx.setLineDash([4, 4]);
      ctx.lineWidth = 1;
      ctx.strokeStyle = colour('muted');
      ctx.beginPath();
      for (const point of [from, to]) ctx.lineTo(x.getPixelForValue(point[0]), y.getPixelForValue(point[1]));
      ctx.stroke();
      ctx.restore();
    },
  };
}
