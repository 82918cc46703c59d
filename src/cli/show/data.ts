import { counted, grouped, printable } from '../../core/format.js';
import type { Column } from '../../data/table.js';
import { profileColumns } from '../../inspection/profile.js';
import { cellText, imageColumn, pictureAt } from '../../inspection/rows.js';
import { readDataset } from '../../node/data.js';
import type { Tile } from '../../pictures/sheet.js';
import { targetColumns } from '../../targets/read-targets.js';
import { heading } from '../display/classes.js';
import { classBars, profileTable } from '../display/profile.js';
import { results } from '../display/screen.js';
import { shorten } from '../display/text.js';
import type { Flags } from '../options.js';
import { dataOptions, note } from '../reading.js';
import { countFor, exhibit } from './gallery.js';

const MOST_COLUMNS = 100;
/** With up to this many classes, each gets its own columns of the sheet. */
const MOST_ACROSS = 14;

/** A summary of the columns; or for images, some of each class. */
export async function showData(source: string, flags: Flags): Promise<void> {
  const { train: table, test } = await readDataset(source, dataOptions(flags));
  const targets = flags.target ?? table.target ?? [];
  const [labels] = targetColumns(table, targets);
  const images = imageColumn(table);
  const count = countFor(flags, images?.image, source);
  const profiles = profileColumns(table);
  for (const text of [...(table.notes ?? []), ...profiles.flatMap(({ notes }) => notes)]) note(text);

  const groups = images ? rowsByClass(table.rows, labels, count) : [];
  const tiles = inTurns(groups)
    .slice(0, count)
    .flatMap((row): Tile[] => {
      const text = labels ? cellText(labels, row) : (table.files?.[row] ?? `row ${grouped(row + 1)}`);
      return images ? [{ picture: pictureAt(images, row), captions: [{ text, tone: 'plain' }] }] : [];
    });
  const across = groups.length <= MOST_ACROSS ? groups.length * Math.ceil(10 / groups.length) : undefined;
  const pictures = await exhibit(tiles, flags, across);
  if (flags.json) return results.json({ rows: table.rows, testRows: test?.rows, targets, columns: profiles });

  const shape =
    images &&
    `${images.image.width} x ${images.image.height}, ${images.image.channels < 3 ? 'grey' : 'colour'}`;
  const size = shape
    ? `${counted(table.rows, 'image')} of ${shape}`
    : `${counted(table.rows, 'row')}, ${counted(profiles.length, 'column')}`;
  const listed = profiles.filter(
    ({ name }, at) => at < (flags.count ?? MOST_COLUMNS) || targets.includes(name),
  );
  const more =
    listed.length < profiles.length
      ? [results.dim(`  … ${grouped(profiles.length - listed.length)} more with --count`)]
      : [];
  results.print(
    heading(
      results,
      shorten(printable(table.source ?? source), results.width),
      test ? `${size}; ${grouped(test.rows)} more to test on` : size,
    ),
    shape && profiles.length <= 2 ? [] : [...profileTable(results, listed, targets), ...more],
    targets.length === 1
      ? classBars(results, profiles[table.columns.indexOf(labels)], table.rows, flags.allClasses)
      : [],
    ...pictures,
  );
}

/** The first `most` rows of each class, in the order of the classes' names. */
function rowsByClass(rows: number, labels: Column | undefined, most: number): number[][] {
  const groups = new Map<string, number[]>();
  for (let row = 0; row < rows; row++) {
    const label = labels ? cellText(labels, row) : '';
    const group = groups.get(label) ?? [];
    if (group.length < most) group.push(row);
    groups.set(label, group);
  }
  return [...groups].sort(([a], [b]) => Number(a) - Number(b) || (a < b ? -1 : 1)).map(([, group]) => group);
}

/** One from each group, then a second from each, and so on: a file sorted by class still shows them all. */
function inTurns(groups: readonly number[][]): number[] {
  const longest = groups.reduce((most, group) => Math.max(most, group.length), 0);
  return Array.from({ length: longest }, (_, turn) => groups.flatMap((group) => group[turn] ?? [])).flat();
}
