import { grouped, printable } from '../../core/format.js';
import type { StrongestFeatures } from '../../inspection/strongest.js';
import type { Screen } from './screen.js';
import { definitions, shorten } from './text.js';

const MOST_OUTPUTS = 30;

export function strongestBlock(
  screen: Screen,
  outputs: readonly StrongestFeatures[] | undefined,
  all = false,
): string[] {
  if (!outputs) return [];
  const shown = outputs.slice(0, all ? Infinity : MOST_OUTPUTS);
  const rows = shown.map(({ output, features }) => [
    shorten(printable(output), 28),
    features
      .map(({ name, weight }) => `${printable(name)} (${weight > 0 ? '+' : ''}${weight.toPrecision(3)})`)
      .join(', '),
  ]);
  const more = outputs.length - shown.length;
  return [
    screen.bold('Strongest features'),
    ...definitions(rows, screen.width),
    ...(more > 0 ? [screen.dim(`  ${grouped(more)} more with --all-classes`)] : []),
  ];
}
