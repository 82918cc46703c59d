import { CELLS_TESTED } from '../../ir/memory.js';
import type { Op, Value } from '../../ir/values.js';
import { access, bytes, type Code, signed, simd, unsigned } from './encoding.js';

const ZERO = simd(0x0c) + bytes(0).repeat(16);
const ONE_64 = bytes(0x42, 1);

/** The operations that are their operands, followed by fixed instructions. `emitValue` has a case for each other. */
const INSTRUCTIONS = {
  add: bytes(0x6a),
  sub: bytes(0x6b),
  mul: bytes(0x6c),
  div: bytes(0x6e),
  rem: bytes(0x70),
  and: bytes(0x71),
  shr: bytes(0x76),
  equals: bytes(0x46),
  differs: bytes(0x47),
  below: bytes(0x49),
  hasAny: bytes(0x42, 0, 0x52),
  first: bytes(0x7a, 0xa7),
  zero: ZERO,
  splat: simd(0x11),
  'f32.eq': simd(0x41),
  'f32.ne': simd(0x42),
  'f32.gt': simd(0x44),
  'f32.floor': simd(0x68),
  'f32.sqrt': simd(0xe3),
  'f32.add': simd(0xe4),
  'f32.sub': simd(0xe5),
  'f32.mul': simd(0xe6),
  'f32.div': simd(0xe7),
  'f32.min': simd(0xea),
  'f32.max': simd(0xeb),
  'f32.fromInts': simd(0xfa),
  'i32.and': simd(0x4e),
  'i32.xor': simd(0x51),
  'i32.add': simd(0xae),
  'i32.mul': simd(0xb5),
} satisfies Partial<Record<Op, Code>>;

const [AND_NOT, BIT_SELECT, RELAXED_MADD] = [0x4f, 0x52, 0x105].map(simd);
const [LOAD_VECTOR, LOAD_SPLAT, LOAD_LANE] = [0x00, 0x09, 0x56].map(simd);
/** By the bytes in a cell. */
const INTEGER_EQUALS: Record<number, Code> = { 1: simd(0x23), 4: simd(0x37) };

/** `fma` says whether relaxed SIMD may be used. */
export function emitValue(value: Value, fma: boolean): Code {
  const { op, operands, immediates } = value;
  const { 0: first, 1: second } = immediates;
  if (op === 'local') return bytes(0x20) + unsigned(first);
  if (op === 'constant') return constant(first);
  const { 0: a = '', 1: b = '', 2: c = '' } = operands.map((operand) => emitValue(operand, fma));
  switch (op) {
    case 'min':
      return a + b + a + b + INSTRUCTIONS.below + bytes(0x1b);
    case 'withoutFirst':
      return a + a + ONE_64 + bytes(0x7d, 0x83);
    case 'lowest':
      return a + ONE_64 + b + bytes(0xad, 0x86) + ONE_64 + bytes(0x7d, 0x83);
    case 'f32.fma':
      return fma ? a + b + c + RELAXED_MADD : a + b + INSTRUCTIONS['f32.mul'] + c + INSTRUCTIONS['f32.add'];
    case 'i32.shl':
      return a + constant(first) + simd(0xab);
    case 'i32.shr':
      return a + constant(first) + simd(0xad);
    case 'select':
      if (a === ZERO) return b + c + AND_NOT;
      return b === ZERO ? a + c + INSTRUCTIONS['i32.and'] : a + b + c + BIT_SELECT;
    case 'swap':
      return a + a + shuffle((byte) => byte ^ (4 * first));
    case 'interleave':
      return (
        a +
        b +
        shuffle((byte) => 8 * second + (byte & first ? 16 : 0) + ((byte >> 1) & -first) + (byte % first))
      );
    case 'gather': {
      const address = (lane: number): Code => a + simd(0x1b) + bytes(lane);
      return [1, 2, 3].reduce(
        (vector, lane) => address(lane) + vector + access(LOAD_LANE, 0) + bytes(lane),
        address(0) + access(LOAD_SPLAT, 0),
      );
    }
    case 'load.int':
      return a + access(bytes(0x28), first);
    case 'load.bits':
      return a + access(bytes(0x29), first);
    case 'load.byte':
      return a + access(bytes(0x2d), first, 0);
    case 'load.vector':
    case 'load.parts':
      return a + access(LOAD_VECTOR, first);
    case 'load.splat':
      return a + access(LOAD_SPLAT, first);
    case 'load.bytes':
      return a + access(simd(0x02), first) + simd(0xa9);
    case 'load.nonZeros':
      return nonZeros(a, first, second, immediates[2] ? INSTRUCTIONS['f32.eq'] : INTEGER_EQUALS[second]);
    case 'atomic.load':
      return a + access(bytes(0xfe, 0x10), first);
    case 'atomic.compareExchange':
      return a + b + c + access(bytes(0xfe, 0x48), first);
    default:
      return a + b + INSTRUCTIONS[op];
  }
}

function constant(value: number): Code {
  return bytes(0x41) + signed(value);
}

/** `source` gives each byte's place among the 32 of two vectors. */
function shuffle(source: (byte: number) => number): Code {
  return simd(0x0d) + bytes(...Array.from({ length: 16 }, (_, at) => source(at)));
}

/** Narrows the comparisons of 16 cells to a byte each, whose signs one instruction then collects. */
function nonZeros(base: Code, offset: number, cellBytes: number, equals: Code): Code {
  const zeros = (from: number, vectors: number): Code =>
    vectors > 1
      ? zeros(from, vectors / 2) + zeros(from + 8 * vectors, vectors / 2) + simd(0x65)
      : base + access(LOAD_VECTOR, from) + ZERO + equals;
  const [low, high] = [0, CELLS_TESTED / 2].map(
    (cell) => zeros(offset + cell * cellBytes, cellBytes) + simd(0x64),
  );
  const [shiftLeft, or, xor] = [0x74, 0x72, 0x73].map((opcode) => bytes(opcode));
  return low + high + constant(CELLS_TESTED / 2) + shiftLeft + or + constant(-1) + xor;
}
