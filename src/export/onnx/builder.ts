// An ONNX graph, and its bytes. The field numbers are those of onnx.proto.

import { PbfWriter } from 'pbf';
import { LimitError } from '../../core/errors.js';
import { bytesOf } from '../../model/file/safetensors.js';

/** `TensorProto.DataType`. */
const ELEMENT = { float: 1, int64: 7, string: 8, bool: 9, double: 11 } as const;
export type Element = keyof typeof ELEMENT;

/** The name of a tensor in the graph. */
export type Value = string;

/** A whole number, or a list of whole numbers or of texts. */
type Attribute = number | readonly number[] | readonly string[];
type Message = (out: PbfWriter) => void;

const IR_VERSION = 7;
const OPSETS = { '': 13, 'ai.onnx.ml': 2 } as const;
type Domain = keyof typeof OPSETS;
/** Protobuf messages end at 2 GiB, of which this leaves some for the nodes. */
const MAX_WEIGHT_BYTES = 2e9;

export class OnnxBuilder {
  /** The fields of the `GraphProto`, each with its number. */
  readonly #fields: [number, Message][] = [];
  readonly #names = new Set<string>(['']);
  readonly #scalars = new Map<string, Value>();
  readonly #domains = new Set<Domain>(['']);
  #weightBytes = 0;

  /** `wanted`, with as many underscores as make it unique. */
  name(wanted: string): Value {
    let name = wanted;
    while (this.#names.has(name)) name += '_';
    this.#names.add(name);
    return name;
  }

  input(name: Value, element: Element, columns: number): Value {
    this.#fields.push([11, valueInfo(name, element, [columns])]);
    return name;
  }

  /** `sizes` are those after the batch. */
  output(name: Value, value: Value, element: Element, sizes: readonly number[]): void {
    this.#addNode('Identity', [value], name, {}, '');
    this.#fields.push([12, valueInfo(name, element, sizes)]);
  }

  node(
    op: string,
    inputs: readonly Value[],
    attributes: Record<string, Attribute> = {},
    domain: Domain = '',
  ): Value {
    const output = this.#fresh(op);
    this.#addNode(op, inputs, output, attributes, domain);
    return output;
  }

  cast(value: Value, element: Element): Value {
    return this.node('Cast', [value], { to: ELEMENT[element] });
  }

  /** A scalar for a number, and a tensor of one axis for a list, unless `shape` says otherwise. */
  constant(
    element: 'float' | 'double' | 'int64',
    values: number | readonly number[] | Float32Array | Float64Array,
    shape?: readonly number[],
    name?: string,
  ): Value {
    if (typeof values === 'number') {
      const key = `${element} ${values}`;
      if (!this.#scalars.has(key)) this.#scalars.set(key, this.constant(element, [values], []));
      return this.#scalars.get(key) as Value;
    }
    const packed =
      element === 'int64'
        ? BigInt64Array.from([...values], BigInt)
        : new (element === 'float' ? Float32Array : Float64Array)(values);
    this.#weightBytes += packed.byteLength;
    if (this.#weightBytes > MAX_WEIGHT_BYTES)
      throw new LimitError('An ONNX file holds at most 2 GB of weights, and this model has more.');
    return this.#initializer(element, shape ?? [values.length], name, (out) =>
      out.writeBytesField(9, bytesOf(packed)),
    );
  }

  strings(texts: readonly string[]): Value {
    return this.#initializer('string', [texts.length], undefined, (out) => {
      for (const text of texts) out.writeStringField(6, text);
    });
  }

  /** The `ModelProto`. */
  toBytes(metadata: Readonly<Record<string, string>>): Uint8Array {
    const out = new PbfWriter();
    out.writeVarintField(1, IR_VERSION);
    out.writeStringField(2, 'steepest');
    nest(out, 7, () => {
      out.writeStringField(2, 'model');
      for (const [field, message] of this.#fields) nest(out, field, message);
    });
    for (const domain of this.#domains) {
      nest(out, 8, () => {
        out.writeStringField(1, domain);
        out.writeVarintField(2, OPSETS[domain]);
      });
    }
    for (const [key, value] of Object.entries(metadata)) {
      nest(out, 14, () => {
        out.writeStringField(1, key);
        out.writeStringField(2, value);
      });
    }
    return out.finish().slice();
  }

  #fresh(kind: string): Value {
    return this.name(`${kind}_${this.#fields.length}`);
  }

  #initializer(element: Element, shape: readonly number[], wanted: string | undefined, data: Message): Value {
    const name = wanted ? this.name(wanted) : this.#fresh('constant');
    this.#fields.push([
      5,
      (out) => {
        for (const size of shape) out.writeVarintField(1, size);
        out.writeVarintField(2, ELEMENT[element]);
        out.writeStringField(8, name);
        data(out);
      },
    ]);
    return name;
  }

  #addNode(
    op: string,
    inputs: readonly Value[],
    output: Value,
    attributes: Record<string, Attribute>,
    domain: Domain,
  ): void {
    this.#domains.add(domain);
    this.#fields.push([
      1,
      (out) => {
        for (const input of inputs) out.writeStringField(1, input);
        out.writeStringField(2, output);
        out.writeStringField(4, op);
        for (const [name, value] of Object.entries(attributes)) nest(out, 5, attribute(name, value));
        if (domain) out.writeStringField(7, domain);
      },
    ]);
  }
}

function nest(out: PbfWriter, field: number, message: Message): void {
  out.writeMessage(field, () => message(out), undefined);
}

function attribute(name: string, value: Attribute): Message {
  const [INT, INTS, STRINGS] = [2, 7, 8];
  return (out) => {
    out.writeStringField(1, name);
    if (typeof value === 'number') {
      out.writeVarintField(3, value);
      out.writeVarintField(20, INT);
      return;
    }
    for (const item of value) {
      if (typeof item === 'string') out.writeStringField(9, item);
      else out.writeVarintField(8, item);
    }
    out.writeVarintField(20, typeof value[0] === 'string' ? STRINGS : INTS);
  };
}

/** A `ValueInfoProto` whose first axis is the batch. */
function valueInfo(name: Value, element: Element, sizes: readonly number[]): Message {
  const shape: Message = (out) => {
    nest(out, 1, () => out.writeStringField(2, 'batch'));
    for (const size of sizes) nest(out, 1, () => out.writeVarintField(1, size));
  };
  const tensorType: Message = (out) => {
    out.writeVarintField(1, ELEMENT[element]);
    nest(out, 2, shape);
  };
  return (out) => {
    out.writeStringField(1, name);
    nest(out, 2, () => nest(out, 1, tensorType));
  };
}
