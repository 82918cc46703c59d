import type { Remote } from 'comlink';
import type { TrainingPlan } from 'steepest';
import { byId } from '../dom.js';
import type { DataSummary, ModelView, RunEvent } from '../messages.js';
import type { Session } from '../worker/session.js';
import { Curves } from './curves.js';
import { showNotes, showStatus } from './notices.js';
import { Scoreboard } from './scoreboard.js';
import { Trial } from './trial.js';
import { showWeights } from './weights.js';

/** Everything that follows a run. */
export class Results {
  readonly #curves = new Curves();
  readonly #scoreboard = new Scoreboard();
  readonly #progress = byId<HTMLProgressElement>('progress');
  readonly #download = byId<HTMLButtonElement>('download');
  readonly #trial: Trial;
  #plan: TrainingPlan | undefined;
  #dataNotes: readonly string[] = [];

  constructor(session: Remote<Session>) {
    this.#trial = new Trial(session);
  }

  async showData(data: DataSummary): Promise<void> {
    this.#dataNotes = data.notes;
    this.#start();
    showWeights();
    await this.#trial.showData(data);
  }

  show(event: RunEvent): void {
    if (event.type === 'start') this.#start(event.plan);
    else if (event.type === 'progress') this.#progress.value = event.share;
    else if (event.type === 'epoch') {
      this.#curves.add(event.epoch);
      this.#scoreboard.add(event.epoch);
      if (event.model) this.#showModel(event.model);
    } else {
      this.#showModel(event.model);
      this.#scoreboard.showScores(event.scores);
      this.#curves.finish(event.bestEpoch, event.scores);
      this.#download.disabled = false;
      showNotes([...this.#dataNotes, ...event.notes]);
      const kept = event.bestEpoch < event.epochs ? `, keeping epoch ${event.bestEpoch}` : '';
      showStatus(`${event.ending === 'aborted' ? 'Stopped' : 'Trained'}${kept}`);
    }
  }

  #start(plan?: TrainingPlan): void {
    this.#plan = plan;
    this.#curves.start(plan);
    this.#scoreboard.start(plan);
    this.#progress.value = 0;
    this.#download.disabled = true;
    showNotes(this.#dataNotes);
  }

  #showModel({ weights, fields }: ModelView): void {
    showWeights(weights);
    this.#trial.showModel(fields, this.#plan?.targets[0] ?? '');
  }
}
