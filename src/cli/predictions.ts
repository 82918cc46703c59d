// Predictions as lines of CSV or JSON.

import { UsageError } from '../core/errors.js';
import { noSuchColumn } from '../data/columns.js';
import type { SourceTable } from '../data/dataset.js';
import type { Model } from '../model/model.js';
import type { Prediction } from '../targets/predictions.js';

/** What makes a spreadsheet run a cell as a formula. A signed number is harmless. */
const FORMULA = /^(?![+-]\d+(\.\d+)?$)\s*[=+\-@＝＋－＠]|^[\t\r]/;

/** A column of the input that is printed beside the predictions. */
interface Kept {
  readonly name: string;
  cell(row: number): string | number | null;
}

interface Writer {
  heading(kept: readonly Kept[]): string;
  line(result: Prediction, kept: readonly Kept[], row: number): string;
}

/** The named columns, and for images the file of each row. */
export function keptColumns(table: SourceTable, names: readonly string[]): Kept[] {
  const kept = names.map((name): Kept => {
    const column = table.columns.find((candidate) => candidate.name === name);
    if (!column) throw noSuchColumn(table, name, 'check `keep`');
    if (column.kind === 'vectors') throw new UsageError(`--keep cannot copy the vectors in "${name}".`);
    if (column.kind === 'strings')
      return { name, cell: (row) => column.dictionary[column.codes[row]] ?? null };
    const show = column.origin === 'dates' ? (time: number): string => new Date(time).toISOString() : Number;
    return { name, cell: (row) => (Number.isNaN(column.values[row]) ? null : show(column.values[row])) };
  });
  const { files } = table;
  return files ? [...kept, { name: 'file', cell: (row) => files[row] }] : kept;
}

export function jsonLinesWriter(): Writer {
  return {
    heading: () => '',
    line: (result, kept, row) => {
      const input = kept.length > 0 && Object.fromEntries(kept.map(({ name, cell }) => [name, cell(row)]));
      return `${JSON.stringify(input ? { ...result, input } : result)}\n`;
    },
  };
}

export function csvWriter({ task, classes = [], targets, outputs }: Model): Writer {
  const keys = classes.map((label) => (typeof label === 'number' ? label : String(label)));
  const labelCells = new Map<unknown, string>(classes.map((label) => [label, csvCell(label)]));
  const several = task === 'regress' && outputs > 1;
  const predicted = Array.from({ length: several ? outputs : 1 }, (_, at) =>
    several ? `prediction_${targets.length > 1 ? targets[at] : at + 1}` : 'prediction',
  );
  const predictionCells = (prediction: Prediction['prediction']): string => {
    if (task === 'classify') return labelCells.get(prediction) as string;
    if (task === 'multilabel') return csvCell((prediction as unknown[]).join('|'));
    if (typeof prediction === 'number' || Array.isArray(prediction)) return String(prediction);
    return targets.map((name) => (prediction as Record<string, number>)[name]).join();
  };
  return {
    heading: (kept) => {
      const names = [
        ...predicted,
        ...classes.map((label) => `probability_${label}`),
        ...kept.map(({ name }) => name),
      ];
      return `${names.map(csvCell).join()}\n`;
    },
    line: ({ prediction, probabilities }, kept, row) => {
      let line = predictionCells(prediction);
      for (const key of keys) line += `,${probabilityCell((probabilities as Record<string, number>)[key])}`;
      for (const { cell } of kept) line += `,${csvCell(cell(row))}`;
      return `${line}\n`;
    },
  };
}

/** Seven significant digits, which are all that float32 weights give. */
function probabilityCell(probability: number): string {
  return probability.toPrecision(7);
}

/** Text that a spreadsheet would run gets a leading apostrophe, which keeps it text. */
function csvCell(value: unknown): string {
  if (typeof value !== 'string') return String(value ?? '');
  const text = FORMULA.test(value) ? `'${value}` : value;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
