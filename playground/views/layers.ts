import { formatInteger } from 'steepest/display';
import { byId, element } from '../dom.js';

/** Far past what helps on a CPU, and within what a tab's memory holds. */
const MOST = { layers: 6, units: 2048 };
const FIRST_WIDTH = 64;

/** The network as a row of layers, whose hidden ones can be added, resized and removed. */
export class Layers {
  readonly #list = byId('layers');
  readonly #add = byId<HTMLButtonElement>('add-layer');
  readonly #onChange: (widths: readonly number[]) => void;

  constructor(onChange: (widths: readonly number[]) => void) {
    this.#onChange = onChange;
    this.#add.onclick = () => {
      this.#change([...this.#widths, this.#widths.at(-1) || FIRST_WIDTH]);
      this.#inputs.at(-1)?.focus();
    };
    this.#list.onchange = () => {
      if (this.#inputs.every((input) => input.reportValidity())) onChange(this.#widths);
    };
  }

  showEnds(inputs: number, outputs: number): void {
    byId('inputs').textContent = formatInteger(inputs);
    byId('outputs').textContent = formatInteger(outputs);
  }

  show(widths: readonly number[]): void {
    // Left alone where nothing differs, so that the focus stays.
    if (String(widths) === String(this.#widths)) return;
    this.#list.replaceChildren(...widths.map((width, at) => this.#layer(width, at)));
    this.#add.hidden = widths.length >= MOST.layers;
  }

  get #inputs(): HTMLInputElement[] {
    return [...this.#list.querySelectorAll('input')];
  }

  get #widths(): number[] {
    return this.#inputs.map(({ value }) => Number(value));
  }

  #change(widths: readonly number[]): void {
    this.show(widths);
    this.#onChange(widths);
  }

  #layer(width: number, at: number): HTMLElement {
    const name = `hidden layer ${at + 1}`;
    const limits = { required: true, min: '1', max: String(MOST.units) };
    const onclick = (): void => {
      this.#change(this.#widths.toSpliced(at, 1));
      this.#add.focus();
    };
    return element(
      'span',
      { className: 'layer' },
      element('input', { type: 'number', value: String(width), ariaLabel: `Units in ${name}`, ...limits }),
      element('button', { type: 'button', ariaLabel: `Remove ${name}`, onclick }, '×'),
    );
  }
}
