// A network knows only marks like those it was shown. So the data's size, place, slant and pen are measured, and each
// drawing is drawn again to match, however small or far off-centre it was.

import type { ImageShape } from 'steepest';

export type Point = readonly [x: number, y: number];
export type Stroke = readonly Point[];

/** The typical mark in a set of images, in pixels. */
export interface Handwriting {
  readonly width: number;
  readonly height: number;
  /** The centre of mass. */
  readonly centre: Point;
  /** How far the ink moves to the right for each line down. */
  readonly slant: number;
  /** The thickness of a line. */
  readonly pen: number;
}

/** The brightest that a dark ground is. */
const DARK = 64;
/** How far a drawing's proportions may be pulled towards the typical ones. */
const MOST_STRETCH = 1.2;
/** How far its slant may be. */
const MOST_LEAN = 0.5;
/** Coarse pixels blur close lines into one, which looks thicker than the pen was. */
const BLUR = 0.85;
/** Points sampled along each side of a pixel. */
const SAMPLES = 4;

/** Measures grey images, unless their corners show that the ground is not dark. */
export function measureHandwriting(
  images: readonly ArrayLike<number>[],
  shape: ImageShape,
): Handwriting | undefined {
  if (shape.channels !== 1 || median(images.map((pixels) => pixels[0])) >= DARK) return undefined;
  const marks = images.flatMap((pixels) => measureMark(pixels, shape) ?? []);
  if (marks.length === 0) return undefined;
  const typical = (read: (mark: Handwriting) => number): number => median(marks.map(read));
  return {
    width: typical(({ width }) => width),
    height: typical(({ height }) => height),
    centre: [typical(({ centre }) => centre[0]), typical(({ centre }) => centre[1])],
    slant: typical(({ slant }) => slant),
    pen: typical(({ pen }) => pen),
  };
}

/** The strokes as an image of `shape`, written in the data's own hand. */
export function rewrite(strokes: readonly Stroke[], hand: Handwriting, shape: ImageShape): Uint8Array {
  const measure = (mark: readonly Stroke[]): Handwriting =>
    measureMark(rasterise(mark, hand.pen, shape), shape) ?? hand;
  const sized = fit(strokes, hand, shape);
  const lean = Math.min(Math.max(hand.slant - measure(sized).slant, -MOST_LEAN), MOST_LEAN);
  const slanted = fit(
    moved(sized, ([x, y]) => [x + lean * y, y]),
    hand,
    shape,
  );
  const { centre } = measure(slanted);
  // Towards the data's centre of mass, but never over the image's edge.
  const [right, down] = [shape.width, shape.height].map((side, axis) => {
    const room = Math.max(side - spanOf(slanted, axis).size - hand.pen, 0) / 2;
    return Math.min(Math.max(hand.centre[axis] - centre[axis], -room), room);
  });
  return rasterise(
    moved(slanted, ([x, y]) => [x + right, y + down]),
    hand.pen,
    shape,
  );
}

/** Brings strokes to the typical size, in the middle of the image. */
function fit(strokes: readonly Stroke[], hand: Handwriting, { width, height }: ImageShape): Stroke[] {
  const [across, down] = [spanOf(strokes, 0), spanOf(strokes, 1)];
  // The pen adds its own thickness to a line's extent. The floor keeps a dot or a straight line finite.
  const fitX = Math.max(hand.width - hand.pen, 1) / Math.max(across.size, 1e-3);
  const fitY = Math.max(hand.height - hand.pen, 1) / Math.max(down.size, 1e-3);
  const scaleX = Math.min(fitX, fitY * MOST_STRETCH);
  const scaleY = Math.min(fitY, fitX * MOST_STRETCH ** 2);
  return moved(strokes, ([x, y]) => [
    width / 2 + (x - across.middle) * scaleX,
    height / 2 + (y - down.middle) * scaleY,
  ]);
}

function measureMark(pixels: ArrayLike<number>, { width, height }: ImageShape): Handwriting | undefined {
  const at = (x: number, y: number): number =>
    x < 0 || y < 0 || x >= width || y >= height ? 0 : pixels[y * width + x];
  // The brightest pixel of each column and line says how much of it the mark spans.
  const [columns, lines] = [new Float64Array(width), new Float64Array(height)];
  let [mass, sumX, sumY, sumXY, sumYY, outline] = [0, 0, 0, 0, 0, 0];
  for (let y = -1; y < height; y++) {
    for (let x = -1; x < width; x++) {
      const ink = at(x, y);
      outline += Math.hypot(at(x + 1, y) - ink, at(x, y + 1) - ink);
      if (ink === 0) continue;
      mass += ink;
      sumX += ink * x;
      sumY += ink * y;
      sumXY += ink * x * y;
      sumYY += ink * y * y;
      columns[x] = Math.max(columns[x], ink / 255);
      lines[y] = Math.max(lines[y], ink / 255);
    }
  }
  if (mass === 0) return undefined;
  return {
    width: columns.reduce((sum, share) => sum + share),
    height: lines.reduce((sum, share) => sum + share),
    centre: [sumX / mass + 0.5, sumY / mass + 0.5],
    slant: (mass * sumXY - sumX * sumY) / (mass * sumYY - sumY * sumY || 1),
    // A line's area is its length times its thickness, and its outline is twice its length.
    pen: (BLUR * 2 * mass) / outline,
  };
}

/** Each pixel is as bright as the share of it that the pen covers. */
function rasterise(strokes: readonly Stroke[], pen: number, { width, height }: ImageShape): Uint8Array {
  const [columns, lines] = [width * SAMPLES, height * SAMPLES];
  const covered = new Uint8Array(columns * lines);
  const radius = (pen * SAMPLES) / 2;
  const dab = (x: number, y: number): void => {
    for (let line = Math.max(0, Math.floor(y - radius)); line < Math.min(lines, y + radius); line++) {
      for (let column = Math.max(0, Math.floor(x - radius)); column < Math.min(columns, x + radius); column++)
        if ((column + 0.5 - x) ** 2 + (line + 0.5 - y) ** 2 <= radius ** 2)
          covered[line * columns + column] = 1;
    }
  };
  for (const stroke of strokes) {
    stroke.forEach(([x, y], at) => {
      const [fromX, fromY] = stroke[Math.max(at - 1, 0)];
      const dabs = Math.ceil(Math.hypot(x - fromX, y - fromY) * SAMPLES) + 1;
      for (let step = 1; step <= dabs; step++)
        dab(SAMPLES * (fromX + ((x - fromX) * step) / dabs), SAMPLES * (fromY + ((y - fromY) * step) / dabs));
    });
  }
  const counts = new Uint8Array(width * height);
  covered.forEach((ink, at) => {
    counts[Math.floor(at / columns / SAMPLES) * width + Math.floor((at % columns) / SAMPLES)] += ink;
  });
  return counts.map((count) => Math.round((255 * count) / SAMPLES ** 2));
}

function moved(strokes: readonly Stroke[], move: (point: Point) => Point): Stroke[] {
  return strokes.map((stroke) => stroke.map(move));
}

function spanOf(strokes: readonly Stroke[], axis: number): { size: number; middle: number } {
  const values = strokes.flat().map((point) => point[axis]);
  const [least, most] = [Math.min, Math.max].map((pick) => values.reduce((a, b) => pick(a, b)));
  return { size: most - least, middle: (least + most) / 2 };
}

function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}
