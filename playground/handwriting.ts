// A network knows only marks like those it was shown. So the data's size, place and pen are measured, and each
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
  /** The thickness of a line. */
  readonly pen: number;
}

const INKED = 64;
/** How far a drawing's proportions may be pulled towards the typical ones. */
const MOST_STRETCH = 1.4;
/** Points sampled along each side of a pixel. */
const SAMPLES = 4;

/** Measures grey images, unless their corners show that the ground is not dark. */
export function measureHandwriting(
  images: readonly ArrayLike<number>[],
  shape: ImageShape,
): Handwriting | undefined {
  if (shape.channels !== 1 || median(images.map((pixels) => pixels[0])) >= INKED) return undefined;
  const marks = images.flatMap((pixels) => measureMark(pixels, shape) ?? []);
  if (marks.length === 0) return undefined;
  const typical = (read: (mark: Handwriting) => number): number => median(marks.map(read));
  return {
    width: typical(({ width }) => width),
    height: typical(({ height }) => height),
    centre: [typical(({ centre }) => centre[0]), typical(({ centre }) => centre[1])],
    pen: typical(({ pen }) => pen),
  };
}

/** The strokes as an image of `shape`, written in the data's own hand. */
export function rewrite(strokes: readonly Stroke[], hand: Handwriting, shape: ImageShape): Uint8Array {
  const points = strokes.flat();
  const [across, down] = [0, 1].map((axis) => spanOf(points.map((point) => point[axis])));
  // The pen adds its own thickness to a line's extent. The floor keeps a dot or a straight line finite.
  const fitX = Math.max(hand.width - hand.pen, 1) / Math.max(across.size, 1e-6);
  const fitY = Math.max(hand.height - hand.pen, 1) / Math.max(down.size, 1e-6);
  const scaleX = Math.min(fitX, fitY * MOST_STRETCH);
  const scaleY = Math.min(fitY, fitX * MOST_STRETCH ** 2);
  const placedAt = (left: number, top: number): Uint8Array => {
    const place = ([x, y]: Point): Point => [
      left + (x - across.middle) * scaleX,
      top + (y - down.middle) * scaleY,
    ];
    return rasterise(
      strokes.map((stroke) => stroke.map(place)),
      hand.pen,
      shape,
    );
  };
  const [left, top] = [shape.width / 2, shape.height / 2];
  const [massX, massY] = measureMark(placedAt(left, top), shape)?.centre ?? hand.centre;
  // Towards the data's centre of mass, but never over the image's edge.
  const shift = (wanted: number, side: number, extent: number): number => {
    const room = Math.max(side - extent - hand.pen, 0) / 2;
    return Math.min(Math.max(wanted, -room), room);
  };
  return placedAt(
    left + shift(hand.centre[0] - massX, shape.width, across.size * scaleX),
    top + shift(hand.centre[1] - massY, shape.height, down.size * scaleY),
  );
}

function measureMark(pixels: ArrayLike<number>, { width, height }: ImageShape): Handwriting | undefined {
  const at = (x: number, y: number): number =>
    x < 0 || y < 0 || x >= width || y >= height ? 0 : pixels[y * width + x];
  const inked: Point[] = [];
  let [mass, momentX, momentY, outline] = [0, 0, 0, 0];
  for (let y = -1; y < height; y++) {
    for (let x = -1; x < width; x++) {
      const ink = at(x, y);
      mass += ink;
      momentX += ink * (x + 0.5);
      momentY += ink * (y + 0.5);
      outline += Math.hypot(at(x + 1, y) - ink, at(x, y + 1) - ink);
      if (ink >= INKED) inked.push([x, y]);
    }
  }
  if (inked.length === 0) return undefined;
  return {
    width: spanOf(inked.map(([x]) => x)).size + 1,
    height: spanOf(inked.map(([, y]) => y)).size + 1,
    centre: [momentX / mass, momentY / mass],
    // A line's area is its length times its thickness, and its outline is twice its length.
    pen: (2 * mass) / outline,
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

function spanOf(values: readonly number[]): { size: number; middle: number } {
  const [least, most] = [Math.min, Math.max].map((pick) => values.reduce((a, b) => pick(a, b)));
  return { size: most - least, middle: (least + most) / 2 };
}

function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}
