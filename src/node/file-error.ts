import { getSystemErrorMap } from 'node:util';
import { SteepestError } from '../core/errors.js';

/** A file or a download that the system could not give or take. */
export class FileError extends SteepestError {
  override name = 'FileError';
}

/** Words a failure of the system for users, after `action`. Any other error is passed on as it is. */
export function explain(cause: unknown, action: string): unknown {
  const { errno, syscall } = cause as NodeJS.ErrnoException;
  if (errno === undefined || syscall === undefined) return cause;
  return new FileError(`${action}: ${getSystemErrorMap().get(errno)?.[1] ?? `error ${errno}`}.`, { cause });
}
