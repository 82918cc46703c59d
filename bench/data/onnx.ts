import { requirePeer } from '../paths.js';
import type { DenseLayer } from '../steepest.js';

interface OnnxProto {
  readonly onnx: { readonly ModelProto: { encode(model: object): { finish(): Uint8Array } } };
}

const FLOAT = 1;

/** A ReLU network as ONNX: a Gemm a layer, as PyTorch would export it, then a softmax. */
export function onnxNetwork(layers: readonly DenseLayer[]): Uint8Array {
  const { onnx }: OnnxProto = requirePeer('onnx-proto');
  const tensor = (name: string, values: Float32Array, dims: number[]): object => ({
    name,
    dims,
    dataType: FLOAT,
    rawData: new Uint8Array(values.buffer),
  });
  const rows = (name: string, columns: number): object => ({
    name,
    type: { tensorType: { elemType: FLOAT, shape: { dim: [{ dimParam: 'rows' }, { dimValue: columns }] } } },
  });
  const inputsOf = ({ weight, bias }: DenseLayer): number => weight.length / bias.length;
  const last = layers.length - 1;
  const graph = {
    name: 'network',
    input: [rows('x0', inputsOf(layers[0]))],
    output: [rows(`x${layers.length}`, layers[last].bias.length)],
    initializer: layers.flatMap((layer, at) => [
      tensor(`weight${at}`, layer.weight, [inputsOf(layer), layer.bias.length]),
      tensor(`bias${at}`, layer.bias, [layer.bias.length]),
    ]),
    node: layers.flatMap((_, at) => [
      { opType: 'Gemm', input: [`x${at}`, `weight${at}`, `bias${at}`], output: [`sums${at}`] },
      { opType: at === last ? 'Softmax' : 'Relu', input: [`sums${at}`], output: [`x${at + 1}`] },
    ]),
  };
  return onnx.ModelProto.encode({ irVersion: 7, opsetImport: [{ version: 13 }], graph }).finish();
}
