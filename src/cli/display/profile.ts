import { counted, grouped, percent, printable } from '../../core/format.js';
import type { ColumnProfile } from '../../inspection/profile.js';
import { numberText } from '../../inspection/rows.js';
import type { Screen } from './screen.js';
import { padEnd, shorten, table, widest, widthOf } from './text.js';

/** Without the full block, which would run into the line above. */
const LEVELS = '▁▂▃▄▅▆▇';
const SPARK_WIDTH = 12;
const LONGEST_NAME = 26;
/** With less room than this beside the counts, the values go beneath. */
const LEAST_ROOM = 30;
const MOST_CLASSES = 12;
const WIDEST_BAR = 30;

/** A line for each column: its kind, its counts, and a sketch of its values. */
export function profileTable(
  screen: Screen,
  profiles: readonly ColumnProfile[],
  targets: readonly string[],
): string[] {
  const isNarrow = screen.width < 50;
  const counts = (cells: string[]): string[] => (isNarrow ? cells.slice(0, 1) : cells);
  const [head, ...lines] = table(
    [
      ['column', 'kind', ...counts(['empty', 'distinct'])].map((title) => screen.dim(title)),
      ...profiles.map(({ name, kind, empty, distinct, vector }) => {
        const shown = shorten(printable(name), Math.min(LONGEST_NAME, screen.width - (isNarrow ? 23 : 33)));
        return [
          targets.includes(name) ? screen.bold(shown) : shown,
          screen.paint(
            kind === 'key' || kind === 'row-number' ? 'yellow' : 'cyan',
            vector?.image ? 'image' : kind,
          ),
          ...counts([
            empty > 0 ? screen.paint('yellow', grouped(empty)) : screen.dim('0'),
            distinct === undefined ? '' : grouped(distinct),
          ]),
        ];
      }),
    ],
    2,
  );
  const margin = widest([head, ...lines]) + 2;
  if (screen.width - margin < LEAST_ROOM)
    return [
      head,
      ...lines.flatMap((line, at) => [line, `    ${sketch(screen, profiles[at], screen.width - 4)}`]),
    ];
  return [
    padEnd(head, margin) + screen.dim('values'),
    ...lines.map((line, at) => padEnd(line, margin) + sketch(screen, profiles[at], screen.width - margin)),
  ];
}

function sketch(
  screen: Screen,
  { kind, isClock, range, common = [], vector, distinct = 0 }: ColumnProfile,
  room: number,
): string {
  if (vector) {
    const { image, length, min, max } = vector;
    const what = image ? `${image.width} x ${image.height} x ${image.channels}` : counted(length, 'number');
    return shorten(`${what}, ${numberText(min)} to ${numberText(max)}`, room);
  }
  if (range) {
    const [min, median, max] = [range.min, range.median, range.max].map((value) =>
      isClock ? new Date(value).toISOString().slice(11, 16) : numberText(value, kind === 'date'),
    );
    if (distinct === 1) return shorten(`always ${min}`, room);
    const span = `${min} to ${max}`;
    const left = room - SPARK_WIDTH - 2;
    if (span.length > left) return shorten(span, room);
    const middle = `, median ${median}`;
    return `${screen.paint('cyan', spark(range.histogram))}  ${span}${span.length + middle.length <= left ? screen.dim(middle) : ''}`;
  }
  return commonest(screen, common, distinct, kind === 'category' || kind === 'boolean', room);
}

function spark(counts: readonly number[]): string {
  const most = Math.max(...counts);
  const stretch = Math.floor(SPARK_WIDTH / counts.length);
  return counts
    .map((count) =>
      (count === 0 ? ' ' : LEVELS[Math.ceil((count / most) * LEVELS.length) - 1]).repeat(stretch),
    )
    .join('')
    .padEnd(SPARK_WIDTH);
}

/** As many of the commonest values as fit. */
function commonest(
  screen: Screen,
  common: NonNullable<ColumnProfile['common']>,
  distinct: number,
  isCounted: boolean,
  room: number,
): string {
  let line = '';
  for (const [at, { value, rows }] of common.entries()) {
    const count = isCounted ? ` (${grouped(rows)})` : '';
    const more = at + 1 < distinct ? ', …'.length : 0;
    const text = printable(value.slice(0, 4 * room));
    if (at > 0 && widthOf(`${line}, ${text}${count}`) + more > room) return line + screen.dim(', …');
    line += (at > 0 ? screen.dim(', ') : '') + shorten(text, room - count.length - more) + screen.dim(count);
  }
  return line;
}

/** A bar for each class of a target, which shows at a glance whether they are balanced. */
export function classBars(
  screen: Screen,
  { name, common = [], distinct = 0, empty }: ColumnProfile,
  rows: number,
  all = false,
): string[] {
  if (common.length === 0 || common.length < distinct) return [];
  const isCut = !all && common.length > MOST_CLASSES;
  const shown = isCut ? [...common.slice(0, MOST_CLASSES - 4), ...common.slice(-3)] : common;
  const lines = table(
    shown.map(({ value, rows: count }) => [
      shorten(printable(value), Math.min(2 * LONGEST_NAME, screen.width - 24)),
      grouped(count),
      screen.dim(percent(count / (rows - empty), 1)),
    ]),
  );
  const room = Math.min(WIDEST_BAR, screen.width - widest(lines) - 2);
  const bars = lines.map(
    (line, at) =>
      `${line}  ${screen.paint('cyan', '━'.repeat(Math.max(0, Math.ceil((room * shown[at].rows) / common[0].rows))))}`,
  );
  if (isCut)
    bars.splice(-3, 0, screen.dim(`  … ${grouped(common.length - shown.length)} more with --all-classes`));
  return [screen.bold(shorten(`Classes in ${printable(name)}`, screen.width)), ...bars];
}
