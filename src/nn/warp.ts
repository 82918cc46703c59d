import { checkCount, checkNotNegative, checkOptionNames } from '../core/checks.js';
import { UsageError } from '../core/errors.js';
import { tensor } from '../graph/leaves.js';
import type { Operand, Tensor } from '../graph/tensor.js';
import type { Layer } from './scope.js';

/** Each amount is the most, either way. Distances are shares of the image's side. */
export interface WarpOptions {
  /** Each row is an image, line by line, with a pixel's channels side by side. */
  readonly height: number;
  readonly width: number;
  /** Default: 1. */
  readonly channels?: number;
  /** Default: 0.07. */
  readonly shift?: number;
  /** The change of size along each side. Default: 0.15. */
  readonly scale?: number;
  /** In radians, for small angles. Default: 0.2. */
  readonly rotation?: number;
  /** Default: 0.15. */
  readonly shear?: number;
  /** How far each knot of a smooth elastic field moves (Simard et al. 2003). Default: 0.07. */
  readonly elastic?: number;
  /** Multiplies all five. A tensor can change during training. Default: 1. */
  readonly strength?: Operand;
}

const DEFAULTS = { shift: 0.07, scale: 0.15, rotation: 0.2, shear: 0.15, elastic: 0.07 };
const KNOTS = [-0.4, -0.2, 0, 0.2, 0.4];
const KNOT_REACH = 0.13;

/** How far the point (u, v) moves across and down. The image spans -0.5 to 0.5 on both sides. */
type Field = (u: number, v: number) => readonly [across: number, down: number];

/**
 * Data augmentation: in training, gives each image its own random affine and elastic warp, with bilinear sampling. Points that fall
 * outside take the nearest edge's value. It has no derivative, so it belongs before the first learned layer.
 */
export function randomWarp(options: WarpOptions): Layer {
  checkOptionNames('randomWarp', options, [
    'height',
    'width',
    'channels',
    'strength',
    ...Object.keys(DEFAULTS),
  ]);
  const { height, width, channels = 1, strength = 1 } = options;
  for (const [name, size] of Object.entries({ height, width, channels })) checkCount(name, size);
  const fields = fieldsOf(options);
  const pixels = Array.from({ length: height * width * channels }, (_, at) => {
    const [column, line] = [Math.floor(at / channels) % width, Math.floor(at / channels / width)];
    return { column, line, u: (column + 0.5) / width - 0.5, v: (line + 0.5) / height - 0.5 };
  });
  const movesAlong = (axis: 0 | 1, size: number): Tensor =>
    tensor(fields.map((field) => pixels.map(({ u, v }) => size * field(u, v)[axis])));

  return (x, scope) => {
    if (x.columns !== pixels.length) {
      throw new UsageError(`randomWarp is for ${pixels.length} values a row, but was given ${x.columns}.`);
    }
    if (!scope.training || fields.length === 0) return x;
    // A warp is a random mix of fixed fields, so one matmul gives every pixel's move.
    const mix = scope.uniform({ rows: x.rows, columns: fields.length }).mul(2).sub(1).mul(strength);
    const across = between(
      mix.matmul(movesAlong(0, width)).add(tensor(pixels.map(({ column }) => column))),
      width,
    );
    const down = between(
      mix.matmul(movesAlong(1, height)).add(tensor(pixels.map(({ line }) => line))),
      height,
    );
    const pixel = down.whole.mul(width).add(across.whole);
    const corner =
      channels > 1 ? pixel.mul(channels).add(tensor(pixels.map((_, at) => at % channels))) : pixel;
    const alongLine = (start: Tensor): Tensor =>
      blend(x.take(start), x.take(start.add(channels)), across.part);
    return blend(alongLine(corner), alongLine(corner.add(width * channels)), down.part);
  };
}

function fieldsOf(options: WarpOptions): Field[] {
  const amounts = (Object.keys(DEFAULTS) as (keyof typeof DEFAULTS)[]).map((name) => {
    checkNotNegative(name, options[name] ?? 0);
    return options[name] ?? DEFAULTS[name];
  });
  const [shift, scale, rotation, shear, elastic] = amounts;
  const aspect = options.width / options.height;
  const bumps = KNOTS.flatMap((left) =>
    KNOTS.map(
      (top) => (u: number, v: number) =>
        elastic * Math.exp(-((u - left) ** 2 + (v - top) ** 2) / (2 * KNOT_REACH ** 2)),
    ),
  );
  const groups: Field[][] = [
    [() => [shift, 0], () => [0, shift]],
    [(u) => [scale * u, 0], (_, v) => [0, scale * v]],
    [(u, v) => [(-rotation * v) / aspect, rotation * u * aspect]],
    [(_, v) => [shear * v, 0]],
    bumps.flatMap((bump): Field[] => [(u, v) => [bump(u, v), 0], (u, v) => [0, bump(u, v)]]),
  ];
  return groups.filter((_, at) => amounts[at] > 0).flat();
}

/** A position on a side of `size` pixels, as the pixel before it and the share of the way to the next. */
function between(position: Tensor, size: number): { whole: Tensor; part: Tensor } {
  const inside = position.max(0).min(size - 1);
  const whole = inside.floor();
  return { whole, part: inside.sub(whole) };
}

function blend(from: Tensor, to: Tensor, share: Tensor): Tensor {
  return from.add(to.sub(from).mul(share));
}
