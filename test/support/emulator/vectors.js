// Vector instructions, after volume 2 of Intel's manual. Each takes the machine and its operands, and gives a step.

import { lanes } from './operands.js';

const [DENORMALS_ARE_ZEROS, FLUSH_TO_ZERO] = [1 << 6, 1 << 15];
/** All exceptions masked, and rounding to nearest: nothing else is modelled. */
const [MODELLED_BITS, MODELLED_MODE] = [0xffff7f80 | 0, 0x1f80];
const [QUIET, DEFAULT_NAN, SIGN] = [0x400000, 0xffc00000, 0x80000000];
const SMALLEST_NORMAL = 2 ** -126;

const result = lanes();
const isNan = (bits) => (bits & ~SIGN) > 0x7f800000;
const flush = (value) => (Math.abs(value) < SMALLEST_NORMAL ? value * 0 : value);
const floatOf = ({ mxcsr }, { floats }, lane) =>
  mxcsr & DENORMALS_ARE_ZEROS ? flush(floats[lane]) : floats[lane];

/** `compute(lane, a, b, c, machine)` gives a lane's bits. A source is its lanes, or else its immediate. */
const lanewise =
  (compute) =>
  (machine, to, ...sources) => {
    const [a, b, c] = [0, 1, 2].map((at) => sources[at]?.read ?? (() => sources[at]?.number));
    return () => {
      const [x, y, z] = [a(), b(), c()];
      for (let lane = 0; 4 * lane < to.bytes; lane++) result.ints[lane] = compute(lane, x, y, z, machine);
      to.write(result);
    };
  };

const integers = (compute) => lanewise((lane, a, b) => compute(a.ints[lane], b.ints ? b.ints[lane] : b));

/** The result of an operation on NaNs is the first of them, made quiet. */
const floats = (compute) =>
  lanewise((lane, a, b, c, machine) => {
    const value = compute(
      floatOf(machine, a, lane),
      b?.ints ? floatOf(machine, b, lane) : b,
      c && floatOf(machine, c, lane),
    );
    if (Number.isNaN(value))
      return ([a, b, c].map((each) => each?.ints?.[lane]).find(isNan) ?? DEFAULT_NAN) | QUIET;
    result.floats[lane] = value;
    if (machine.mxcsr & FLUSH_TO_ZERO) result.floats[lane] = flush(result.floats[lane]);
    return result.ints[lane];
  });

/** The product is exact in float64. The sum is not, which matters only where it lands halfway between two floats. */
function fusedMultiplyAdd(a, b, c) {
  const product = a * b;
  const sum = product + c;
  const rounded = Math.fround(sum);
  const other = 2 * sum - rounded;
  if (rounded === sum || !Number.isFinite(other) || Math.fround(other) !== other) return sum;
  const part = sum - product;
  const error = product - (sum - part) + (c - part);
  return error === 0 ? sum : (error > 0 ? Math.max : Math.min)(rounded, other);
}

/** Gives the second operand unless the first beats it, and so where either is NaN or both are zeros. */
const extreme = (beats) =>
  lanewise((lane, a, b, _, machine) => {
    const chosen = beats(floatOf(machine, a, lane), floatOf(machine, b, lane)) ? a : b;
    return floatOf(machine, chosen, lane) === 0 ? chosen.ints[lane] & SIGN : chosen.ints[lane];
  });

const comparison = (holds) => (machine, to, a, b) => {
  const test = (lane, x, y) => holds(floatOf(machine, x, lane), floatOf(machine, y, lane));
  if (!to.isMask) return lanewise((lane, x, y) => -test(lane, x, y))(machine, to, a, b);
  return () => to.set(collect(a.bytes / 4, test, a.read(), b.read()));
};

function collect(count, test, a, b) {
  let bits = 0;
  for (let at = 0; at < count; at++) bits |= test(at, a, b) << at;
  return BigInt(bits >>> 0);
}

const signs = (cellBytes) => (_, to, from) => () =>
  to.set(
    collect(from.bytes / cellBytes, (cell, { bytes }) => bytes[(cell + 1) * cellBytes - 1] >> 7, from.read()),
  );

/** `compute(byte, a, b)` gives one byte. */
const bytewise = (compute) =>
  lanewise((lane, a, b) =>
    [0, 1, 2, 3].reduce((word, at) => word | (compute(4 * lane + at, a, b) << (8 * at)), 0),
  );

const unpack = (cellBytes, half) =>
  bytewise((byte, a, b) => {
    const cell = Math.floor((byte & 15) / cellBytes);
    return (cell & 1 ? b : a).bytes[(byte & ~15) + 8 * half + (cell >> 1) * cellBytes + (byte % cellBytes)];
  });

/** Bits 0 and 1 of the immediate choose the direction. Bit 2 would leave it to MXCSR, and 4 to 7 give a scale. */
const round = floats((a, mode) => {
  if ((mode & ~8) !== 1) throw new Error('The emulator only rounds down.');
  return Math.floor(a);
});

/** The store of a piece, which starts at lane `first`. */
const piece = (first) => (machine, to, from, extra) => {
  if (extra || to.register !== undefined) throw new Error('The emulator has only the store.');
  return lanewise((lane, a) => a.ints[first + lane])(machine, to, from);
};

/** With VEX the mask is the signs of a vector, and with EVEX it is a mask register. Both end as zero. */
const gather = (machine, to, cells, mask) => () => {
  const registers = [to, cells.indices, mask].filter(Boolean).map(({ register }) => register);
  if (new Set(registers).size < registers.length || !(mask || to.mask) || to.zeroes)
    throw new Error('Invalid opcode.');
  for (let lane = 0; 4 * lane < to.bytes; lane++) {
    const isActive = mask ? mask.read().ints[lane] < 0 : (to.active() >> lane) & 1;
    result.ints[lane] = isActive ? cells.gather(lane) : to.read().ints[lane];
  }
  to.write(result);
  if (mask) mask.read().ints.fill(0);
  else machine.masks[to.mask] = 0;
};

export const VECTOR_INSTRUCTIONS = {
  vmovups: (_, to, from) => () => to.write(from.read()),
  vmovss: piece(0),
  vmovlps: piece(0),
  vmovhps: piece(2),
  vmovd: (machine, to, from) => lanewise((lane) => (lane === 0 ? Number(from.get()) : 0))(machine, to),
  vbroadcastss: lanewise((_, a) => a.ints[0]),
  vpmovzxbd: lanewise((lane, a) => a.bytes[lane]),
  vgatherdps: gather,

  vaddps: floats((a, b) => a + b),
  vsubps: floats((a, b) => a - b),
  vmulps: floats((a, b) => a * b),
  vdivps: floats((a, b) => a / b),
  vsqrtps: floats(Math.sqrt),
  vfmadd231ps: (machine, to, a, b) => floats(fusedMultiplyAdd)(machine, to, a, b, to),
  vroundps: round,
  vrndscaleps: round,
  vminps: extreme((a, b) => a < b),
  vmaxps: extreme((a, b) => a > b),
  vcvtdq2ps: lanewise((lane, a) => {
    result.floats[lane] = a.ints[lane];
    return result.ints[lane];
  }),
  vcmpeqps: comparison((a, b) => a === b),
  vcmpneqps: comparison((a, b) => a !== b),
  vcmpgt_oqps: comparison((a, b) => a > b),
  vcmpngt_uqps: comparison((a, b) => !(a > b)),

  vandps: integers((a, b) => a & b),
  vxorps: integers((a, b) => a ^ b),
  vpaddd: integers((a, b) => a + b),
  vpmulld: integers(Math.imul),
  vpslld: integers((a, count) => (count > 31 ? 0 : a << count)),
  vpsrld: integers((a, count) => (count > 31 ? 0 : a >>> count)),
  vpcmpeqb: bytewise((byte, a, b) => (a.bytes[byte] === b.bytes[byte] ? 255 : 0)),
  vpcmpeqd: integers((a, b) => -(a === b)),
  vpcmpeqq: lanewise(
    (lane, a, b) => -(a.ints[lane] === b.ints[lane] && a.ints[lane ^ 1] === b.ints[lane ^ 1]),
  ),
  vpmovmskb: signs(1),
  vmovmskps: signs(4),
  vmovmskpd: signs(8),

  vblendvps: lanewise((lane, a, b, mask) => (mask.ints[lane] < 0 ? b : a).ints[lane]),
  // Here the mask chooses between the sources, and every lane is written.
  vblendmps: (machine, to, a, b) => {
    const whole = {
      bytes: to.bytes,
      write: (from) =>
        to
          .read()
          .ints.fill(0)
          .set(from.ints.subarray(0, to.bytes / 4)),
    };
    const blend = (lane, x, y) => ((to.active() >> lane) & 1 ? y.ints[lane] : to.zeroes ? 0 : x.ints[lane]);
    return lanewise(blend)(machine, whole, a, b);
  },
  vpermilps: lanewise((lane, a, order) => a.ints[(lane & ~3) + ((order >> (2 * (lane & 3))) & 3)]),
  vinsertf128: lanewise((lane, a, b, half) => (lane >> 2 === (half & 1) ? b.ints[lane & 3] : a.ints[lane])),
  vperm2f128: lanewise((lane, a, b, order) => {
    const choice = order >> (lane & 4);
    return choice & 8 ? 0 : (choice & 2 ? b : a).ints[4 * (choice & 1) + (lane & 3)];
  }),
  vshuff32x4: (machine, to, ...sources) => {
    const bits = to.bytes / 32;
    const shuffle = (lane, a, b, order) =>
      (8 * lane < to.bytes ? a : b).ints[4 * ((order >> (bits * (lane >> 2))) & (2 * bits - 1)) + (lane & 3)];
    return lanewise(shuffle)(machine, to, ...sources);
  },
  vpunpcklbw: unpack(1, 0),
  vpunpckhbw: unpack(1, 1),
  vpunpckldq: unpack(4, 0),
  vpunpckhdq: unpack(4, 1),
  vpunpcklqdq: unpack(8, 0),
  vpunpckhqdq: unpack(8, 1),

  kxnorw: (_, to, a, b) => () => to.set(~(a.get() ^ b.get())),
  vzeroupper: (machine) => () => {
    for (const { ints } of machine.vectors.slice(0, 16)) ints.fill(0, 4);
  },
  vstmxcsr: (machine, to) => () => to.set(BigInt(machine.mxcsr)),
  vldmxcsr: (machine, from) => () => {
    machine.mxcsr = Number(from.get());
    if ((machine.mxcsr & MODELLED_BITS) !== MODELLED_MODE) throw new Error('The emulator lacks this mode.');
  },
};
