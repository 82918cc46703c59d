import { DataError, LimitError, UsageError } from '../core/errors.js';
import { arrayOf, booleanOf, cleanLabel, isMissingMark, numberOf, quote } from '../data/cells/cells.js';
import { listOf } from '../data/cells/lists.js';
import { countCodes } from '../data/columns.js';
import type { Column, StringColumn, Table } from '../data/table.js';
import { fitUnits } from '../features/fit-units.js';
import type { CellFormat } from '../features/formats.js';
import { inferReading, readingOfKind } from '../features/infer.js';
import type { Label, Task } from '../metrics/evaluation.js';
import { rowNumbers } from '../training/batches.js';
import {
  listsOf,
  MOST_CLASSES,
  scalarColumn,
  type TargetReading,
  targetColumns,
  vectorItems,
} from './read-targets.js';
import type { TargetLayout } from './spec.js';

/** Whole numbers with up to this many distinct values are taken for classes. */
const FEW_VALUES = 30;
/** Text that is at least this much numbers is a column of numbers with mistakes in it. */
const MOSTLY = 0.9;

interface Choice {
  readonly task: Task;
  /** Why, and how to change it, where the targets allow another reading. */
  readonly note?: string;
}

/** Settles the task, the targets' layout and the classes, from what the user gave and from the cells. */
export function chooseTask(
  table: Table,
  names: readonly string[],
  given: { readonly task?: Task; readonly classes?: readonly Label[] },
  note: (text: string) => void,
): TargetReading {
  const columns = targetColumns(table, names);
  const choice: Choice = given.task
    ? { task: given.task }
    : guessTask(table, columns, given.classes !== undefined);
  const { task } = choice;
  if (choice.note) note(choice.note);
  const layout = layoutOf(table, columns, task);
  if (task === 'regress') {
    if (given.classes) throw new UsageError('Regression has no classes; remove `classes`, or change `task`.');
    const formats = layout === 'vector' ? [] : columns.map(amountFormat);
    return { task, layout, columns: names, ...(formats.some(Boolean) && { formats }) };
  }
  const separator =
    task === 'multilabel' && layout === 'cell' && areSpacedLists(columns[0]) ? ' ' : undefined;
  const classes = given.classes?.slice() ?? classesOf(table, columns, layout, task, separator);
  const location = { file: table.source, column: names[0] };
  if (classes.length > MOST_CLASSES) {
    const problem = `${classes.length} classes are over the limit of ${MOST_CLASSES}; check \`target\`, or for numbers set \`task\` to regress.`;
    throw new LimitError(problem, location);
  }
  if (task === 'classify' && !given.classes && classes.length > FEW_VALUES && classes.length >= table.rows) {
    const problem = `each of the ${table.rows} rows has a class of its own, so there is nothing to learn; check \`target\`.`;
    if (layout === 'cell' && table.columns.every(({ kind }) => kind !== 'vectors'))
      throw new DataError(problem, location);
  }
  if (task === 'classify' && !given.classes && classes.length > Math.max(FEW_VALUES, table.rows / 2)) {
    note(
      `${classes.length} classes in ${table.rows} rows leave few rows to learn each from; check \`target\` and \`task\`.`,
    );
  }
  const mark = classes.find(
    (label) => typeof label === 'string' && isMissingMark(label) && !/^n(?:one|il)$/i.test(label),
  );
  if (mark !== undefined && !given.classes)
    note(
      `${quote(mark)} is taken as one of the classes. If it means that a row has no target, name it in \`missing\`.`,
    );
  if (classes.length === 0) throw new DataError('no row has a label; check `target`.', location);
  return { task, layout, columns: names, classes, ...(separator && { separator }) };
}

/** How a target's cells are written, if they have a unit or are lengths of time. */
function amountFormat(column: Column): CellFormat | null {
  if (column.kind !== 'strings' || column.origin) return null;
  const { format } = readingOfKind(column, rowNumbers(column.codes.length), 'number');
  if (format === 'quantity') return fitUnits(column.dictionary, countCodes(column), column.decimal);
  return format === 'duration' ? { name: format } : null;
}

/** Whether spaces alone part the labels: words recur in different cells, and some change places or stand alone. */
function areSpacedLists(column: Column): boolean {
  if (column.kind !== 'strings' || column.origin || column.dictionary.some((text) => /[|;,[]/.test(text)))
    return false;
  const lists = column.dictionary.map((text) => listOf(text, ' '));
  const firsts = new Set(lists.map(([first]) => first));
  return lists.some((list) => list.slice(1).some((label) => firsts.has(label)));
}

function guessTask(table: Table, columns: readonly Column[], hasClasses: boolean): Choice {
  const [first] = columns;
  if (columns.length > 1) {
    if (!columns.every(holdsFlags)) return { task: 'regress' };
    return {
      task: 'multilabel',
      note: 'Each target is yes or no, so the task is multilabel. For one-hot columns, set `task` to classify.',
    };
  }
  if (isVectors(first)) return guessFromVectors(table, first);
  if (first.kind === 'strings' && holdsLists(first)) {
    // Fractions are no labels: these are arrays of quantities, and reading them will name any ragged row.
    const isFraction = (label: Label): boolean => typeof label === 'number' && !Number.isInteger(label);
    const { lists } = listsOf(table, first, 'multilabel');
    return { task: lists.some((list) => list.some(isFraction)) ? 'regress' : 'multilabel' };
  }
  return hasClasses ? { task: 'classify' } : guessFromCells(table, first);
}

function guessFromVectors(table: Table, column: Column): Choice {
  const { values, width } = vectorItems(table, column);
  const name = quote(column.name);
  if (!areFlags(values)) {
    if (!values.every(Number.isInteger)) return { task: 'regress' };
    return {
      task: 'regress',
      note: `${name} holds arrays of whole numbers, taken as quantities. For lists of labels, set \`task\` to multilabel.`,
    };
  }
  const ones = new Uint32Array(table.rows);
  for (let at = 0; at < values.length; at++) if (values[at] === 1) ones[Math.floor(at / width)]++;
  if (ones.some((count, row) => count !== 1 && !Number.isNaN(values[row * width])))
    return { task: 'multilabel' };
  return {
    task: 'classify',
    note: `${name} is one-hot, so the task is classify. If a row may have several labels, set \`task\` to multilabel.`,
  };
}

function guessFromCells(table: Table, column: Column): Choice {
  const scalar = scalarColumn(table, column);
  if (scalar.origin) return { task: scalar.origin === 'dates' ? 'regress' : 'classify' };
  const cells =
    scalar.kind === 'numbers'
      ? [...new Set(scalar.values)]
      : scalar.dictionary.map((text) => numberOf(text, scalar.decimal ?? '.'));
  const numbers = cells.filter((cell): cell is number => Number.isFinite(cell));
  const words = cells.filter((cell) => cell === undefined).length;
  if (numbers.length <= MOSTLY * (numbers.length + words)) {
    const reading = inferReading(scalar, rowNumbers(table.rows));
    const areAmounts =
      cells.length > FEW_VALUES &&
      (reading.kind === 'number' ||
        isPrintedVectors(scalar) ||
        (reading.kind === 'date' && reading.format === 'clock'));
    return areAmounts ? { task: 'regress' } : { task: 'classify', note: listNote(scalar) };
  }
  if (!numbers.every(Number.isInteger)) return { task: 'regress' };
  if (numbers.every((value) => Math.abs(value) <= 1) && numbers.length <= 2) return { task: 'classify' };
  const found = `${quote(column.name)} holds ${numbers.length} distinct whole numbers`;
  return looksLikeClasses(table, numbers)
    ? {
        task: 'classify',
        note: `${found}, taken as classes. To predict a quantity, set \`task\` to regress.`,
      }
    : {
        task: 'regress',
        note: `${found}, taken as a quantity. To predict classes, set \`task\` to classify.`,
      };
}

/** Points out a class such as `a;b`, where a and b are classes too. */
function listNote(column: Column): string | undefined {
  if (column.kind !== 'strings') return undefined;
  const classes = new Set(column.dictionary.map(cleanLabel));
  const list = column.dictionary.find((text) => {
    const labels = listOf(text, /[|;, ]/);
    return labels.length > 1 && labels.every((label) => classes.has(String(label)));
  });
  return (
    list && `${quote(list)} is taken as one class. If it is a list of labels, set \`task\` to multilabel.`
  );
}

/** A few values that repeat; or, beside a lone matrix, any number of them that count up from 0 or 1. */
function looksLikeClasses({ rows, columns }: Table, numbers: readonly number[]): boolean {
  const count = numbers.length;
  if (count <= FEW_VALUES) return count <= 3 || count < 0.75 * rows;
  const isMatrix = columns.length === 2 && columns.some(isVectors);
  return isMatrix && 4 * count <= rows && numbers.every((value) => value >= 0 && value <= count);
}

function layoutOf(table: Table, columns: readonly Column[], task: Task): TargetLayout {
  const [first] = columns;
  if (columns.length > 1) return 'columns';
  if (task === 'regress' && first.kind === 'strings' && (holdsLists(first) || isPrintedVectors(first)))
    return 'vector';
  if (!isVectors(first)) return 'cell';
  return task !== 'multilabel' || areFlags(vectorItems(table, first).values) ? 'vector' : 'cell';
}

function classesOf(
  table: Table,
  columns: readonly Column[],
  layout: TargetLayout,
  task: Task,
  separator?: string,
): Label[] {
  const [first] = columns;
  if (layout === 'columns') return columns.map(({ name }) => name);
  if (layout === 'vector' && first.kind === 'vectors')
    return Array.from({ length: first.values.columns }, (_, at) => at);
  const labels = listsOf(table, first, task, separator).lists.flat();
  const classes = sortLabels([...new Map(labels.map((label) => [cleanLabel(label), label])).values()]);
  // Files that were joined may spell yes and no in several ways. Each keeps its last spelling in this order.
  const flags = classes.map(booleanOf);
  const isYesOrNo = task === 'classify' && flags.every((flag) => flag === 0 || flag === 1);
  return isYesOrNo ? classes.filter((_, at) => flags.lastIndexOf(flags[at]) === at) : classes;
}

/** Numbers and numerals by value, then text by code unit: an order that no locale or row order changes. */
function sortLabels(labels: readonly Label[]): Label[] {
  const keyed = labels.map((label) => ({ label, text: String(label), value: Number(label) }));
  keyed.sort(
    (a, b) =>
      Number(Number.isNaN(a.value)) - Number(Number.isNaN(b.value)) ||
      a.value - b.value ||
      (a.text < b.text ? -1 : 1),
  );
  return keyed.map(({ label }) => label);
}

function isVectors(column: Column): boolean {
  return column.kind === 'vectors' && column.values.columns > 1;
}

/** Arrays of quantities as NumPy or PostgreSQL print them. Whole numbers alone may be lists of labels. */
function isPrintedVectors(column: Column): boolean {
  if (column.kind !== 'strings' || !column.dictionary.some((text) => text.includes('.'))) return false;
  return inferReading(column, rowNumbers(column.codes.length)).kind === 'vector';
}

function holdsLists({ origin, dictionary }: StringColumn): boolean {
  const isList = (text: string): boolean => arrayOf(text) !== undefined || /^\['.*'\]$/.test(text);
  return origin === 'lists' || (dictionary.length > 0 && dictionary.every(isList));
}

function holdsFlags(column: Column): boolean {
  if (column.kind === 'strings') return column.dictionary.every((text) => booleanOf(text) !== undefined);
  return column.kind === 'numbers' && areFlags(column.values);
}

function areFlags(values: Float64Array): boolean {
  return values.every((value) => value === 0 || value === 1 || Number.isNaN(value));
}
