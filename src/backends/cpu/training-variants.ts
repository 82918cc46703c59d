import type { Tensor } from '../../graph/tensor.js';
import { cscWriter } from '../sparse-batch.js';
import { prefersDots } from './costs.js';
import { viable } from './density.js';
import { type Storage, storageOf } from './input/feed.js';
import { SPARSE_FORMAT } from './input/sparse-index.js';
import { blockSparseMatmul } from './matmul/block-sparse.js';
import { denseMatmul } from './matmul/dense.js';
import { dotsMatmul } from './matmul/dots.js';
import { outerProducts } from './matmul/outer-products.js';
import { splitCount, splitK } from './matmul/split-k.js';
import { swapped } from './matmul/swapped.js';
import { type MatmulVariant, type Operands, operandsOf } from './matmul/variant.js';
import { PANEL } from './memory/arena.js';
import { scatterTask } from './scatter.js';
import { ThreadAutotuner } from './threads/autotuner.js';
import { denseAndSparse, type VariantSet } from './variant-set.js';

/** A step of more cycles than this, about 0.3 ms, is never quicker on one thread. */
const MAX_COST_ALONE = 1.2e6;

export const TRAINING_VARIANTS: VariantSet = {
  dotsPreference:
    (target, { data, rows }) =>
    (matmul) => {
      const [left] = matmul.operands;
      const isStoredAs = (storage: Storage, value: Tensor): boolean =>
        value.node.op === 'input' && storageOf(data[value.node.name]) === storage;
      const isBytes = [left, ...left.operands].some((value) => isStoredAs('bytes', value));
      return !isStoredAs('sparse', left) && prefersDots(target, matmul, rows, isBytes);
    },

  viable,

  scatter: scatterTask,

  writeCsc: /* @__PURE__ */ cscWriter(SPARSE_FORMAT),

  threadAutotuner: (cost) => (cost < MAX_COST_ALONE ? new ThreadAutotuner() : undefined),

  matmuls: (context, matmul) => {
    const direct = operandsOf(matmul);
    const { left, right, transposed } = direct;
    const blockSparse = (operands: Operands): MatmulVariant[] => {
      const bytes = matmul.columns <= PANEL && context.bytesOf(left);
      return bytes ? [blockSparseMatmul(context, operands, bytes)] : [];
    };
    if (matmul.node.op === 'rowDots') return [dotsMatmul(context, direct), ...blockSparse(direct)];
    if (!transposed) return denseAndSparse(context, direct);
    const split = (inner: MatmulVariant): MatmulVariant =>
      splitK(context, inner, splitCount(context, matmul));
    const inline = outerProducts(context, direct);
    // A column sum is all ones on the left, so it has no zeros to skip.
    if (inline || left.columns === 1) return [{ ...split(denseMatmul(context, direct)), inline }];
    const other = { left: right, right: left, transposed };
    const others = [...denseAndSparse(context, other), ...blockSparse(other)];
    return [
      ...denseAndSparse(context, direct).map(split),
      ...others.map((inner) => swapped(context, split(inner))),
    ];
  },
};
