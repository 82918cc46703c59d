import type { Model, TrainingPlan } from 'steepest';
import type { Choices, DataSummary, Example, PredictionView, Row, RunEvent, Source } from '../messages.js';
import { predictionOf } from './model-view.js';
import { exampleOf, summarise } from './rows.js';
import { planRun, run } from './run.js';
import { type NamedDataset, readSource } from './sources.js';

/** The data and the model. They live in a worker, so that reading and training never hold up the page. */
export class Session {
  #data: NamedDataset | undefined;
  #model: Model | undefined;
  #latestSource: Source | undefined;
  #stop = new AbortController();
  #running: Promise<unknown> = Promise.resolve();
  #slowed = false;

  /** Gives nothing if another source was opened meanwhile. A source that fails changes nothing. */
  async open(source: Source): Promise<DataSummary | undefined> {
    this.#latestSource = source;
    const data = await readSource(source);
    const summary = summarise(data);
    if (source === this.#latestSource) await this.stop();
    if (source !== this.#latestSource) return undefined;
    [this.#data, this.#model] = [data, undefined];
    return summary;
  }

  plan(choices: Choices): Promise<TrainingPlan> {
    return planRun(this.#opened, choices);
  }

  async train(choices: Choices, emit: (event: RunEvent) => unknown): Promise<void> {
    this.#stop = new AbortController();
    const running = run(this.#opened, choices, {
      signal: this.#stop.signal,
      isSlowed: () => this.#slowed,
      keep: (model) => {
        this.#model = model;
      },
      emit,
    });
    this.#running = Promise.allSettled([running]);
    await running;
  }

  async stop(): Promise<void> {
    this.#stop.abort();
    await this.#running;
  }

  setSlowed(slowed: boolean): void {
    this.#slowed = slowed;
  }

  /** A different row for each `turn`, from the test rows if there are any. */
  example(turn: number): Example {
    return exampleOf(this.#opened.test ?? this.#opened.train, turn);
  }

  predict(row: Row): PredictionView | undefined {
    return this.#model && predictionOf(this.#model, row);
  }

  modelFile(): Blob | undefined {
    return this.#model && new Blob([this.#model.toBytes() as BlobPart]);
  }

  get #opened(): NamedDataset {
    if (!this.#data) throw new Error('Choose some data first.');
    return this.#data;
  }
}
