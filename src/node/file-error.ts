import { withoutCredentials } from '../core/credentials.js';
import { SteepestError } from '../core/errors.js';

/** A file or a download that the system could not give or take. */
export class FileError extends SteepestError {
  override name = 'FileError';
}

/** Words a failure of the system for users, after `action`. Any other error is passed on as it is. */
export function explain(cause: unknown, action: string): unknown {
  const { errno, syscall, message } = cause as NodeJS.ErrnoException;
  if (errno === undefined || syscall === undefined) return cause;
  // As in "ENOENT: no such file or directory, open 'a'". Bun and Deno lack `getSystemErrorMap`.
  const [, reason = message] = /^\w+: ([^,]+)/.exec(message) ?? [];
  const shown = withoutCredentials(action);
  // An address given for a path is quoted by the cause too.
  return new FileError(`${shown}: ${reason}.`, shown === action ? { cause } : undefined);
}
