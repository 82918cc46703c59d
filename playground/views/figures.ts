import type { TrainingPlan } from 'steepest';
import { byId } from '../dom.js';
import { duration, whole } from '../format.js';
import type { Epoch, Scores } from '../messages.js';
import { LOSS, MEASURES, PARTS } from './measures.js';

const BLANK = '–';

/** The few large numbers that sum up a run. */
export class Figures {
  #plan: TrainingPlan | undefined;
  #seconds = 0;
  /** The test rows are not scored at every epoch, so their last score stands. */
  #test: Scores['test'];

  start(plan?: TrainingPlan): void {
    [this.#plan, this.#seconds, this.#test] = [plan, 0, undefined];
    for (const id of ['score', 'epoch', 'time']) byId(id).textContent = BLANK;
    byId('score-name').textContent = 'Score';
    byId('parameters').textContent = plan ? whole(plan.parameters) : BLANK;
  }

  add(epoch: Epoch): void {
    this.#seconds += epoch.seconds;
    this.#test = epoch.test ?? this.#test;
    byId('epoch').textContent = `${whole(epoch.epoch)} / ${whole(this.#plan?.recipe.epochs ?? 0)}`;
    byId('time').textContent = duration(this.#seconds);
    this.showScores({ ...epoch, test: this.#test });
  }

  /** Shows the most telling of the scores. */
  showScores(scores: Scores): void {
    for (const { key, name, format } of [LOSS, MEASURES[this.#plan?.task ?? 'classify']]) {
      for (const rows of PARTS) {
        const value = scores[rows.part]?.[key];
        if (value === undefined) continue;
        byId('score-name').textContent = `${rows.name} ${name}`;
        byId('score').textContent = format(value);
      }
    }
  }
}
