import { unzipSync } from 'fflate';
import { DataError } from '../../core/errors.js';
import { type ByteSource, fromBytes, MAX_DEFLATE_RATIO } from '../byte-reader.js';

/** The arrays that make one part of a data set, by name. */
export interface NpzPart {
  readonly x?: string;
  readonly y?: string;
}

const X_NAMES = 'x|features|images|embeddings|data';
const Y_NAMES = 'y|labels?|targets?';

/** A `.npz` file: a zip archive of named `.npy` arrays. */
export class NpzArchive {
  readonly names: string[] = [];
  readonly #bytes: Uint8Array;
  readonly #file: string;

  constructor(bytes: Uint8Array, file: string) {
    this.#bytes = bytes;
    this.#file = file;
    this.#unzip((name) => {
      if (name.endsWith('.npy')) this.names.push(name.slice(0, -'.npy'.length));
      return false;
    });
    if (this.names.includes('indptr')) {
      const remedy = 'save it in the LIBSVM format, with sklearn.datasets.dump_svmlight_file';
      throw new DataError(`this is a sparse matrix from SciPy; ${remedy}.`, { file });
    }
  }

  /** The arrays whose names are customary for `part`, such as `x_train` and `y_train`, or `x` and `y`. */
  find(part: 'train' | 'test'): NpzPart {
    const named = (names: string): string | undefined => {
      const pattern = `^((${names})_${part}|${part}_(${names})${part === 'train' ? `|${names}` : ''})$`;
      return this.names.find((name) => new RegExp(pattern, 'i').test(name));
    };
    if (part === 'train' && this.names.length === 1) return { x: this.names[0] };
    return { x: named(X_NAMES), y: named(Y_NAMES) };
  }

  /** The `.npy` bytes of one array. With no such name, says which there are. */
  open(name: string | undefined): ByteSource {
    if (name === undefined || !this.names.includes(name)) {
      const choices = this.names.map((known) => `${this.#file}:${known}`).join(', ');
      const problem = choices ? `name the array to read: ${choices}.` : 'this archive holds no NumPy arrays.';
      throw new DataError(problem, { file: this.#file });
    }
    const member = `${name}.npy`;
    return fromBytes(this.#unzip((found) => found === member)[member], `${this.#file}:${name}`);
  }

  #unzip(wanted: (name: string) => boolean): Record<string, Uint8Array> {
    // A damaged directory can claim more entries, or larger ones, than the file has room for.
    let entriesLeft = this.#bytes.length / 46;
    try {
      return unzipSync(this.#bytes, {
        filter: ({ name, originalSize }) => {
          const fits = entriesLeft-- > 0 && originalSize <= this.#bytes.length * MAX_DEFLATE_RATIO;
          if (!fits) throw new RangeError('impossible directory');
          return wanted(name);
        },
      });
    } catch (cause) {
      throw new DataError('the archive is damaged; save it again.', { file: this.#file }, { cause });
    }
  }
}
