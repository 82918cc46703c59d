/** Where an encoder writes a row's inputs, by rising index. Those that it does not write are zero. */
export interface InputWriter {
  push(index: number, value: number): void;
}

/** The row of a dense matrix of zeros that starts at `start`. */
export class DenseRow implements InputWriter {
  start = 0;
  readonly values: Float32Array;

  constructor(values: Float32Array) {
    this.values = values;
  }

  push(index: number, value: number): void {
    this.values[this.start + index] = value;
  }
}

/** The non-zero inputs of one row or of many. */
export class Entries implements InputWriter {
  indices = new Uint32Array(256);
  values = new Float32Array(256);
  length = 0;

  push(index: number, value: number): void {
    if (value === 0) return;
    if (this.length === this.indices.length) this.reserve(2 * this.length);
    this.indices[this.length] = index;
    this.values[this.length++] = value;
  }

  reserve(capacity: number): void {
    if (capacity <= this.indices.length) return;
    const { indices, values } = this;
    this.indices = new Uint32Array(capacity);
    this.values = new Float32Array(capacity);
    this.indices.set(indices.subarray(0, this.length));
    this.values.set(values.subarray(0, this.length));
  }
}
