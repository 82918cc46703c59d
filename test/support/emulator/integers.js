// General instructions, after volume 2 of Intel's manual. Each takes the machine and its operands, and gives a step.

const bitsOf = ({ bytes }) => 8 * bytes;
const cut = (operand, value) => BigInt.asUintN(bitsOf(operand), value);
const shiftOf = (operand, count) => count & BigInt(bitsOf(operand) - 1);
const nothing = () => () => {};

function setFlags({ flags }, zero, carry) {
  flags.zero = zero;
  flags.carry = carry;
}

/** `compute` is given the destination, and the values of all operands. The flags that it leaves are not modelled. */
const computes =
  (compute) =>
  (machine, to, a = to, b = a) =>
  () => {
    to.set(compute(to, to.get(), a.get(), b.get()));
    setFlags(machine);
  };

/** With two operands the destination is the first factor. The low half of a product does not depend on signs. */
const imul = (machine, to, a, b) => computes((_, __, x, y) => x * y)(machine, to, a, b ?? to);

const CONDITIONS = {
  e: (machine) => machine.flag('zero'),
  ne: (machine) => !machine.flag('zero'),
  b: (machine) => machine.flag('carry'),
  ae: (machine) => !machine.flag('carry'),
};

const conditionals = Object.entries(CONDITIONS).flatMap(([suffix, holds]) => [
  [`j${suffix}`, (machine, to) => () => holds(machine) && machine.jump(to.number)],
  // The source is read, and the high half is cleared, whether or not the condition holds.
  [`cmov${suffix}`, (machine, to, from) => () => to.set([to.get(), from.get()][Number(holds(machine))])],
]);

const move = (_, to, from) => () => to.set(from.get());

function setDwords({ general }, values) {
  for (const [register, value] of values) general[register] = BigInt.asUintN(32, BigInt(value));
}

export const INTEGER_INSTRUCTIONS = {
  ...Object.fromEntries(conditionals),
  add: computes((_, a, b) => a + b),
  sub: computes((_, a, b) => a - b),
  and: computes((_, a, b) => a & b),
  or: computes((_, a, b) => a | b),
  not: computes((_, a) => ~a),
  shl: computes((to, a, count) => a << shiftOf(to, count)),
  shr: computes((to, a, count) => a >> shiftOf(to, count)),
  imul,
  tzcnt: computes((to, _, a) => BigInt(a === 0n ? bitsOf(to) : (a & -a).toString(2).length - 1)),
  blsr: computes((_, __, a) => a & (a - 1n)),
  bzhi: computes((_, __, a, index) => BigInt.asUintN(Number(index & 255n), a)),
  pext: computes((_, __, a, mask) => {
    let result = 0n;
    for (let bit = 63n; bit >= 0n; bit--) if ((mask >> bit) & 1n) result = (result << 1n) | ((a >> bit) & 1n);
    return result;
  }),
  cmp: (machine, a, b) => () => {
    const difference = a.get() - cut(a, b.get());
    setFlags(machine, difference === 0n, difference < 0n);
  },
  test: (machine, a, b) => () => setFlags(machine, (a.get() & b.get()) === 0n, false),
  div: (machine, divisor) => () => {
    const { general } = machine;
    const dividend = (cut(divisor, general[2]) << BigInt(bitsOf(divisor))) | cut(divisor, general[0]);
    const by = divisor.get();
    if (by === 0n || cut(divisor, dividend / by) !== dividend / by) throw new Error('Divide error.');
    [general[0], general[2]] = [dividend / by, dividend % by];
    setFlags(machine);
  },
  mov: move,
  movabs: move,
  movzx: move,
  lea: (_, to, from) => () => to.set(from.exactAddress()),
  // `xchg ax,ax` is the no-op of two bytes.
  xchg: (_, a, b) => () => {
    if (!a.bytes) return;
    const [first, second] = [a.get(), b.get()];
    a.set(second);
    b.set(first);
  },
  cmpxchg: (machine, to, from) => () => {
    const [expected, found] = [cut(to, machine.general[0]), to.get()];
    if (found === expected) to.set(from.get());
    else machine.general[0] = found;
    setFlags(machine, found === expected, expected < found);
  },
  push: (machine, from) => () => machine.push(from.get()),
  pop: (machine, to) => () => to.set(machine.pop()),
  jmp: (machine, to) => () => machine.jump(to.number),
  call: (machine, to) => () => {
    machine.push(BigInt(machine.nextOffset));
    machine.jump(to.number);
  },
  ret: (machine) => () => machine.jump(Number(machine.pop())),
  nop: nothing,
  pause: nothing,
  prefetcht0: nothing,
  cpuid: (machine) => () => {
    const [eax, ebx, ecx, edx] = machine.processor.cpuid(machine.halves[0], machine.halves[2]);
    setDwords(machine, [eax, ecx, edx, ebx].entries());
  },
  xgetbv: (machine) => () =>
    setDwords(machine, Object.entries({ 0: machine.processor.xgetbv(machine.halves[2]), 2: 0 })),
};
