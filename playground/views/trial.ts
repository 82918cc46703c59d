import type { Remote } from 'comlink';
import { byId, coalesced, paint } from '../dom.js';
import { rewrite, type Stroke } from '../handwriting.js';
import { imagePicture } from '../image-picture.js';
import type { DataSummary, Example, Field, Row } from '../messages.js';
import type { Session } from '../worker/session.js';
import { Pad } from './pad.js';
import { showPrediction } from './prediction.js';
import { RowForm } from './row-form.js';

/** Puts a drawing, an example or a typed row to the latest model. */
export class Trial {
  readonly #session: Remote<Session>;
  readonly #pad = new Pad((strokes) => this.#edit(strokes));
  readonly #form = new RowForm(() => this.#edit([]));
  readonly #refresh = coalesced(() => this.#ask());
  #data: DataSummary | undefined;
  #target: string | undefined;
  #strokes: readonly Stroke[] = [];
  /** The example on show, until the user changes it. */
  #example: Example | undefined;
  #turn = 0;

  constructor(session: Remote<Session>) {
    this.#session = session;
    byId('example').onclick = () => this.#nextExample();
    byId('clear').onclick = () => {
      this.#pad.reset();
      this.#edit([]);
    };
  }

  async showData(data: DataSummary): Promise<void> {
    const { images } = data;
    [this.#data, this.#target, this.#turn] = [data, undefined, 0];
    byId('trial').dataset.kind = images ? 'image' : 'row';
    byId('trial-caption').textContent = images?.handwriting
      ? 'Draw anywhere, at any size'
      : images
        ? 'Step through the images'
        : 'Fill in a row';
    this.#pad.enabled = images?.handwriting !== undefined;
    this.#form.setFields([]);
    await this.#nextExample();
  }

  showModel(fields: readonly Field[], target: string): void {
    this.#target = target;
    this.#form.setFields(fields);
    this.#refresh();
  }

  async #nextExample(): Promise<void> {
    if (!this.#data) return;
    const example = await this.#session.example(this.#turn++);
    this.#pad.reset(example.picture);
    this.#form.fill(example.row);
    this.#edit([], example);
  }

  #edit(strokes: readonly Stroke[], example?: Example): void {
    [this.#strokes, this.#example] = [strokes, example];
    this.#refresh();
  }

  async #ask(): Promise<void> {
    const row = this.#row();
    const actual = this.#target === undefined ? undefined : this.#example?.row[this.#target];
    byId('actual').textContent = actual === undefined || actual === null ? '' : `The data says ${actual}`;
    try {
      showPrediction(
        row
          ? ((await this.#session.predict(row)) ?? 'Train a model to see its prediction.')
          : 'Draw, or take an example.',
      );
    } catch (error) {
      showPrediction((error as Error).message);
    }
  }

  #row(): Row | undefined {
    const { images, columns = [] } = this.#data ?? {};
    if (!images) return this.#form.row;
    const { shape, handwriting } = images;
    const pixels = handwriting && this.#strokes.length > 0 && rewrite(this.#strokes, handwriting, shape);
    byId('seen').hidden = !pixels;
    if (!pixels) return this.#example?.row;
    paint(imagePicture(pixels, shape), byId<HTMLCanvasElement>('seen'));
    return { [columns[0]]: pixels };
  }
}
