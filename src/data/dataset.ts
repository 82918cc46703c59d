import type { Table } from './table.js';

/** What a file, a folder or a name holds. */
export interface Dataset {
  readonly train: Table;
  /** The rows that the data itself sets apart for testing. */
  readonly test?: Table;
  /** The columns to predict, where the format says. */
  readonly target?: readonly string[];
  /** The task, where the format says. */
  readonly task?: 'classify' | 'multilabel';
}
