import {
  Chart,
  type ChartOptions,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Tooltip,
} from 'chart.js';
import type { Recipe, TrainingPlan } from 'steepest';
import { byId } from '../dom.js';
import { figure } from '../format.js';
import type { Epoch, Scores } from '../messages.js';
import { LOSS, MEASURES, type Measure, PARTS } from './measures.js';

Chart.register(LineController, LineElement, PointElement, LinearScale, Tooltip);

type LineChart = Chart<'line', { x: number; y: number }[]>;

interface Line {
  readonly name: string;
  /** The CSS variable that holds its colour. */
  readonly colour: string;
  readonly read: (epoch: Epoch) => number | undefined;
}

/** With more points than this, a line shows no dots. */
const MOST_DOTS = 12;
const FIXED: ChartOptions<'line'> = {
  animation: false,
  maintainAspectRatio: false,
  parsing: false,
  layout: { padding: { top: 4, right: 6 } },
  interaction: { mode: 'nearest', axis: 'x', intersect: false },
};
const RATE: Line = { name: 'Rate', colour: '--muted', read: ({ lr }) => lr };

/** The loss, the task's main figure and the learning rate, by epoch. */
export class Curves {
  readonly #charts = ['loss-curve', 'score-curve', 'rate-curve'].map(
    (id): LineChart =>
      new Chart(byId<HTMLCanvasElement>(id), { type: 'line', data: { datasets: [] }, options: FIXED }),
  );
  #history: Epoch[] = [];
  #plan: TrainingPlan | undefined;
  /** Where the axis ends. */
  #epochs = 10;
  #frame = 0;

  constructor() {
    matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => this.#drawSoon());
    document.fonts.ready.then(() => this.#drawSoon());
  }

  start(plan?: TrainingPlan): void {
    [this.#plan, this.#history, this.#epochs] = [plan, [], plan?.recipe.epochs ?? 10];
    this.#drawSoon();
  }

  add(epoch: Epoch): void {
    this.#history.push(epoch);
    this.#drawSoon();
  }

  /** Adds the kept epoch's test score, and gives a run that ended early the whole width too. */
  finish(kept: number, { test }: Scores): void {
    this.#history = this.#history.map((epoch) => (epoch.epoch === kept ? { ...epoch, test } : epoch));
    this.#epochs = this.#history.length || this.#epochs;
    this.#drawSoon();
  }

  #drawSoon(): void {
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => {
      const [loss, score, rate] = this.#charts;
      const measure = MEASURES[this.#plan?.task ?? 'classify'];
      byId('score-title').textContent = measure.name;
      this.#draw(loss, linesOf(LOSS), LOSS);
      this.#draw(score, linesOf(measure), measure);
      byId('curves').classList.toggle('no-rate', this.#plan?.recipe.optimizer === 'lbfgs');
      byId('key-training').textContent = trainingKey(this.#plan?.recipe);
      this.#draw(rate, [RATE], {
        name: 'learning rate',
        format: figure,
      });
      for (const { part } of PARTS) byId(`key-${part}`).hidden = !this.#history.some((epoch) => epoch[part]);
    });
  }

  #draw(chart: LineChart, lines: readonly Line[], { name, format, isShare }: Omit<Measure, 'key'>): void {
    const style = getComputedStyle(document.body);
    const colour = (variable: string): string => style.getPropertyValue(variable);
    const epochs = this.#epochs;
    const datasets = lines.map((line) => ({
      label: line.name,
      data: this.#history.flatMap((epoch) => {
        const y = line.read(epoch);
        return y === undefined || !Number.isFinite(y) ? [] : { x: epoch.epoch, y };
      }),
      borderColor: colour(line.colour),
      backgroundColor: colour(line.colour),
      borderWidth: 2,
      borderJoinStyle: 'round' as const,
      pointRadius: epochs <= MOST_DOTS || this.#history.length === 1 ? 2 : 0,
      clip: false as const,
    }));
    const drawn = datasets.filter(({ data }) => data.length > 0);
    const ticks = {
      display: drawn.length > 0,
      color: colour('--muted'),
      font: { family: style.fontFamily, size: 11 },
    };
    chart.data.datasets = drawn;
    chart.options = {
      ...FIXED,
      scales: {
        x: {
          type: 'linear',
          min: Math.min(1, epochs - 1),
          max: epochs,
          grid: { display: false },
          border: { color: colour('--line') },
          ticks: { ...ticks, precision: 0, maxTicksLimit: 6, maxRotation: 0 },
        },
        y: {
          beginAtZero: !isShare,
          grid: { color: colour('--line'), drawTicks: false },
          border: { display: false },
          ticks: {
            ...ticks,
            maxTicksLimit: 5,
            padding: 8,
            callback: (value) =>
              isShare ? (+value > 1 ? null : `${figure(100 * +value)}%`) : figure(+value),
          },
        },
      },
      plugins: {
        tooltip: {
          callbacks: {
            title: ([{ parsed }]) => `Epoch ${parsed.x}`,
            label: ({ dataset, parsed }) => ` ${dataset.label}: ${format(parsed.y ?? 0)}`,
          },
        },
      },
    };
    chart.update();
    const ends = drawn.map(
      ({ label, data }) => `${label}: from ${format(data[0].y)} to ${format(data[data.length - 1].y)}.`,
    );
    chart.canvas.ariaLabel = [`The ${name} by epoch.`, ...ends].join(' ');
  }
}

/** Says why the training rows may score worse than the others. */
function trainingKey({ labelSmoothing, dropout, augment }: Partial<Recipe> = {}): string {
  const handicaps = [labelSmoothing && 'smoothed labels', dropout && 'dropout', augment && 'warps'].filter(
    Boolean,
  );
  return `Training rows${handicaps.length > 0 ? ` (with ${handicaps.join(', ')})` : ''}`;
}

function linesOf({ key }: Measure): Line[] {
  return PARTS.map(({ part, name }) => ({ name, colour: `--${part}`, read: (epoch) => epoch[part]?.[key] }));
}
