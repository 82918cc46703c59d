import type { Learner } from './build-learner.js';
import type { TrainOptions } from './options.js';
import type { Problem } from './problem.js';

export interface EpochRange extends Pick<TrainOptions, 'signal' | 'onProgress'> {
  /** Counted from 1. By default, all of the recipe's epochs. */
  readonly first?: number;
  readonly last?: number;
}

export type TrainedEpoch = Awaited<ReturnType<Learner['runEpoch']>> & { epoch: number; seconds: number };

/** Trains epoch by epoch, until the last one, convergence or an abort. An aborted epoch has fewer `rows`. */
export async function* trainEpochs(
  learner: Learner,
  { recipe, split: { training } }: Pick<Problem, 'recipe' | 'split'>,
  { first = 1, last = recipe.epochs, signal, onProgress }: EpochRange,
): AsyncGenerator<TrainedEpoch> {
  const { batchSize, epochs } = recipe;
  for (let epoch = first; epoch <= last && !learner.converged && !signal?.aborted; epoch++) {
    const started = performance.now();
    const result = await learner.runEpoch({
      epoch,
      batchSize,
      rows: training,
      signal,
      onProgress: (rows) => onProgress?.({ epoch, epochs, rows, rowsPerEpoch: training.length }),
    });
    yield { ...result, epoch, seconds: (performance.now() - started) / 1000 };
  }
}
