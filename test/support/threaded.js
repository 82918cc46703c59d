// A job large enough for threads. It imports only the package, so that it runs in every runtime and bundler.

import { train } from 'steepest';

export function threadedData(rows = 2048, columns = 256, classes = 8) {
  const y = Array.from({ length: rows }, (_, row) => row % classes);
  const values = new Float32Array(rows * columns).map((_, at) => {
    const noise = (Math.imul(at, at + 0x9e3779b1) >>> 8) / 2 ** 24;
    return noise + Number((at % columns) % classes === y[Math.floor(at / columns)]);
  });
  return { x: { rows, columns, values }, y };
}

export function trainThreaded(options, data = threadedData()) {
  return train(data, {
    preset: 'plain',
    task: 'classify',
    hidden: [256],
    batchSize: 256,
    epochs: 6,
    ...options,
  });
}

/** Plain numbers that are equal only when the weights are. */
export const weightsOf = (model) => Object.values(model.weights).map(({ values }) => [...values]);
