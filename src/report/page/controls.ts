import { counted } from '../../core/format.js';

const FEWEST_HIDDEN = 4;

function button(text: string, act: (button: HTMLButtonElement) => unknown): HTMLButtonElement {
  const element = Object.assign(document.createElement('button'), { type: 'button', textContent: text });
  element.addEventListener('click', () => act(element));
  return element;
}

export function makeSortable(table: HTMLTableElement): void {
  const [body] = table.tBodies;
  const headings = [...table.rows[0].cells];
  const collator = new Intl.Collator(undefined, { numeric: true });
  const compare = (a: HTMLElement, b: HTMLElement): number =>
    a.dataset.value
      ? Number(a.dataset.value) - Number(b.dataset.value)
      : collator.compare(a.textContent ?? '', b.textContent ?? '');
  for (const [column, heading] of headings.entries()) {
    const sort = (): void => {
      const sign = heading.ariaSort === 'ascending' ? -1 : 1;
      for (const other of headings) other.ariaSort = null;
      heading.ariaSort = sign > 0 ? 'ascending' : 'descending';
      body.append(...[...body.rows].sort((a, b) => sign * compare(a.cells[column], b.cells[column])));
    };
    heading.replaceChildren(button(heading.textContent ?? '', sort));
  }
}

/** Hides the end of a long table behind a button. The style says where the end starts. */
export function fold(table: HTMLTableElement): void {
  const rows = [...table.tBodies[0].rows];
  table.classList.add('folded');
  if (rows.filter(({ offsetHeight }) => offsetHeight === 0).length < FEWEST_HIDDEN) {
    table.classList.remove('folded');
    return;
  }
  const offer = `Show all ${rows.length}`;
  const toggle = button(offer, () => {
    toggle.textContent = table.classList.toggle('folded') ? offer : 'Show fewer';
  });
  toggle.className = 'more';
  table.parentElement?.after(toggle);
}

/** Lets a narrow window set each row as a paragraph, with every cell under its own name. */
export function makeStackable(table: HTMLTableElement): void {
  const [headings, ...rows] = table.rows;
  for (const { cells } of rows) {
    for (const [column, cell] of [...cells].entries())
      cell.dataset.label = headings.cells[column].textContent ?? '';
  }
  table.classList.add('stacked');
}

export function nameMarks(matrix: SVGElement): void {
  const names: string[] = JSON.parse(matrix.dataset.names as string);
  const readout = matrix.nextElementSibling as Element;
  matrix.addEventListener('pointerover', ({ target }) => {
    if (!(target instanceof SVGRectElement)) return;
    const [actual, predicted] = [target.y, target.x].map(({ baseVal }) => names[baseVal.value]);
    const outcome = actual === predicted ? 'predicted rightly' : `taken for ${predicted}`;
    readout.textContent = `${counted(Number(target.dataset.rows), 'row')} of ${actual} ${outcome}`;
  });
}

export function addCopyButton(block: HTMLElement): void {
  // Pages served without TLS have no clipboard.
  if (!navigator.clipboard) return;
  const text = block.textContent ?? '';
  const copy = async (element: HTMLButtonElement): Promise<void> => {
    await navigator.clipboard.writeText(text);
    element.textContent = 'Copied';
  };
  block.append(button('Copy', copy));
}
