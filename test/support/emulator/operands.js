// Operands, from objdump's text. Each has a size in `bytes`. An integer has `get` and `set`, which work in BigInts.
// A vector has `read` and `write`, which work in `lanes`.

const LEGACY = ['ax', 'cx', 'dx', 'bx', 'sp', 'bp', 'si', 'di'];
const ADDED = [8, 9, 10, 11, 12, 13, 14, 15];
export const REGISTER_NAMES = [...LEGACY.map((name) => `r${name}`), ...ADDED.map((number) => `r${number}`)];
export const DWORD_NAMES = [...LEGACY.map((name) => `e${name}`), ...ADDED.map((number) => `r${number}d`)];
const SIZES = { BYTE: 1, WORD: 2, DWORD: 4, QWORD: 8, XMMWORD: 16, YMMWORD: 32, ZMMWORD: 64 };
const VECTOR_BYTES = { x: 16, y: 32, z: 64 };

/** Views of 64 bytes. */
export function lanes() {
  const buffer = new ArrayBuffer(64);
  return { ints: new Int32Array(buffer), floats: new Float32Array(buffer), bytes: new Uint8Array(buffer) };
}

export function parseOperand(machine, text) {
  if (/^(0x[\da-f]+|\d+)$/.test(text)) {
    const value = BigInt(text);
    return { get: () => value, number: Number(value) };
  }
  const [, vector, number, mask, zeroes] = /^([xyzk])(?:mm)?(\d+)(?:\{k(\d)\})?(\{z\})?$/.exec(text) ?? [];
  if (vector === 'k' && !mask) return maskRegister(machine, Number(number));
  if (VECTOR_BYTES[vector])
    return vectorRegister(machine, Number(number), VECTOR_BYTES[vector], mask, zeroes);
  const [, size, terms] = /^(?:(\w+) PTR )?\[(.*)\]$/.exec(text) ?? [];
  if (terms) return memory(machine, SIZES[size], terms);
  const { general } = machine;
  const [wide, narrow] = [REGISTER_NAMES.indexOf(text), DWORD_NAMES.indexOf(text)];
  if (wide >= 0)
    return { bytes: 8, get: () => general[wide], set: (value) => general.fill(value, wide, wide + 1) };
  if (narrow >= 0) return dwordRegister(machine, narrow);
  return {
    get: () => fail(`The emulator cannot read ${text}.`),
    set: () => fail(`The emulator cannot write ${text}.`),
  };
}

function fail(message) {
  throw new Error(message);
}

/** Writing one clears the high half. */
function dwordRegister({ general }, number) {
  return {
    bytes: 4,
    get: () => BigInt.asUintN(32, general[number]),
    set: (value) => {
      general[number] = BigInt.asUintN(32, value);
    },
  };
}

function maskRegister({ masks }, number) {
  return {
    isMask: true,
    get: () => BigInt(masks[number]),
    set: (value) => {
      masks[number] = Number(BigInt.asUintN(16, value));
    },
  };
}

/** Writing one keeps or clears the lanes that its mask leaves out, and clears those beyond its size. */
function vectorRegister({ vectors, masks }, number, bytes, mask, zeroes) {
  const own = vectors[number];
  const active = () => (mask ? masks[mask] : 0xffff);
  const write = ({ ints }) => {
    const chosen = active();
    for (let lane = 0; lane < 16; lane++) {
      if (4 * lane >= bytes) own.ints[lane] = 0;
      else if ((chosen >> lane) & 1) own.ints[lane] = ints[lane];
      else if (zeroes) own.ints[lane] = 0;
    }
  };
  return { bytes, register: number, mask, zeroes, active, read: () => own, write };
}

function memory(machine, bytes, terms) {
  const pattern = /^(r\w+)(?:\+(\w+)\*(\d))?(?:([+-])(0x[\da-f]+))?$/;
  const [, baseName, indexName = '', scaleText, sign, distance = 0] = pattern.exec(terms);
  const [base, index] = [baseName, indexName].map((name) => REGISTER_NAMES.indexOf(name));
  const [scale, offset] = [Number(scaleText), sign === '-' ? -Number(distance) : Number(distance)];
  const indices = /mm/.test(indexName) ? parseOperand(machine, indexName) : undefined;
  if (base < 0 || (indexName && index < 0 && !indices)) fail(`The emulator cannot address ${terms}.`);
  const address = () => machine.valueOf(base) + offset + (index < 0 ? 0 : scale * machine.valueOf(index));
  const own = lanes();
  return {
    bytes,
    indices,
    exactAddress: () =>
      machine.general[base] + BigInt(offset) + (index < 0 ? 0n : BigInt(scale) * machine.general[index]),
    /** The indices of a gather are signed. */
    gather: (lane) => {
      const at = machine.locate(address() + scale * indices.read().ints[lane], 4);
      return machine.view.getInt32(at, true);
    },
    get: () => {
      const at = machine.locate(address(), bytes);
      if (bytes === 8) return machine.view.getBigUint64(at, true);
      return BigInt(machine.view[`getUint${8 * bytes}`](at, true));
    },
    set: (value) => {
      const at = machine.locateStore(address(), bytes);
      if (bytes === 8) machine.view.setBigUint64(at, value, true);
      else machine.view[`setUint${8 * bytes}`](at, Number(BigInt.asUintN(32, value)), true);
    },
    read: () => {
      const at = machine.locate(address(), bytes);
      for (let lane = 0; 4 * lane < bytes; lane++)
        own.ints[lane] = machine.view.getInt32(at + 4 * lane, true);
      return own;
    },
    write: ({ ints }) => {
      const at = machine.locateStore(address(), bytes);
      for (let lane = 0; 4 * lane < bytes; lane++) machine.view.setInt32(at + 4 * lane, ints[lane], true);
    },
  };
}
