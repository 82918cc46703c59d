import type { TrainingPlan } from 'steepest';
import { formatDuration, formatInteger, MAIN_METRICS } from 'steepest/display';
import { byId } from '../dom.js';
import type { Epoch, Scores } from '../messages.js';
import { LOSS, SETS } from './metrics.js';

const BLANK = '–';

/** The few large numbers that sum up a run. */
export class Scoreboard {
  #plan: TrainingPlan | undefined;
  #seconds = 0;
  /** The test rows are not scored at every epoch, so their last score stands. */
  #test: Scores['test'];

  start(plan?: TrainingPlan): void {
    [this.#plan, this.#seconds, this.#test] = [plan, 0, undefined];
    for (const id of ['score', 'epoch', 'time']) byId(id).textContent = BLANK;
    byId('score-name').textContent = 'Score';
    byId('parameters').textContent = plan ? formatInteger(plan.parameters) : BLANK;
  }

  add(epoch: Epoch): void {
    this.#seconds += epoch.seconds;
    this.#test = epoch.test ?? this.#test;
    byId('epoch').textContent =
      `${formatInteger(epoch.epoch)} / ${formatInteger(this.#plan?.recipe.epochs ?? 0)}`;
    byId('time').textContent = formatDuration(this.#seconds);
    this.showScores({ ...epoch, test: this.#test });
  }

  /** Shows the most informative of the scores. */
  showScores(scores: Scores): void {
    for (const { key, name, write } of [LOSS, MAIN_METRICS[this.#plan?.task ?? 'classify']]) {
      for (const rows of SETS) {
        const value = scores[rows.set]?.[key];
        if (value === undefined) continue;
        byId('score-name').textContent = `${rows.name} ${name}`;
        byId('score').textContent = write(value);
      }
    }
  }
}
