import type { Table } from './table.js';

/** A table, with what its format says beyond the cells. */
export interface SourceTable extends Table {
  /** The columns to predict. */
  readonly target?: readonly string[];
  readonly task?: 'classify' | 'multilabel';
  /** For images: the file that each row came from. */
  readonly files?: readonly string[];
  /** For a workbook: the sheet that was read, and all that are visible. */
  readonly sheet?: string;
  readonly sheets?: readonly string[];
}

/** What a file, a folder or a name holds. */
export interface Dataset {
  readonly train: SourceTable;
  /** The rows that the data itself sets apart for testing. */
  readonly test?: SourceTable;
}

/** A test part, if it has labels to score by: its own, or the columns in `target`. */
export function labelledPart(
  part: SourceTable | undefined,
  target: string | readonly string[] = [],
): SourceTable | undefined {
  const names = [target].flat();
  const hasTargets =
    names.length > 0 && names.every((name) => part?.columns.some((column) => column.name === name));
  return part?.target || hasTargets ? part : undefined;
}
