import { formatCount } from 'steepest/display';
import { byId, element, labelled } from '../dom.js';
import type { Field, Row } from '../messages.js';

/** Nobody fills in more, and the rest keep the example's cells. */
const MOST_FIELDS = 100;

/** A control for each column that the model reads. */
export class RowForm {
  readonly #onChange: () => void;
  #fields: readonly Field[] = [];
  #cells = new Map<string, unknown>();

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  get row(): Row {
    return Object.fromEntries(this.#cells);
  }

  fill(row: Row): void {
    this.#cells = new Map(Object.entries(row));
    this.#build();
  }

  setFields(fields: readonly Field[]): void {
    // Each epoch brings the same fields, and the user may be typing in one.
    if (JSON.stringify(fields) === JSON.stringify(this.#fields)) return;
    this.#fields = fields;
    this.#build();
  }

  #build(): void {
    const shown = this.#fields.filter(({ kind }) => kind !== 'vector').slice(0, MOST_FIELDS);
    const rest = this.#fields.length - shown.length;
    byId('row').replaceChildren(
      ...shown.map((field) => labelled(field.name, this.#control(field))),
      ...(rest > 0
        ? [element('p', { className: 'hint' }, `${formatCount(rest, 'column')} as in the example.`)]
        : []),
    );
  }

  #control({ name, kind, categories }: Field): HTMLElement {
    const value = String(this.#cells.get(name) ?? '');
    const known = kind === 'boolean' ? ['true', 'false'] : categories;
    const options =
      known && [...new Set([...known, value, ''])].map((choice) => new Option(choice || '(empty)', choice));
    const control = options
      ? element('select', {}, ...options)
      : element(kind === 'text' ? 'textarea' : 'input', { placeholder: '(empty)', spellcheck: false });
    control.value = value;
    control.oninput = () => {
      this.#cells.set(name, control.value.trim() === '' ? null : control.value);
      this.#onChange();
    };
    return control;
  }
}
