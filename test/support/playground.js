import { once } from 'node:events';
import { start } from './command.js';
import { folderWith } from './files.js';

/** Runs `steepest playground` with an empty cache. Downloads go to `mirror`, a server on loopback, and nowhere else. */
export async function startPlayground(mirror) {
  const child = start(['playground', '--port', '0', '--mirror', mirror], {
    env: { STEEPEST_CACHE: folderWith() },
  });
  const [line] = await once(child.stdout, 'data');
  return { url: String(line).trim(), close: () => child.kill() };
}

/** Waits until the page's status matches `pattern`. */
export const status = (page, pattern) => page.locator('#status', { hasText: pattern }).waitFor();

export async function trainIn(page) {
  await page.getByRole('button', { name: 'Train', exact: true }).click();
  await status(page, /^Trained/);
}

/** Drops files on the page, as from a file manager. `files` holds their contents by name. */
export async function drop(page, files) {
  const encoded = Object.entries(files).map(([name, content]) => [
    name,
    Buffer.from(content).toString('base64'),
  ]);
  const dataTransfer = await page.evaluateHandle((entries) => {
    const transfer = new DataTransfer();
    for (const [name, base64] of entries)
      transfer.items.add(new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], name));
    return transfer;
  }, encoded);
  await page.dispatchEvent('#drop', 'drop', { dataTransfer });
}

/** Part of an ellipse, between two angles in degrees, clockwise from three o'clock. */
function arc(x, y, radiusX, radiusY, from, to) {
  return Array.from({ length: 17 }, (_, at) => {
    const angle = ((from + ((to - from) * at) / 16) * Math.PI) / 180;
    return [x + radiusX * Math.cos(angle), y + radiusY * Math.sin(angle)];
  });
}

/** Straight lines through points given as "x,y x,y". */
const line = (points) => points.split(' ').map((point) => point.split(',').map(Number));

/** The strokes of each digit, in a square of side 100. */
export const DIGITS = [
  [arc(50, 50, 30, 50, -90, -450)],
  [line('53,0 47,100')],
  [[...arc(48, 24, 26, 24, -170, 30), ...line('20,98 85,96')]],
  [[...arc(46, 24, 28, 24, -150, 90), ...arc(46, 74, 32, 26, -90, 150)]],
  [line('35,0 15,62 85,60'), line('68,15 62,100')],
  [[...line('80,0 30,2 26,42'), ...arc(46, 68, 32, 32, -125, 145)]],
  [[...arc(68, 70, 46, 70, -95, -180), ...arc(50, 74, 28, 26, 180, -180)]],
  [line('15,2 82,0 40,100')],
  [arc(50, 23, 24, 23, 90, 450), arc(50, 73, 28, 27, -90, 270)],
  [[...arc(48, 25, 27, 25, 0, -360), ...line('74,55 64,100')]],
];

/** Draws strokes with the pointer, in a square whose corner and side are shares of the pad. */
export async function draw(page, strokes, { left = 0.15, top = 0.15, side = 0.7 } = {}) {
  await page.getByRole('button', { name: 'Clear' }).click();
  const pad = page.getByRole('application');
  await pad.scrollIntoViewIfNeeded();
  const box = await pad.boundingBox();
  const moveTo = ([x, y]) =>
    page.mouse.move(
      box.x + box.width * (left + (side * x) / 100),
      box.y + box.height * (top + (side * y) / 100),
    );
  for (const [first, ...rest] of strokes) {
    await moveTo(first);
    await page.mouse.down();
    for (const point of rest) await moveTo(point);
    await page.mouse.up();
  }
}
