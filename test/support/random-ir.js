// Random IR programs whose results do not depend on the width of vectors: each function does the same to every
// column of rows of 64 bytes.

import { at, atomic, CELLS_TESTED, load, shifted } from '../../dist/backends/cpu/ir/memory.js';
import { IrModule } from '../../dist/backends/cpu/ir/module.js';
import { f32, i32, int, vec } from '../../dist/backends/cpu/ir/values.js';
import { Random } from '../../dist/core/random.js';

const ROW = 64;
/** Inputs come first, and are never written. Every store then has a row of its own. */
const [INPUT_BYTES, REGION_BYTES] = [4096, 2 ** 16];
const CONSTANTS = [
  0,
  1,
  2,
  3,
  7,
  8,
  64,
  127,
  128,
  255,
  1000,
  2 ** 31 - 1,
  2 ** 31,
  2 ** 32 - 128,
  2 ** 32 - 1,
];
/** Zeros, subnormals, the smallest and largest normals, infinities, quiet and signalling NaNs, and one. */
const ODD_FLOATS = [0, 1, 0x7fffff, 0x800000, 0x7f7fffff, 0x7f800000, 0x7fc00001, 0x7f800002, 0x3f800000];

/**
 * The words at `origin` in `memory` after `target` has run the program of `seed`. Unless it `isWild`, floats are
 * kept where WebAssembly and x64 must agree: no subnormals, no NaNs of their own, and exact products in an FMA.
 */
export function runRandomProgram(target, memory, { seed, live, origin = 0, isWild = false }) {
  const random = new Random(seed, 'program');
  const words = new Uint32Array(memory.buffer, origin, REGION_BYTES / 4).fill(0);
  const word = () => (random.below(2 ** 16) << 16) | random.below(2 ** 16);
  for (let cell = 0; cell < INPUT_BYTES / 4; cell++) {
    const odd = ODD_FLOATS[random.below(ODD_FLOATS.length)] | (word() << 31);
    const plain = (word() & 0x80ffffff) | 0x40000000;
    // The first half is floats. The second is any bits, with runs of zeros.
    if (cell < INPUT_BYTES / 8) words[cell] = isWild && random.below(3) === 0 ? odd : plain;
    else words[cell] = random.below(3) === 0 ? (word() & (word() << 8) & 0x7effffff) | 0x800000 : 0;
  }
  const module = new IrModule(target.lanes);
  const program = { random, origin, isWild, live, lanes: target.lanes, callees: [], end: INPUT_BYTES };
  for (const [index, maxLanes] of [8, 16, 16].entries()) {
    const define = (fn, column, a, b, c) => new Writer(program, fn, column, [a, b, c], maxLanes).write();
    const body = module.define(`column ${index}`, define, maxLanes);
    const everyColumn = (fn, a, b, c) =>
      fn.for(0, ROW, 4 * body.lanes, (column) => fn.call(body, column, a, b, c));
    program.callees.push(module.define(`row ${index}`, everyColumn));
  }
  module.export('main', (fn, a, b, c, d) => {
    for (const callee of program.callees) fn.call(callee, a.add(d), b, c);
  });
  target.compile(module, memory).exports.main(...[0, 1, 2, 3].map(() => word() >>> 0));
  return words.slice(0, program.end / 4);
}

/** `load.nonZeros` word by word, since WebAssembly's kernels have no use for cells this wide. */
function wideNonZeros(cells, cellBytes) {
  let bits = int(0);
  for (let cell = 0; cell < CELLS_TESTED; cell++) {
    let count = int(0);
    for (let byte = 0; byte < cellBytes; byte += 4)
      count = count.add(load.int(shifted(cells, cell * cellBytes + byte)).differs(0));
    bits = bits.add(count.differs(0).mul(2 ** cell));
  }
  return bits;
}

class Writer {
  constructor(program, fn, column, parameters, maxLanes) {
    Object.assign(this, { program, fn, column, isNarrow: maxLanes <= 8 });
    this.locals = { int: parameters, bits: [], floats: [], words: [] };
  }

  write() {
    for (const type of Object.keys(this.locals))
      for (let count = 1 + this.below(this.program.live); count > 0; count--)
        this.locals[type].push(this.fn.let(this.input(type)));
    this.block(3, 14);
  }

  below(limit) {
    return this.program.random.below(limit);
  }

  pick(list) {
    return list[this.below(list.length)];
  }

  /** The place `base + offset` in the region, with the origin in either part. */
  address(base, offset) {
    const { origin } = this.program;
    return this.below(2) ? at(base, origin + offset) : at(int(base).add(origin), offset);
  }

  newRow() {
    this.program.end += ROW;
    return this.program.end - ROW;
  }

  input(type, base = 0) {
    const offset = 4 * this.below(128) + (type === 'floats' ? 0 : INPUT_BYTES / 2);
    if (type === 'int' || type === 'bits')
      return load[type](this.address(base, offset - this.below(2) * 1024));
    return load.vector(this.address(this.column.add(base), offset));
  }

  masked(vector, kept, set) {
    if (this.program.isWild) return vector;
    return i32.xor(i32.and(vector, vec.splat(int(kept))), vec.splat(int(set)));
  }

  /** `favourite` is a local that it often reads, so that a result and its operands share a register. */
  value(type, depth, favourite) {
    if (depth === 0 || this.below(5) === 0) {
      if (this.below(5) === 0) return type === 'int' ? int(this.pick(CONSTANTS)) : this.input(type);
      return this.locals[type].includes(favourite) && this.below(2)
        ? favourite
        : this.pick(this.locals[type]);
    }
    const [n, b, f, w] = Object.keys(this.locals).map((each) => () => this.value(each, depth - 1, favourite));
    const near = () => n().and(252);
    const mask = () => this.pick([f32.eq, f32.ne, f32.gt])(f(), f());
    const orZero = (make) => (this.below(3) ? make() : vec.zero);
    const short = () => this.masked(f(), 0x80ff0000, 0x40000000);
    const narrow = (...makers) => (this.isNarrow ? makers : []);
    const { column, program } = this;
    const makers = {
      int: [
        ...['add', 'sub', 'mul', 'and', 'min', 'equals', 'differs', 'below'].map((op) => () => n()[op](n())),
        () =>
          n()
            .mul(2 ** this.below(5))
            .add(n()),
        () =>
          n()[this.pick(['div', 'rem'])](this.below(2) ? this.pick(CONSTANTS.slice(1)) : n().shr(9).add(1)),
        () => n().shr(this.below(32)),
        () => b()[this.pick(['hasAny', 'first'])],
        () => this.input('int', near()),
        () => load.byte(this.address(n().and(255), this.below(512))),
        ...narrow(() => {
          const cellBytes = this.pick([1, 4, 8, 16]);
          const cells = this.address(this.pick(this.locals.int).and(252), INPUT_BYTES / 2);
          if (cellBytes > 4 && program.lanes === 4) return wideNonZeros(cells, cellBytes);
          return load.nonZeros(cells, cellBytes, cellBytes === 4 && !this.below(2));
        }),
      ],
      bits: [() => b().withoutFirst, () => b().lowest(n().and(63)), () => this.input('bits', near())],
      floats: [
        ...['add', 'sub', 'mul', 'div', 'min', 'max'].map((op) => () => f32[op](f(), f())),
        () => this.pick([f32.sqrt, f32.floor])(f()),
        () => f32.fma(short(), short(), f()),
        () => f32.fromInts(i32.shr(w(), program.isWild ? 0 : 24)),
        () => vec.select(mask(), orZero(f), orZero(f)),
        () => vec.swap(f(), 1 + this.below(2)),
        () => load.splat(this.address(near(), 4 * this.below(256))),
        () => load.gather(i32.add(i32.and(w(), vec.splat(int(2044))), vec.splat(int(program.origin)))),
        () => this.input('floats', near()),
        ...narrow(() => load.parts(this.address(column.mul(5), 4 * this.below(64)), 80)),
      ],
      words: [
        ...['add', 'mul', 'and', 'xor'].map((op) => () => i32[op](w(), w())),
        () => this.pick([i32.shl, i32.shr])(w(), this.below(32)),
        () => vec.splat(n()),
        () => vec.select(mask(), orZero(w), orZero(w)),
        () => load.bytes(this.address(column.shr(2), this.below(1024))),
        () => this.pick(this.locals.floats),
        ...narrow(() => vec.interleave(w(), w(), this.pick([1, 4, 8]), this.below(2))),
      ],
    };
    return this.pick(makers[type])();
  }

  store(type, value) {
    this.fn.store(this.address(type === 'int' || type === 'bits' ? 0 : this.column, this.newRow()), value);
  }

  /** Its locals end with it, so some are stored first: all, in a function's own block. */
  block(depth, length = 1 + this.below(4)) {
    const outer = this.locals;
    this.locals = Object.fromEntries(Object.entries(outer).map(([type, list]) => [type, [...list]]));
    for (let count = 0; count < length; count++) this.statement(depth);
    for (const [type, list] of Object.entries(this.locals))
      for (const local of list.slice(depth === 3 ? this.below(3) : outer[type].length))
        this.store(type, local);
    this.locals = outer;
  }

  statement(depth) {
    const { fn, program, column } = this;
    const type = this.pick(['int', 'int', 'bits', 'floats', 'floats', 'words']);
    const n = () => this.value('int', 2);
    const tame = (local) => type === 'floats' && local.set(this.masked(local, 0x80ffffff, 0x40000000));
    const assign = () => {
      const local = this.pick(this.locals[type]);
      local.set(this.value(type, 1 + this.below(2), local));
      this.store(type, local);
      tame(local);
    };
    const inner = (counter) => {
      if (counter) this.pick(this.locals.int).set(counter.add(n()));
      this.block(depth - 1);
    };
    const simple = [
      ...Array(5).fill(assign),
      () => this.store(type, this.value(type, 2)),
      () => {
        this.locals[type].push(fn.let(this.value(type, 2)));
        tame(this.locals[type].at(-1));
      },
      () => {
        const [place, old] = [this.address(0, this.newRow()), fn.let(n().and(1))];
        fn.store(place, old, 'atomic');
        this.pick(this.locals.int).set(atomic.compareExchange(place, n().and(1), n()));
        this.store('int', atomic.load(place));
      },
      () => {
        const how = this.pick(['firstLane', 'lowHalf', 'highHalf']);
        fn.if(column.equals(0), () => fn.store(this.address(0, this.newRow()), this.value('words', 1), how));
      },
    ];
    const nested = [
      () => fn.if(n(), inner, this.below(2) ? inner : undefined),
      () => fn.for(0, n().and(3), 1, inner),
      () => fn.for(0, 2, 1, inner),
      () => fn.forBits(this.value('bits', 1).lowest(int(3)), inner),
      () => fn.if(n().and(63).equals(5), () => fn.return()),
      // Only outside of loops within loops, or the calls would multiply.
      () => depth > 1 && program.callees.length > 0 && fn.call(this.pick(program.callees), n(), n(), n()),
    ];
    this.pick(depth > 0 ? [...simple, ...nested] : simple)();
  }
}
