import { Chart, LinearScale, LineController, LineElement, PointElement, Tooltip } from 'chart.js';
import type { Recipe, TrainingPlan } from 'steepest';
import { axisStyle, CHART_OPTIONS, curveStyle, formatNumber, MAIN_METRICS } from 'steepest/display';
import { byId } from '../dom.js';
import type { Epoch, Scores } from '../messages.js';
import { LOSS, type Metric, SETS } from './metrics.js';

Chart.register(LineController, LineElement, PointElement, LinearScale, Tooltip);

type LineChart = Chart<'line', { x: number; y: number }[]>;

type Plotted = Omit<Metric, 'key'> & Partial<Metric>;

interface Line {
  readonly name: string;
  /** The CSS variable that holds its colour. */
  readonly colour: string;
  readonly read: (epoch: Epoch) => number | undefined;
}

const LEARNING_RATE: Line = { name: 'Learning rate', colour: '--muted', read: ({ lr }) => lr };

/** The loss, the task's main metric and the learning rate, by epoch. */
export class Curves {
  readonly #charts = ['loss-curve', 'score-curve', 'rate-curve'].map(
    (id): LineChart =>
      new Chart(byId<HTMLCanvasElement>(id), {
        type: 'line',
        data: { datasets: [] },
        options: CHART_OPTIONS,
      }),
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
      const [loss, score, learningRate] = this.#charts;
      const metric = MAIN_METRICS[this.#plan?.task ?? 'classify'];
      byId('score-title').textContent = metric.name;
      this.#draw(loss, linesOf(LOSS), LOSS);
      this.#draw(score, linesOf(metric), metric);
      byId('curves').classList.toggle('no-rate', this.#plan?.recipe.optimizer === 'lbfgs');
      byId('key-training').textContent = trainingKey(this.#plan?.recipe);
      this.#draw(learningRate, [LEARNING_RATE], { name: 'learning rate', write: formatNumber });
      for (const { set } of SETS) byId(`key-${set}`).hidden = !this.#history.some((epoch) => epoch[set]);
    });
  }

  #draw(chart: LineChart, lines: readonly Line[], { key, name, write }: Plotted): void {
    const style = getComputedStyle(document.body);
    const colour = (variable: string): string => style.getPropertyValue(variable);
    const epochs = this.#epochs;
    const datasets = lines.map((line) => ({
      label: line.name,
      data: this.#history.flatMap((epoch) => {
        const y = line.read(epoch);
        return y === undefined || !Number.isFinite(y) ? [] : { x: epoch.epoch, y };
      }),
      // The whole run's length decides, so that dots do not vanish midway; a lone point needs its dot.
      ...curveStyle(colour(line.colour), this.#history.length === 1 ? 1 : epochs),
    }));
    const drawn = datasets.filter(({ data }) => data.length > 0);
    const ticks = {
      display: drawn.length > 0,
      color: colour('--muted'),
      font: { family: style.fontFamily, size: 11 },
    };
    const x = axisStyle('count', colour('--line'));
    const y = axisStyle(key === 'accuracy' ? 'percent' : 'number', colour('--line'));
    const isShare = key === 'accuracy' || key === 'microF1';
    chart.data.datasets = drawn;
    chart.options = {
      ...CHART_OPTIONS,
      parsing: false,
      layout: { padding: { top: 4, right: 6 } },
      scales: {
        x: {
          type: 'linear',
          min: Math.min(1, epochs - 1),
          max: epochs,
          grid: { display: false },
          border: { color: colour('--line') },
          ticks: { ...x.ticks, ...ticks, padding: 3, maxTicksLimit: 6 },
        },
        y: {
          ...y,
          beginAtZero: !isShare,
          ticks: {
            ...y.ticks,
            ...ticks,
            maxTicksLimit: 5,
            callback: (value) => (isShare && Number(value) > 1 ? null : y.ticks.callback(value)),
          },
        },
      },
      plugins: {
        tooltip: {
          callbacks: {
            title: ([{ parsed }]) => `Epoch ${parsed.x}`,
            label: ({ dataset, parsed }) => ` ${dataset.label}: ${write(parsed.y ?? 0)}`,
          },
        },
      },
    };
    chart.update();
    const ends = drawn.map(
      ({ label, data }) => `${label}: from ${write(data[0].y)} to ${write(data[data.length - 1].y)}.`,
    );
    chart.canvas.ariaLabel = [`The ${name} by epoch.`, ...ends].join(' ');
  }
}

/** Says why the training rows may score worse than the others. */
function trainingKey({ labelSmoothing, dropout, augment }: Partial<Recipe> = {}): string {
  const regularizers = [
    labelSmoothing && 'label smoothing',
    dropout && 'dropout',
    augment && 'augmentation',
  ].filter(Boolean);
  return `Training rows${regularizers.length > 0 ? ` (with ${regularizers.join(', ')})` : ''}`;
}

function linesOf({ key }: Metric): Line[] {
  return SETS.map(({ set, name }) => ({ name, colour: `--${set}`, read: (epoch) => epoch[set]?.[key] }));
}
