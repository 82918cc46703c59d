import { printable } from '../../core/format.js';
import type { Screen } from './screen.js';
import { wrap } from './text.js';

/** For someone about to ship a file. `parts` are from `storedData`. */
export function storedDataBlock(screen: Screen, parts: readonly string[]): string[] {
  return [
    screen.bold('Of the training data, the file holds'),
    ...parts.flatMap((part) => wrap(`  ${printable(part)}`, screen.width, '    ')),
  ];
}
