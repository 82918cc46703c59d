import { UsageError } from '../../core/errors.js';
import type { Flags } from '../options.js';
import { checkOutput } from '../outputs.js';

const MOST_ROWS = 1000;

export async function run([source]: readonly string[], flags: Flags): Promise<void> {
  const { count = 1, out, model, labels, target } = flags;
  if (!Number.isInteger(count) || count < 1 || count > MOST_ROWS)
    throw new UsageError(`--count takes a whole number from 1 to ${MOST_ROWS}, not ${count}.`);
  if (out !== undefined && !/\.png$/i.test(out))
    throw new UsageError('--out writes a sheet of pictures, so its name must end in .png.');
  if (model && target) throw new UsageError('A model knows its own target; leave out --target.');
  await checkOutput('--out', out, [source, labels, model]);
  if (model) await (await import('../show/mistakes.js')).showMistakes(source, model, flags);
  else await (await import('../show/data.js')).showData(source, flags);
}
