import { DataError } from '../../core/errors.js';
import type { ByteSource } from '../byte-reader.js';
import { type ZipMember, zipMembers } from '../zip.js';

/** The arrays that make one part of a data set, by name. */
export interface NpzPart {
  readonly x?: string;
  readonly y?: string;
}

const X_NAMES = 'x|features|images|embeddings|data';
const Y_NAMES = 'y|labels?|targets?';

/** A `.npz` file: a zip archive of named `.npy` arrays. */
export class NpzArchive {
  readonly names: readonly string[];
  readonly #arrays: readonly ZipMember[];
  readonly #file: string;

  constructor(bytes: Uint8Array, file: string) {
    this.#file = file;
    this.#arrays = zipMembers(bytes, file).filter(({ name }) => name.endsWith('.npy'));
    this.names = this.#arrays.map(({ name }) => name.slice(0, -'.npy'.length));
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
    const member = this.#arrays[this.names.indexOf(name)];
    return { name: `${this.#file}:${name}`, chunks: member.chunks(), maxSize: member.size };
  }
}
