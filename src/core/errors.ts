/** Where in the user's data a problem lies. Rows and lines count from 1. */
export interface Location {
  readonly file?: string;
  readonly line?: number;
  readonly row?: number;
  readonly column?: string | number;
}

/** The base of every error that a user can mend. The message says what is wrong and what to do. */
export class SteepestError extends Error {
  override name = 'SteepestError';
}

/** A wrong option, argument or use of a building block. */
export class UsageError extends SteepestError {
  override name = 'UsageError';
}

/** Data that cannot be read or learned from. */
export class DataError extends SteepestError {
  override name = 'DataError';
  readonly location: Location;

  constructor(problem: string, location: Location = {}, options?: ErrorOptions) {
    super(describeLocation(location) + problem, options);
    this.location = location;
  }
}

/** Input past a stated limit. */
export class LimitError extends DataError {
  override name = 'LimitError';
}

/** A model or checkpoint that is damaged or of an unknown format. */
export class ModelFileError extends SteepestError {
  override name = 'ModelFileError';
}

/** Training overflowed. No weights are returned. */
export class DivergenceError extends SteepestError {
  override name = 'DivergenceError';
}

/** A GPU that is missing, lost or out of memory. */
export class DeviceError extends SteepestError {
  override name = 'DeviceError';
}

function describeLocation({ file, line, row, column }: Location): string {
  const parts = [
    file,
    line === undefined ? undefined : `line ${line}`,
    row === undefined ? undefined : `row ${row}`,
    column === undefined ? undefined : `column ${JSON.stringify(column)}`,
  ].filter((part) => part !== undefined);
  return parts.length > 0 ? `${parts.join(', ')}: ` : '';
}
