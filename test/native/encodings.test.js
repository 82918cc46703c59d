// Each instruction is encoded by us and by the GNU assembler, and objdump must read the two alike.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { generate } from '../../dist/backends/cpu/generate.js';
import { Encoder } from '../../dist/backends/cpu/targets/x64/encoder.js';
import { INSTRUCTION_SETS } from '../../dist/backends/cpu/targets/x64/instruction-sets.js';
import { ENCODINGS, instruction } from '../../dist/backends/cpu/targets/x64/instructions.js';
import { emitModule } from '../../dist/backends/cpu/targets/x64/module.js';
import {
  GENERAL,
  K1,
  label,
  memory,
  register,
  VECTORS,
} from '../../dist/backends/cpu/targets/x64/operands.js';
import { TRAINING_VARIANTS } from '../../dist/backends/cpu/training-variants.js';
import { extensionsOf } from '../support/cpuid.js';
import { DWORD_NAMES, REGISTER_NAMES } from '../support/emulator/operands.js';
import { assertWithin } from '../support/emulator/target.js';
import { mnistPlan } from '../support/plans.js';
import { assemble, disassemble, needsBinutils } from '../support/toolchain.js';

const [VEX, EVEX] = [{ sizes: [16, 32], isVexOnly: true }, { sizes: [64] }];
const ONLY_AS_VEX = /^(vblendvps|vpcmpeq|vpmovmsk|vmovmsk|vpunpck)/;

/**
 * The instructions that differ from the rule: integers of 4 or 8 bytes or, after a `v`, whole vectors of any size.
 * `kinds` has a letter for each operand. g: a general register. d, q: one of 4 or 8 bytes. v: a vector. x: one of 16
 * bytes. k: a mask. m: only memory. i: memory with a vector of indices. A list has a rule for each of several uses.
 */
const RULES = {
  lea: { kinds: 'gm', pointer: '' },
  movabs: { sizes: [8] },
  movzx: { kinds: 'gm', pointer: 'BYTE PTR ' },
  xchg: { kinds: 'mg' },
  'lock cmpxchg': { kinds: 'mg' },
  push: { sizes: [4], kinds: 'q' },
  pop: { sizes: [4], kinds: 'q' },
  prefetcht0: { sizes: [4], kinds: 'm', pointer: '' },
  vldmxcsr: { sizes: [4], kinds: 'm' },
  vstmxcsr: { sizes: [4], kinds: 'm' },
  vmovss: { sizes: [16], kinds: 'mv' },
  vmovlps: { sizes: [16], kinds: 'mv' },
  vmovhps: { sizes: [16], kinds: 'mv' },
  vmovd: { sizes: [16], kinds: 'vd' },
  vbroadcastss: { kinds: 'vx' },
  // Its short offsets are scaled for 64 bytes alone, so narrower ones must stay VEX.
  vpmovzxbd: [VEX, EVEX].map((rule) => ({ ...rule, kinds: 'vx' })),
  vinsertf128: { ...VEX, sizes: [32], kinds: 'vvx' },
  vperm2f128: { ...VEX, sizes: [32] },
  vgatherdps: [
    { ...VEX, kinds: 'viv', places: 'RMV' },
    { ...EVEX, kinds: 'vi', places: 'RM', maskings: ['merge'] },
  ],
  vroundps: [VEX, { ...EVEX, spelling: 'vrndscaleps' }],
  vcmpps: [VEX, { ...EVEX, kinds: 'kvv', maskings: [undefined] }],
  vpmovmskb: { kinds: 'dv' },
  vmovmskps: { kinds: 'dv' },
  vmovmskpd: { kinds: 'dv' },
  vblendmps: EVEX,
  vshuff32x4: EVEX,
  kxnorw: { sizes: [32], kinds: 'kkk' },
};

/** On both sides of the limits of one byte, as it is and times each size of operand. */
const OFFSETS = [
  ...[0, 1, -1, 2 ** 31 - 1, -(2 ** 31)],
  ...[1, 4, 8, 16, 32, 64].flatMap((unit) => [unit, 127 * unit, 128 * unit, -128 * unit, -129 * unit]),
];
const IMMEDIATES = {
  b: [0, 2, 31, 127],
  i: [0, -1, 127, 128, -128, -129, 2 ** 31 - 1],
  q: [0, 2 ** 31, 0x7fed_cba9_8765],
};

function addresses(indices) {
  const plain = GENERAL.flatMap((base) => [0, 64, 2 ** 20].map((offset) => memory(base, offset)));
  const awkward = [4, 5, 12, 13, 15].map((number) => GENERAL[number]);
  const indexed = indices.flatMap((index, at) =>
    awkward.map((base, turn) => memory(base, (at & 1) * 64, index, 2 ** ((at + turn) % 4))),
  );
  const distant = OFFSETS.map((offset, at) => memory(awkward[at % 5], offset, indices[at % indices.length]));
  return [...(indices[0].kind === 'general' ? plain : []), ...indexed, ...distant];
}

function candidates(name, place, kind, bytes, isVexOnly) {
  if (place === 'b' && name[0] === 'v') return [...IMMEDIATES.b, 0xb1];
  // The IR's constants are unsigned.
  if (place === 'i' && bytes === 4) return [...IMMEDIATES.i, 2 ** 31, 2 ** 32 - 1, 2 ** 32 - 129];
  if (IMMEDIATES[place]) return IMMEDIATES[place];
  const vectors = VECTORS.slice(0, isVexOnly ? 16 : 32);
  if (kind === 'i') return addresses(vectors);
  const masks = Array.from({ length: 8 }, (_, number) => register('mask', number));
  const registers = { v: vectors, x: vectors, k: masks, m: [] }[kind] ?? GENERAL;
  return place === 'M'
    ? [...registers, ...addresses(GENERAL.filter(({ number }) => number !== 4))]
    : registers;
}

function spell(operand, kind, bytes, pointer) {
  if (typeof operand === 'number') return `${operand}`;
  const { number, base, index, scale, offset } = operand;
  if (operand.kind === 'mask') return `k${number}`;
  if (operand.kind === 'vector') return `${kind === 'x' ? 'x' : 'xy_z'[bytes / 16 - 1]}mm${number}`;
  if (operand.kind === 'general') return (kind === 'q' || bytes === 8 ? REGISTER_NAMES : DWORD_NAMES)[number];
  const scaled = index ? `+${spell(index, 'q', bytes)}*${scale}` : '';
  return `${pointer}[${REGISTER_NAMES[base.number]}${scaled}+${offset}]`;
}

/** Every candidate in every place, beside others that change by turns and beside the lowest. */
function* combinations(lists) {
  if (lists.length === 0) yield [];
  for (const [varied, list] of lists.entries())
    for (const turn of list.keys())
      for (const stride of [0, 7])
        yield lists.map(
          (each, at) => each[at === varied ? turn : (stride * (turn + 1) * (at + 1) + at) % each.length],
        );
}

function* casesOf(name, places, rule) {
  const isVector = name[0] === 'v';
  const { sizes = !places ? [4] : isVector ? [16, 32, 64] : [4, 8], spelling = name } = rule;
  const kinds = (rule.kinds ?? '').padEnd(places.length, isVector ? 'v' : 'g');
  const isVexOnly = rule.isVexOnly ?? ONLY_AS_VEX.test(name);
  for (const bytes of sizes.filter((size) => size < 64 || !isVexOnly)) {
    const pointer = rule.pointer ?? (isVector ? '' : bytes === 8 ? 'QWORD PTR ' : 'DWORD PTR ');
    const lists = [...places].map((place, at) => candidates(name, place, kinds[at], bytes, isVexOnly));
    for (const operands of combinations(lists)) {
      // A gather faults if two of its vectors are one register.
      if (kinds.includes('i') && new Set(operands.map((each) => each.index ?? each)).size < places.length)
        continue;
      const maskings =
        bytes === 64 ? [undefined, 'merge', ...(operands[0].base ? [] : ['zero'])] : [undefined];
      for (const masking of rule.maskings ?? maskings) {
        const texts = operands.map((operand, at) => spell(operand, kinds[at], bytes, pointer));
        if (masking) texts[0] += `{k${K1.number}}${masking === 'zero' ? '{z}' : ''}`;
        yield { line: { ...instruction(name, bytes, ...operands), masking }, text: `${spelling} ${texts}` };
      }
    }
  }
}

function encode(code) {
  const encoder = new Encoder();
  encoder.append(code);
  return disassemble(encoder.finish());
}

function assertJumps(name) {
  const [back, ahead] = [label(), label(32)];
  const listing = encode([
    back,
    ...[ahead, back].map((to) => instruction(name, 4, to)),
    ahead,
    instruction('ret', 4),
  ]);
  assert.deepEqual([listing[0].text, listing[1].text], [`${name} 0x20`, `${name} 0x0`]);
  assert.deepEqual(listing.at(-1), { offset: 32, text: 'ret' });
}

for (const [name, forms] of Object.entries(ENCODINGS)) {
  test(`${name} is encoded as binutils encodes it`, needsBinutils, () => {
    for (const form of forms) {
      const places = / ([RMmVOrbiqL]+)(?: :\d+)?$/.exec(form)?.[1] ?? '';
      if (places === 'L') return assertJumps(name);
      const rules = [RULES[name] ?? {}].flat().filter((rule) => (rule.places ?? places) === places);
      const cases = rules.flatMap((rule) => [...casesOf(name, places, rule)]);
      assert.ok(cases.length > 0, `${form} has no rule`);
      const expected = assemble(
        cases.map(({ text }) => text),
        extensionsOf('avx512'),
      );
      const found = encode(cases.map(({ line }) => line));
      for (const [at, { text }] of cases.entries())
        assert.equal(found[at].text, expected[at].text, `${form}: ${text}`);
      assert.equal(found.length, cases.length);
    }
  });
}

test('padding of every length is no-ops', needsBinutils, () => {
  const listing = encode(
    Array.from({ length: 32 }, (_, count) => [
      ...Array(count + 1).fill(instruction('ret', 4)),
      label(32),
    ]).flat(),
  );
  assert.deepEqual(
    listing.filter(({ text }) => !/^(ret|nop|xchg ax,ax)/.test(text)),
    [],
  );
  assert.equal(listing.filter(({ text }) => text === 'ret').length, (32 * 33) / 2);
});

for (const [set, target] of Object.entries(INSTRUCTION_SETS)) {
  test(`a whole ${set} module is valid, and needs no extension that is not asked for`, needsBinutils, () => {
    for (const [x, convention] of [
      ['bytes', 'systemV'],
      ['floats', 'windows'],
    ]) {
      const sizes = { capacity: 100, entryCapacity: 0, threads: 4, storage: { x, y: 'floats' } };
      const { context } = generate(mnistPlan(), {
        ...sizes,
        target,
        variants: TRAINING_VARIANTS,
        weightsChange: true,
      });
      const { bytes, entries, symbols } = emitModule(context.module, 2 ** 46, convention);
      const listing = disassemble(bytes);
      assert.deepEqual(
        listing.filter(({ text }) => /bad|^\.byte/.test(text)),
        [],
      );
      const starts = new Set(listing.map(({ offset }) => offset));
      const jumps = listing.flatMap(({ text }) => /^(?:j\w+|call) (.*)/.exec(text)?.[1] ?? []).map(Number);
      assert.deepEqual(
        [...jumps, ...Object.values(entries), ...symbols.values()].filter((to) => !starts.has(to)),
        [],
      );
      assertWithin(set, listing);
    }
  });
}
