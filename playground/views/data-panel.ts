import type { Task, TrainingPlan } from 'steepest';
import { formatCount, formatInteger } from 'steepest/display';
import { byId, element, paint } from '../dom.js';
import type { DataChoices, DataSummary, Source } from '../messages.js';

const TITLES: Record<string, string | undefined> = {
  digits: 'Digits',
  mnist: 'MNIST',
  'fashion-mnist': 'Fashion',
};
/** Names that people give to the column to predict. Failing those, it is usually the last. */
const USUAL_TARGET = /^(labels?|target|class|y)$/i;

/** Chooses the data and, for a table, what to predict from what. */
export class DataPanel {
  readonly #target = byId<HTMLSelectElement>('target');
  readonly #task = byId<HTMLSelectElement>('task');
  readonly #sheet = byId<HTMLSelectElement>('sheet');
  readonly #open: (source: Source) => void;
  #columns = new Map<string, { row: HTMLElement; used: HTMLInputElement; kind: HTMLElement }>();

  constructor(open: (source: Source) => void, onChange: () => void) {
    this.#open = open;
    this.offer('digits');
    const picker = byId<HTMLInputElement>('files');
    const openFiles = (files?: FileList | null): void => {
      if (files?.length) open({ files: [...files] });
    };
    picker.onchange = () => {
      openFiles(picker.files);
      // So that the same file, once mended, can be chosen again.
      picker.value = '';
    };
    for (const type of ['dragover', 'dragleave', 'drop'] as const) {
      document.addEventListener(type, (event) => {
        if (!event.dataTransfer?.types.includes('Files')) return;
        event.preventDefault();
        document.body.classList.toggle('dragging', type === 'dragover');
        if (type === 'drop') openFiles(event.dataTransfer.files);
      });
    }
    byId('table-choices').onchange = ({ target }) => {
      if (target === this.#target) this.#retarget();
      onChange();
    };
  }

  offer(name: string, paths?: readonly string[]): void {
    const onclick = (): void => this.#open({ name, paths });
    const properties = { type: 'button', value: name, ariaPressed: 'false', onclick } as const;
    byId('sets').append(element('button', properties, TITLES[name] ?? name));
  }

  show(
    { name, rows, testRows, columns, target, images, sheet, sheets = [] }: DataSummary,
    source: Source,
  ): void {
    byId('sheet-choice').hidden = sheets.length < 2;
    this.#sheet.replaceChildren(...sheets.map((each) => new Option(each, each, false, each === sheet)));
    this.#sheet.onchange = () => {
      const chosen = this.#sheet.value;
      // It shows the sheet in use, which stays if the other cannot be read.
      this.#sheet.value = sheet ?? '';
      this.#open({ ...source, sheet: chosen });
    };
    for (const button of byId('sets').querySelectorAll('button'))
      button.ariaPressed = String(button.value === name);
    const size = images
      ? `${formatCount(rows, 'image')} of ${images.shape.width} × ${images.shape.height}`
      : `${formatCount(rows, 'row')}, ${formatCount(columns.length, 'column')}`;
    byId('data-summary').replaceChildren(
      ...(Object.hasOwn(TITLES, name) ? [] : [element('strong', {}, name)]),
      `${size}${testRows > 0 ? `, and ${formatInteger(testRows)} to test on` : ''}`,
    );
    byId('samples').replaceChildren(...(images?.samples.map((picture) => paint(picture)) ?? []));
    byId('table-choices').hidden = target !== undefined;
    const choices = target === undefined ? columns : [];
    this.#target.replaceChildren(...choices.map((column) => new Option(column, column)));
    this.#target.value = choices.find((column) => USUAL_TARGET.test(column)) ?? choices.at(-1) ?? '';
    this.#columns = new Map(
      choices.map((column) => {
        const [used, kind] = [element('input', { type: 'checkbox', checked: true }), element('small')];
        return [
          column,
          { row: element('label', {}, used, element('span', { title: column }, column), kind), used, kind },
        ];
      }),
    );
    byId('columns').replaceChildren(...[...this.#columns.values()].map(({ row }) => row));
    this.#retarget();
  }

  showPlan({ task, columns }: TrainingPlan): void {
    const named = [...this.#task.options].find(({ value }) => value === task);
    if (this.#task.value === '') this.#task.options[0].text = `${named?.text} (auto)`;
    for (const { name, kind, detail } of columns) {
      const shown = this.#columns.get(name)?.kind;
      if (shown) Object.assign(shown, { textContent: kind, title: detail });
    }
    const used = columns.filter(({ kind }) => kind !== 'left out').length;
    byId('columns-summary').textContent = `From ${used} of ${formatCount(this.#columns.size - 1, 'column')}`;
  }

  get choices(): DataChoices {
    if (this.#columns.size === 0) return {};
    const ignore = [...this.#columns].flatMap(([name, { row, used }]) =>
      row.hidden || used.checked ? [] : name,
    );
    return {
      target: this.#target.value,
      ...(this.#task.value && { task: this.#task.value as Task }),
      ...(ignore.length > 0 && { ignore }),
    };
  }

  #retarget(): void {
    this.#task.value = '';
    this.#task.options[0].text = 'Auto';
    byId('columns-summary').textContent = 'Columns';
    for (const [name, { row }] of this.#columns) row.hidden = name === this.#target.value;
  }
}
