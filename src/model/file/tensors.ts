// How a graph's tensors are stored, in a model file and in an exported module alike.

import { dequantize, isQuantizable, quantize } from '../../graph/quantize.js';
import type { Variable } from '../../graph/tensor.js';
import { isWeight } from '../../graph/weights.js';
import type { StoredTensor } from './safetensors.js';

const EXPONENTS = ':exponent';

/** The rounded layers of a model that `isQuantized` take 8 bits a weight, beside a tensor of exponents. */
export function storedTensors(
  variables: readonly Variable[],
  isQuantized: boolean,
): Map<string, StoredTensor> {
  const tensors = new Map<string, StoredTensor>();
  for (const variable of variables) {
    const { node, rows, columns } = variable;
    const packed =
      isQuantized && isQuantizable(variable) && isWeight(node.name) && quantize(node.values, columns);
    tensors.set(node.name, { shape: [rows, columns], values: packed ? packed.levels : node.values });
    if (packed) tensors.set(node.name + EXPONENTS, { shape: [rows, 1], values: packed.exponents });
  }
  return tensors;
}

/** A stored tensor as floats, unless it or its exponents are missing. */
export function floatsOf(tensors: ReadonlyMap<string, StoredTensor>, name: string): Float32Array | undefined {
  const { values, shape } = tensors.get(name) ?? {};
  if (!(values instanceof Int8Array)) return values;
  const exponents = tensors.get(name + EXPONENTS)?.values;
  return exponents instanceof Int8Array && exponents.length === shape?.[0]
    ? dequantize(values, exponents)
    : undefined;
}
