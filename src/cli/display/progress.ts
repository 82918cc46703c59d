import { counted, duration, formatNumber, percent, throughput } from '../../core/format.js';
import type { TrainingPlan } from '../../fit/options.js';
import type { Score } from '../../metrics/evaluation.js';
import type { EpochRecord, Progress } from '../../model/history.js';
import { lossCurves } from './curve.js';
import type { Screen } from './screen.js';
import { widthOf, wrap } from './text.js';

const MILLISECONDS_A_FRAME = 80;
const WIDEST_BAR = 30;
const NARROWEST_BAR = 8;

/** Shows training as it goes: a bar and curves on a terminal, and a plain line an epoch elsewhere. */
export class ProgressView {
  readonly #screen: Screen;
  readonly #epochs: number;
  readonly #epochsBefore: number;
  readonly #rowsPerEpoch: number;
  readonly #history: EpochRecord[] = [];
  readonly #started = performance.now();
  #lastFrame = -Infinity;

  constructor(screen: Screen, { recipe, trainingRows, epochsDone }: TrainingPlan) {
    this.#screen = screen;
    this.#epochs = recipe.epochs;
    this.#epochsBefore = epochsDone;
    this.#rowsPerEpoch = trainingRows;
  }

  progress({ epoch, epochs, rows, rowsPerEpoch, refit }: Progress): void {
    const screen = this.#screen;
    const done = epoch - 1 + rows / rowsPerEpoch;
    if (refit && screen.interactive)
      screen.show([this.#bar(`again with the latest rows ${epoch}/${epochs}`, done / epochs, [])]);
    else if (refit && done === epochs)
      screen.print([`trained again with the latest rows, for ${counted(epochs, 'epoch')}`]);
    else if (screen.interactive) this.#frame(epoch, done);
  }

  epoch(record: EpochRecord): void {
    this.#history.push(record);
    if (this.#screen.interactive) this.#frame(record.epoch, record.epoch);
    else
      this.#screen.print([
        [this.#counter(record.epoch), ...describeEpoch(record), duration(record.seconds)].join('  '),
      ]);
  }

  /** Takes the bar away, and leaves the curves of the whole run. */
  finish(history: readonly EpochRecord[]): void {
    const screen = this.#screen;
    if (!screen.interactive) return;
    const curves = lossCurves(screen, history);
    screen.show(curves.length > 0 ? [...curves, ''] : []);
    screen.settle();
  }

  #counter(epoch: number): string {
    return `epoch ${String(epoch).padStart(String(this.#epochs).length)}/${this.#epochs}`;
  }

  #frame(epoch: number, done: number): void {
    const now = performance.now();
    if (now - this.#lastFrame < MILLISECONDS_A_FRAME) return;
    this.#lastFrame = now;
    const screen = this.#screen;
    const speed = (done - this.#epochsBefore) / ((now - this.#started) / 1000);
    const timing =
      speed > 0
        ? [`${duration((this.#epochs - done) / speed)} left`, throughput(speed * this.#rowsPerEpoch)]
        : [];
    const last = this.#history.at(-1);
    const scores = last
      ? wrap(
          describeEpoch(last).map((score) => ` ${score}`),
          screen.width - 1,
        ).map((line) => ` ${line}`)
      : [];
    const curves = lossCurves(screen, this.#history, this.#epochs - this.#epochsBefore);
    const lines = [
      ...(curves.length > 0 ? [...curves, ''] : []),
      ...scores,
      this.#bar(this.#counter(epoch), done / this.#epochs, timing),
    ];
    // A line that wraps or scrolls away could not be drawn over.
    screen.show(lines.filter((line) => widthOf(line) <= screen.width).slice(1 - screen.height));
  }

  /** As the window narrows, the bar shrinks, and then the last facts go. */
  #bar(counter: string, share: number, facts: readonly string[]): string {
    const screen = this.#screen;
    const after = facts.map((fact) => `  ${fact.padStart(12)}`).join('');
    const room = Math.min(WIDEST_BAR, screen.width - counter.length - after.length - 3);
    if (room < NARROWEST_BAR)
      return facts.length > 0 ? this.#bar(counter, share, facts.slice(0, -1)) : counter;
    const filled = Math.round(Math.min(1, share) * room);
    return `  ${counter} ${screen.paint('cyan', '█'.repeat(filled))}${screen.dim('░'.repeat(room - filled))}${screen.dim(after)}`;
  }
}

export function describeEpoch(record: EpochRecord): string[] {
  const validation = record.validation ? describeScore(record.validation) : [];
  return [
    ...describeScore(record),
    ...validation.map((score, at) => (at === 0 ? `validation ${score}` : score)),
  ];
}

export function describeScore({ loss, accuracy, rmse, microF1 }: Score): string[] {
  return [
    `loss ${formatNumber(loss)}`,
    accuracy !== undefined && `accuracy ${percent(accuracy)}`,
    rmse !== undefined && `RMSE ${formatNumber(rmse)}`,
    microF1 !== undefined && `micro F1 ${formatNumber(microF1)}`,
  ].filter((score) => score !== false);
}
