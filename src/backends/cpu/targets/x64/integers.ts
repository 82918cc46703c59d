import { CELLS_TESTED } from '../../ir/memory.js';
import { type IntComparison, int, type Value } from '../../ir/values.js';
import type { Mnemonic } from './instructions.js';
import { memory, type Operand, RAX, RDX, type Register, register } from './operands.js';
import type { Selector } from './selector.js';

const CONDITIONAL_MOVES = { equals: 'cmove', differs: 'cmovne', below: 'cmovb' } as const;
/** By the bytes in a cell: the comparison, and the instruction that collects its signs. */
const ZERO_TESTS: Record<number, [Mnemonic, Mnemonic]> = {
  1: ['vpcmpeqb', 'vpmovmskb'],
  4: ['vpcmpeqd', 'vmovmskps'],
  8: ['vpcmpeqq', 'vmovmskpd'],
};

/** Sets the flags, and says which comparison they now answer. */
export function compare(to: Selector, condition: Value): IntComparison {
  const { op, operands } = condition;
  if (op === 'equals' || op === 'differs' || op === 'below') {
    to.emit('cmp', 4, to.register(operands[0]), to.operand(operands[1]));
    return op;
  }
  const tested = to.register(op === 'hasAny' ? operands[0] : condition);
  to.emit('test', op === 'hasAny' ? 8 : 4, tested, tested);
  return 'differs';
}

/** An `Int` is only ever written by 32-bit instructions, which clear the rest of its register. */
export function selectInteger(to: Selector, result: Register, value: Value): void {
  const { op, operands, immediates } = value;
  const { 0: a, 1: b, 2: c } = operands;
  const shift = exponentOf(b);
  switch (op) {
    case 'constant':
      to.emit('mov', 4, result, immediates[0]);
      break;
    case 'add':
      selectSum(to, result, a, b);
      break;
    case 'sub':
    case 'and':
    case 'shr':
      to.update(op, 4, result, to.operand(a), to.operand(b));
      break;
    case 'mul':
      if (shift !== undefined) to.update('shl', 4, result, to.operand(a), shift);
      else if (b.op === 'constant') to.emit('imul', 4, result, to.register(a), b.immediates[0]);
      else to.update('imul', 4, result, to.operand(a), to.register(b));
      break;
    case 'div':
    case 'rem':
      if (shift === undefined) divide(to, result, to.operand(a), to.register(b), op === 'div' ? RAX : RDX);
      else if (op === 'div') to.update('shr', 4, result, to.operand(a), shift);
      else to.update('and', 4, result, to.operand(a), 2 ** shift - 1);
      break;
    case 'min': {
      const [first, second] = [to.register(a), to.register(b)];
      to.emit('cmp', 4, second, first);
      to.update('cmovb', 4, result, first, second);
      break;
    }
    case 'equals':
    case 'differs':
    case 'below':
    case 'hasAny':
      to.update(CONDITIONAL_MOVES[compare(to, value)], 4, result, 0, to.register(int(1)));
      break;
    case 'first':
      to.emit('tzcnt', 8, result, to.register(a));
      break;
    case 'withoutFirst':
      to.emit('blsr', 8, result, to.register(a));
      break;
    case 'lowest':
      to.emit('bzhi', 8, result, to.register(a), to.register(b));
      break;
    case 'load.int':
    case 'atomic.load':
    case 'load.bits':
      to.emit('mov', op === 'load.bits' ? 8 : 4, result, to.address(a, immediates[0]));
      break;
    case 'load.byte':
      to.emit('movzx', 4, result, to.address(a, immediates[0]));
      break;
    case 'load.nonZeros':
      to.update('not', 4, result, zeroBits(to, a, immediates[0], immediates[1], !!immediates[2]));
      break;
    case 'atomic.compareExchange': {
      const [word, expected, next] = [to.address(a, immediates[0]), to.register(b), to.register(c)];
      to.emit('mov', 4, RAX, expected);
      to.emit('lock cmpxchg', 4, word, next);
      to.emit('mov', 4, result, RAX);
      break;
    }
    default:
      throw new Error(`${op} gives no integer.`);
  }
}

/** The quotient lands in rax, and the remainder in rdx. */
function divide(
  to: Selector,
  result: Register,
  dividend: Operand,
  divisor: Register,
  wanted: Register,
): void {
  to.emit('mov', 4, RAX, dividend);
  to.emit('mov', 4, RDX, 0);
  to.emit('div', 4, divisor);
  to.emit('mov', 4, result, wanted);
}

/** The logarithm of a constant that is a power of two. */
function exponentOf(value: Value | undefined): number | undefined {
  if (value?.op !== 'constant') return undefined;
  const exponent = Math.log2(value.immediates[0]);
  return Number.isInteger(exponent) ? exponent : undefined;
}

function selectSum(to: Selector, result: Register, a: Value, b: Value): void {
  const exponent = a.op === 'mul' && b.op !== 'constant' ? exponentOf(a.operands[1]) : undefined;
  if (exponent !== undefined && exponent <= 3) {
    to.emit('lea', 4, result, memory(to.register(b), 0, to.register(a.operands[0]), 2 ** exponent));
    return;
  }
  const first = to.register(a);
  const second = to.operand(b);
  if (first === result) to.emit('add', 4, result, second);
  else if (typeof second === 'number') to.emit('lea', 4, result, memory(first, second | 0));
  else to.emit('lea', 4, result, memory(first, 0, second as Register));
}

/** A bit for each of `CELLS_TESTED` cells that is zero. */
function zeroBits(to: Selector, base: Value, offset: number, cellBytes: number, isFloat: boolean): Register {
  const { vectorBytes } = to;
  const all = register('general');
  const gather = (bits: Register, first: number): void => {
    if (first > 0) to.emit('shl', 4, bits, first);
    to.emit(first > 0 ? 'or' : 'mov', 4, all, bits);
  };
  if (cellBytes === 16) {
    // No instruction compares cells this wide, so their halves are compared.
    for (const first of [0, CELLS_TESTED / 2]) {
      const [halves, both] = [zeroBits(to, base, offset + first * cellBytes, 8, false), register('general')];
      to.update('shr', 4, both, halves, 1);
      to.emit('and', 4, both, halves);
      to.emit('pext', 4, both, both, to.register(int(0x55555555)));
      gather(both, first);
    }
    return all;
  }
  const [equals, collect] = ZERO_TESTS[cellBytes];
  const zero = register('vector');
  to.emit('vxorps', vectorBytes, zero, zero, zero);
  for (let first = 0; first < CELLS_TESTED; first += vectorBytes / cellBytes) {
    const [flags, bits, cells] = [
      register('vector'),
      register('general'),
      to.address(base, offset + first * cellBytes),
    ];
    if (isFloat) to.emit('vcmpps', vectorBytes, flags, zero, cells, 0);
    else to.emit(equals, vectorBytes, flags, zero, cells);
    to.emit(collect, vectorBytes, bits, flags);
    gather(bits, first);
  }
  return all;
}
