import { int, type MaskOp, type Op, type Value, vec } from '../../ir/values.js';
import { instruction, type Mnemonic } from './instructions.js';
import { ARENA, K1, memory, type Operand, type Register, register } from './operands.js';
import type { Selector } from './selector.js';

const BINARY: Partial<Record<Op, Mnemonic>> = {
  'f32.add': 'vaddps',
  'f32.sub': 'vsubps',
  'f32.mul': 'vmulps',
  'f32.div': 'vdivps',
  'i32.add': 'vpaddd',
  'i32.mul': 'vpmulld',
  'i32.and': 'vandps',
  'i32.xor': 'vxorps',
};
const LOADS = { 'load.vector': 'vmovups', 'load.splat': 'vbroadcastss', 'load.bytes': 'vpmovzxbd' } as const;
/** By the bytes in a cell, for the low and the high halves. */
const INTERLEAVES: Record<number, Mnemonic[]> = {
  1: ['vpunpcklbw', 'vpunpckhbw'],
  4: ['vpunpckldq', 'vpunpckhdq'],
  8: ['vpunpcklqdq', 'vpunpckhqdq'],
};
/** Of these, only "not equal" holds for a NaN. */
const PREDICATES: Record<MaskOp, number> = { 'f32.eq': 0, 'f32.ne': 4, 'f32.gt': 0x1e };
const NEGATED = 4;
/** Down, with no exception for an inexact result. */
const ROUND_DOWN = 9;
/** Shuffles of four things, as the orders 1 0 3 2 and 2 3 0 1. */
const [SWAP_NEIGHBOURS, SWAP_HALVES] = [0xb1, 0x4e];
const AVX512_BYTES = 64;

export function selectVector(to: Selector, result: Register, value: Value): void {
  const { op, operands, immediates } = value;
  const { 0: a, 1: b, 2: c } = operands;
  const bytes = to.vectorBytes;
  switch (op) {
    case 'zero':
      to.emit('vxorps', bytes, result, result, result);
      break;
    case 'load.vector':
    case 'load.splat':
    case 'load.bytes':
      to.emit(LOADS[op], bytes, result, to.address(a, immediates[0]));
      break;
    case 'load.parts':
      to.emit('vmovups', 16, result, to.address(a, immediates[0]));
      if (bytes > 16)
        to.emit('vinsertf128', 32, result, result, to.address(a, immediates[0] + immediates[1]), 1);
      break;
    case 'splat':
      to.emit('vmovd', 16, result, to.register(a));
      to.emit('vbroadcastss', bytes, result, result);
      break;
    case 'f32.fma':
      to.update('vfmadd231ps', bytes, result, to.operand(c), to.register(a), to.operand(b));
      break;
    // The processor gives its second operand if either is NaN.
    case 'f32.min':
    case 'f32.max':
      to.emit(op === 'f32.min' ? 'vminps' : 'vmaxps', bytes, result, to.register(b), to.operand(a));
      break;
    case 'f32.sqrt':
    case 'f32.fromInts':
      to.emit(op === 'f32.sqrt' ? 'vsqrtps' : 'vcvtdq2ps', bytes, result, to.operand(a));
      break;
    case 'f32.floor':
      to.emit('vroundps', bytes, result, to.operand(a), ROUND_DOWN);
      break;
    case 'i32.shl':
    case 'i32.shr':
      to.emit(op === 'i32.shl' ? 'vpslld' : 'vpsrld', bytes, result, to.register(a), immediates[0]);
      break;
    case 'interleave':
      to.emit(INTERLEAVES[immediates[0]][immediates[1]], bytes, result, to.register(a), to.operand(b));
      break;
    case 'select':
      selectLanes(to, result, c, a, b);
      break;
    case 'swap':
      swap(to, result, to.register(a), immediates[0]);
      break;
    case 'gather':
      gather(to, result, to.register(a));
      break;
    default:
      to.emit(BINARY[op] as Mnemonic, bytes, result, to.register(a), to.operand(b));
  }
}

function selectLanes(to: Selector, result: Register, condition: Value, then: Value, otherwise: Value): void {
  const bytes = to.vectorBytes;
  const isNegated = then.op === 'zero';
  const [kept, dropped] = isNegated ? [otherwise, then] : [then, otherwise];
  const rest: Operand[] = dropped.op === 'zero' ? [] : [to.register(dropped)];
  const source = to.operand(kept);
  const [a, b] = condition.operands;
  const mask = bytes === AVX512_BYTES ? K1 : register('vector');
  const predicate = PREDICATES[condition.op as MaskOp] ^ (isNegated ? NEGATED : 0);
  to.emit('vcmpps', bytes, mask, to.register(a), to.operand(b), predicate);
  if (mask === K1) {
    const blend = instruction(rest.length > 0 ? 'vblendmps' : 'vmovups', bytes, result, ...rest, source);
    to.code.push({ ...blend, masking: rest.length > 0 ? 'merge' : 'zero' });
  } else if (rest.length > 0) to.emit('vblendvps', bytes, result, rest[0], source, mask);
  else to.emit('vandps', bytes, result, mask, source);
}

function swap(to: Selector, result: Register, source: Register, distance: number): void {
  const bytes = to.vectorBytes;
  const order = distance === 1 || distance === 4 ? SWAP_NEIGHBOURS : SWAP_HALVES;
  if (distance < 4) to.emit('vpermilps', bytes, result, source, order);
  else if (bytes === AVX512_BYTES) to.emit('vshuff32x4', bytes, result, source, source, order);
  else to.emit('vperm2f128', bytes, result, source, source, 1);
}

/** A gather's offsets are signed, so they are taken from the middle of the 4 GiB that an address can name. */
function gather(to: Selector, result: Register, addresses: Register): void {
  const bytes = to.vectorBytes;
  const signs = to.register(vec.splat(int(2 ** 31)));
  const [offsets, middle, found] = [register('vector'), register('general'), to.register(vec.zero)];
  to.emit('vxorps', bytes, offsets, addresses, signs);
  to.emit('lea', 8, middle, memory(ARENA, 2 ** 31 - 1));
  const cells = memory(middle, 1, offsets);
  if (bytes === AVX512_BYTES) {
    to.emit('kxnorw', 32, K1, K1, K1);
    to.code.push({ ...instruction('vgatherdps', bytes, found, cells), masking: 'merge' });
  } else to.emit('vgatherdps', bytes, found, cells, signs);
  to.emit('vmovups', bytes, result, found);
}
