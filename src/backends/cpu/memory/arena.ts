import { LimitError } from '../../../core/errors.js';
import { type Int, type IntLike, int } from '../ir/values.js';
import { PAGE } from './allocate.js';

export const FLOAT = 4;
export const CACHE_LINE = 64;
/** Matmuls work on blocks of this many rows and columns. A block's columns are a panel. */
export const PANEL = 64;
export const PANEL_BYTES = PANEL * FLOAT;

/**
 * A load waits for any earlier store whose address agrees with its own within this period. So large buffers, such as
 * a weight and its moments, start in step.
 */
const ALIASING_BYTES = 4096;
const MAX_BYTES = 2 ** 32 - PAGE;

/**
 * Where a matrix lies. Rows and columns are padded to whole vectors, and the padding of a row is always zero.
 * In a packed matrix each panel is contiguous; otherwise `panelBytes` is `PANEL_BYTES`, and rows are.
 */
export interface Layout {
  readonly address: number;
  readonly rowBytes: number;
  readonly panelBytes: number;
}

export function roundUp(value: number, multiple: number): number {
  return Math.ceil(value / multiple) * multiple;
}

/** The distance in a row to `column`, which is given in bytes. */
export function columnOffset(layout: Layout, column: number): number;
export function columnOffset(layout: Layout, column: Int): Int;
export function columnOffset({ panelBytes }: Layout, column: IntLike): IntLike {
  if (panelBytes === PANEL_BYTES) return column;
  if (typeof column === 'number')
    return Math.floor(column / PANEL_BYTES) * panelBytes + (column % PANEL_BYTES);
  return int(column)
    .shr(Math.log2(PANEL_BYTES))
    .mul(panelBytes)
    .add(column.and(PANEL_BYTES - 1));
}

/** Hands out fixed addresses in one memory, and remembers the constants to be written there. */
export class Arena {
  readonly #constants = new Map<string, { address: number; words: Int32Array }>();
  #end = 0;

  get pages(): number {
    return Math.ceil(this.#end / PAGE);
  }

  /** Zeroed bytes on cache lines of their own, with a line to spare for a last vector that overhangs. */
  allocate(bytes: number): number {
    const address = bytes < 4 * ALIASING_BYTES ? this.#end : roundUp(this.#end, ALIASING_BYTES);
    this.#end = address + roundUp(bytes, CACHE_LINE) + CACHE_LINE;
    if (this.#end > MAX_BYTES) {
      throw new LimitError(
        'The weights, the optimizer and one batch need more than the 4 GiB that kernels can address. ' +
          'Use a smaller batch or narrower layers.',
      );
    }
    return address;
  }

  matrix(rows: number, columns: number, lanes: number, packed: boolean): Layout {
    const height = roundUp(rows, 8);
    if (packed) {
      // As with rows below, panels must not lie a power of two apart.
      const panelBytes = (height | 8) * PANEL_BYTES;
      return {
        address: this.allocate(Math.ceil(columns / PANEL) * panelBytes),
        rowBytes: PANEL_BYTES,
        panelBytes,
      };
    }
    const width = roundUp(columns, columns > PANEL ? CACHE_LINE / FLOAT : lanes) * FLOAT;
    // Rows that lie a power of two apart compete for the same cache sets.
    const rowBytes = width > PANEL_BYTES && width % (2 * CACHE_LINE) === 0 ? width + CACHE_LINE : width;
    return { address: this.allocate(height * rowBytes), rowBytes, panelBytes: PANEL_BYTES };
  }

  /** The address of a table of words, which is made once for each `name`. */
  constant(name: string, make: () => Int32Array): number {
    let entry = this.#constants.get(name);
    if (!entry) {
      const words = make();
      entry = { address: this.allocate(words.byteLength), words };
      this.#constants.set(name, entry);
    }
    return entry.address;
  }

  word(bits: number): number {
    return this.constant(`word ${bits | 0}`, () => Int32Array.of(bits));
  }

  writeConstants(memory: Uint32Array): void {
    for (const { address, words } of this.#constants.values()) memory.set(words, address / FLOAT);
  }
}
