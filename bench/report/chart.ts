import { requirePeer } from '../paths.js';
import { type Bar, formatRatio } from './section.js';

interface ECharts {
  init(
    element: null,
    theme: null,
    options: object,
  ): { setOption(option: object): void; renderToSVGString(): string; dispose(): void };
}

const TITLE = 'Training speed (the faster of JAX and PyTorch is 1x)';
/** Blues for steepest; the rest of Okabe and Ito's palette, which colour-blind readers can tell apart, for peers. */
const OUR_COLOURS = ['#004c80', '#2b8cc9', '#8fcbef', '#c9e6f7'];
const PEER_COLOURS = ['#d55e00', '#e69f00', '#009e73', '#cc79a7', '#777777'];

export function drawChart(bars: readonly Bar[]): string {
  const workloads = [...new Set(bars.map(({ workload }) => workload))];
  const contenders = [...new Set(bars.map(({ contender }) => contender))];
  const ours = contenders.filter((name) => name.startsWith('steepest')).length;
  const echarts: ECharts = requirePeer('echarts');
  const height = 130 + workloads.length * (contenders.length + 2) * 12;
  const chart = echarts.init(null, null, { renderer: 'svg', ssr: true, width: 820, height });
  chart.setOption({
    animation: false,
    backgroundColor: '#ffffff',
    color: [...OUR_COLOURS.slice(0, ours), ...PEER_COLOURS],
    textStyle: { fontFamily: 'sans-serif' },
    title: { text: TITLE, left: 'center', top: 10 },
    legend: { top: 42 },
    grid: { left: 120, right: 40, top: 100, bottom: 30 },
    xAxis: { type: 'value', axisLabel: { formatter: '{value}x' } },
    yAxis: { type: 'category', data: workloads, inverse: true },
    series: contenders.map((name) => ({
      name,
      type: 'bar',
      data: workloads.map((row) => bars.find((bar) => bar.contender === name && bar.workload === row)?.speed),
      label: {
        show: true,
        position: 'right',
        fontSize: 10,
        formatter: ({ value }: { value: number }): string => formatRatio(value),
      },
    })),
  });
  const svg = chart.renderToSVGString();
  chart.dispose();
  // A picture in a page has no use for hover styles, and screen readers need its title.
  return `${svg.replace(/<style.*<\/style>/s, '').replace('>', `><title>${TITLE}</title>`)}\n`;
}
