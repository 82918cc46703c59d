export type RegisterKind = 'general' | 'vector' | 'mask';

/** The instruction says how much of a register it uses. A virtual register has no number until it is allocated. */
export interface Register {
  readonly kind: RegisterKind;
  number?: number;
  /** Of a virtual register, once it is used. */
  interval?: Interval;
}

/** A virtual register's life, by positions in the code. */
export interface Interval {
  readonly register: Register;
  readonly start: number;
  end: number;
  /** What it would cost on the stack, by a guess at how often loops run. */
  weight: number;
  /** What it is first copied from. Sharing that one's register saves the move. */
  readonly source?: Interval;
  /** Where it lives if it gets no register. */
  slot?: Memory;
}

/** base + index · scale + offset. In a gather, the index is a vector. */
export interface Memory {
  readonly kind: 'memory';
  readonly base: Register;
  readonly index?: Register;
  readonly scale?: number;
  readonly offset: number;
}

/** A place in the code. */
export interface Label {
  readonly kind: 'label';
  /** The boundary in bytes that it should start on. */
  readonly alignment?: number;
}

export type Operand = Register | Memory | Label | number;

export function register(kind: RegisterKind, number?: number): Register {
  return { kind, number, interval: undefined };
}

export function memory(base: Register, offset: number, index?: Register, scale = 1): Memory {
  return { kind: 'memory', base, index, scale, offset };
}

export function label(alignment?: number): Label {
  return { kind: 'label', alignment };
}

export const GENERAL = Array.from({ length: 16 }, (_, number) => register('general', number));
export const VECTORS = Array.from({ length: 32 }, (_, number) => register('vector', number));
export const [RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9] = GENERAL;
/** Holds the arena's address for as long as a kernel runs. */
export const ARENA = GENERAL[15];
/** The one mask register in use, since a mask lasts only from a comparison to its selection. */
export const K1 = register('mask', 1);
