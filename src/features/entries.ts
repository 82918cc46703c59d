/** The non-zero inputs of one row or of many, by rising index within each row. */
export class Entries {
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

  /** Writes the entries into a row of zeros that starts at `at`. */
  scatter(target: Float32Array, at: number): void {
    const { indices, values, length } = this;
    for (let entry = 0; entry < length; entry++) target[at + indices[entry]] = values[entry];
  }
}
