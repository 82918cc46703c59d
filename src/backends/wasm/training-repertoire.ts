import type { Tensor } from '../../graph/tensor.js';
import { cscWriter } from '../sparse-batch.js';
import { PANEL } from './arena.js';
import { prefersDots } from './costs.js';
import { type Storage, storageOf } from './feed.js';
import { capacityOf } from './kernels/context.js';
import { LISTS_FORMAT } from './kernels/lists.js';
import { denseMultiplier } from './multipliers/dense.js';
import { dotMultiplier } from './multipliers/dots.js';
import { groupCount, grouped } from './multipliers/grouped.js';
import { type Form, formOf, type Multiplier } from './multipliers/multiplier.js';
import { runMultiplier } from './multipliers/runs.js';
import { swapped } from './multipliers/swapped.js';
import { denseAndSparse, type Repertoire } from './repertoire.js';
import { SoloTrial } from './solo-trial.js';

/** A step of more cycles than this, about 0.3 ms, is never quicker on one thread. */
const MAX_COST_ALONE = 1.2e6;

export const TRAINING_REPERTOIRE: Repertoire = {
  dotsPreference:
    (features, { data, rows }) =>
    (product) => {
      const [left] = product.operands;
      const isStoredAs = (storage: Storage, value: Tensor): boolean =>
        value.node.op === 'input' && storageOf(data[value.node.name]) === storage;
      const isBytes = [left, ...left.operands].some((value) => isStoredAs('bytes', value));
      return !isStoredAs('sparse', left) && prefersDots(features, product, rows, isBytes);
    },

  listColumns: /* @__PURE__ */ cscWriter(LISTS_FORMAT),

  soloTrial: (cost) => (cost < MAX_COST_ALONE ? new SoloTrial() : undefined),

  multipliers: (context, product) => {
    const direct = formOf(product);
    const { left, right, transposed } = direct;
    const byRuns = (form: Form): Multiplier[] => {
      const bytes = product.columns <= PANEL && context.bytesOf(left);
      return bytes ? [runMultiplier(context, form, bytes)] : [];
    };
    if (product.node.op === 'rowDots') return [dotMultiplier(context, direct), ...byRuns(direct)];
    if (!transposed) return denseAndSparse(context, direct);
    const inGroups = (inner: Multiplier): Multiplier => grouped(context, inner, groupCount(context, product));
    // A column sum is all ones on the left, and an outer product of single rows is all epilogue.
    if (left.columns === 1 || capacityOf(context, left.rows) === 1)
      return [inGroups(denseMultiplier(context, direct))];
    const other = { left: right, right: left, transposed };
    const others = [...denseAndSparse(context, other), ...byRuns(other)];
    return [
      ...denseAndSparse(context, direct).map(inGroups),
      ...others.map((inner) => swapped(context, inGroups(inner))),
    ];
  },
};
