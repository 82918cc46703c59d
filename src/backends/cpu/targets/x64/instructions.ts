import type { Label, Operand } from './operands.js';

/**
 * Each mnemonic's encodings, much as Intel's manual lists them: VEX, any prefix, the opcode map, the opcode with
 * any extension, and where each operand goes. The first that suits the operands is used.
 *
 * R: ModRM.reg. M: ModRM.rm. m: the same, but never memory. V: VEX.vvvv. O: the opcode's low bits. r: the immediate's
 * high bits. b, i, q: an immediate of 1, 4 or 8 bytes. L: the distance to a label.
 *
 * A VEX form becomes EVEX where it has 64 bytes or a register beyond the 16th. There, `:n` is the size of a memory
 * operand that is not a whole vector, by which short offsets are scaled.
 */
export const ENCODINGS = {
  add: ['83/0 Mb', '81/0 Mi', '03 RM'],
  sub: ['83/5 Mb', '81/5 Mi', '2B RM'],
  and: ['83/4 Mb', '81/4 Mi', '23 RM'],
  or: ['0B RM'],
  not: ['F7/2 M'],
  cmp: ['83/7 Mb', '81/7 Mi', '3B RM'],
  test: ['85 MR'],
  imul: ['69 RMi', '0F AF RM'],
  div: ['F7/6 M'],
  shl: ['C1/4 Mb'],
  shr: ['C1/5 Mb'],
  lea: ['8D RM'],
  mov: ['C7/0 Mi', '8B RM', '89 MR'],
  movabs: ['B8 Oq'],
  movzx: ['0F B6 RM'],
  cmove: ['0F 44 RM'],
  cmovne: ['0F 45 RM'],
  cmovb: ['0F 42 RM'],
  xchg: ['87 MR'],
  'lock cmpxchg': ['F0 0F B1 MR'],
  tzcnt: ['F3 0F BC RM'],
  blsr: ['VEX 0F38 F3/1 VM'],
  bzhi: ['VEX 0F38 F5 RMV'],
  pext: ['VEX F3 0F38 F5 RVM'],
  push: ['50 O'],
  pop: ['58 O'],
  call: ['E8 L'],
  jmp: ['E9 L'],
  je: ['0F 84 L'],
  jne: ['0F 85 L'],
  jb: ['0F 82 L'],
  jae: ['0F 83 L'],
  ret: ['C3'],
  pause: ['F3 90'],
  prefetcht0: ['0F 18/1 M'],
  cpuid: ['0F A2'],
  xgetbv: ['0F 01/2'],
  vldmxcsr: ['VEX 0F AE/2 M'],
  vstmxcsr: ['VEX 0F AE/3 M'],
  vzeroupper: ['VEX 0F 77'],

  vmovups: ['VEX 0F 10 RM', 'VEX 0F 11 MR'],
  vmovss: ['VEX F3 0F 11 MR :4'],
  vmovlps: ['VEX 0F 13 MR :8'],
  vmovhps: ['VEX 0F 17 MR :8'],
  vmovd: ['VEX 66 0F 6E RM :4'],
  vbroadcastss: ['VEX 66 0F38 18 RM :4'],
  vpmovzxbd: ['VEX 66 0F38 31 RM :16'],
  vinsertf128: ['VEX 66 0F3A 18 RVMb'],
  vgatherdps: ['VEX 66 0F38 92 RMV', 'VEX 66 0F38 92 RM :4'],
  vaddps: ['VEX 0F 58 RVM'],
  vsubps: ['VEX 0F 5C RVM'],
  vmulps: ['VEX 0F 59 RVM'],
  vdivps: ['VEX 0F 5E RVM'],
  vminps: ['VEX 0F 5D RVM'],
  vmaxps: ['VEX 0F 5F RVM'],
  vsqrtps: ['VEX 0F 51 RM'],
  // As EVEX, it is called vrndscaleps.
  vroundps: ['VEX 66 0F3A 08 RMb'],
  vcvtdq2ps: ['VEX 0F 5B RM'],
  vfmadd231ps: ['VEX 66 0F38 B8 RVM'],
  vandps: ['VEX 0F 54 RVM'],
  vxorps: ['VEX 0F 57 RVM'],
  vpaddd: ['VEX 66 0F FE RVM'],
  vpmulld: ['VEX 66 0F38 40 RVM'],
  vpslld: ['VEX 66 0F 72/6 Vmb'],
  vpsrld: ['VEX 66 0F 72/2 Vmb'],
  vcmpps: ['VEX 0F C2 RVMb'],
  vpermilps: ['VEX 66 0F3A 04 RMb'],

  // Only as VEX, so only for functions of at most 8 lanes.
  vblendvps: ['VEX 66 0F3A 4A RVMr'],
  vperm2f128: ['VEX 66 0F3A 06 RVMb'],
  vpcmpeqb: ['VEX 66 0F 74 RVM'],
  vpcmpeqd: ['VEX 66 0F 76 RVM'],
  vpcmpeqq: ['VEX 66 0F38 29 RVM'],
  vpmovmskb: ['VEX 66 0F D7 Rm'],
  vmovmskps: ['VEX 0F 50 Rm'],
  vmovmskpd: ['VEX 66 0F 50 Rm'],
  vpunpcklbw: ['VEX 66 0F 60 RVM'],
  vpunpckhbw: ['VEX 66 0F 68 RVM'],
  vpunpckldq: ['VEX 66 0F 62 RVM'],
  vpunpckhdq: ['VEX 66 0F 6A RVM'],
  vpunpcklqdq: ['VEX 66 0F 6C RVM'],
  vpunpckhqdq: ['VEX 66 0F 6D RVM'],

  // Only with AVX-512.
  vblendmps: ['VEX 66 0F38 65 RVM'],
  vshuff32x4: ['VEX 66 0F3A 23 RVMb'],
  kxnorw: ['VEX 0F 46 RVm'],
} satisfies Record<string, string[]>;

export type Mnemonic = keyof typeof ENCODINGS;

export interface Instruction {
  readonly kind: 'instruction';
  readonly name: Mnemonic;
  /** The size of its operands: 4 or 8 for integers, and 16, 32 or 64 for vectors. */
  readonly bytes: number;
  /** The destination comes first. */
  readonly operands: readonly Operand[];
  /** What becomes of the lanes that `K1` leaves out, if it applies. */
  readonly masking?: 'merge' | 'zero';
}

export type Code = (Instruction | Label)[];

export function instruction(name: Mnemonic, bytes: number, ...operands: Operand[]): Instruction {
  return { kind: 'instruction', name, bytes, operands, masking: undefined };
}

const ONLY_READ = new Set<Mnemonic>(['cmp', 'test', 'div']);
const UPDATED = new Set<Mnemonic>([
  ...(['add', 'sub', 'and', 'or', 'not', 'imul', 'shl', 'shr', 'cmove', 'cmovne', 'cmovb'] as const),
  ...(['vfmadd231ps', 'vgatherdps'] as const),
]);

/** Whether an instruction reads a register that is its first operand. It reads all of the others. */
export function readsFirst(name: Mnemonic): boolean {
  return UPDATED.has(name) || ONLY_READ.has(name);
}

export function writesFirst(name: Mnemonic): boolean {
  return !ONLY_READ.has(name);
}

export interface Encoding {
  readonly isVex: boolean;
  readonly prefix?: number;
  /** 0 for none, and 1, 2 and 3 for 0F, 0F38 and 0F3A. */
  readonly map: number;
  readonly opcode: number;
  readonly extension?: number;
  /** A letter for each operand. */
  readonly places: string;
  readonly memoryBytes?: number;
}

const PATTERN =
  /^(VEX )?(?:(66|F0|F3) (?=\w\w(?:38|3A)?(?: |$)))?(?:0F(38|3A)?( ))?(\w\w)(?:\/(\d))?(?: (\w+))?(?: :(\d+))?$/;
const parsed = new Map<Mnemonic, Encoding[]>();

function parse(text: string): Encoding {
  const [, vex, prefix, map, hasMap, opcode, extension, places = '', size] = PATTERN.exec(text) as string[];
  return {
    isVex: !!vex,
    prefix: prefix ? Number.parseInt(prefix, 16) : undefined,
    map: map === '3A' ? 3 : map === '38' ? 2 : hasMap ? 1 : 0,
    opcode: Number.parseInt(opcode, 16),
    extension: extension ? Number(extension) : undefined,
    places,
    memoryBytes: size ? Number(size) : undefined,
  };
}

function suits(place: string, operand: Operand, isLegacy: boolean): boolean {
  if (typeof operand === 'number')
    return (
      place === 'i' ||
      place === 'q' ||
      (place === 'b' && (!isLegacy || (operand << 24) >> 24 === (operand | 0)))
    );
  if (operand.kind === 'label') return place === 'L';
  return operand.kind === 'memory'
    ? place === 'M'
    : place !== 'b' && place !== 'i' && place !== 'q' && place !== 'L';
}

export function encodingOf({ name, operands }: Instruction): Encoding {
  let encodings = parsed.get(name);
  if (!encodings) {
    encodings = ENCODINGS[name].map(parse);
    parsed.set(name, encodings);
  }
  for (let form = 0; form < encodings.length; form++) {
    const { places, isVex } = encodings[form];
    let matches = places.length === operands.length;
    for (let at = 0; matches && at < places.length; at++) matches = suits(places[at], operands[at], !isVex);
    if (matches) return encodings[form];
  }
  throw new Error(`${name} has no encoding for these operands.`);
}
