import { chooseImmediateBackend } from '../backends/choose.js';
import type { Flags } from './options.js';
import { note } from './reading.js';

/** Where a model's predictions run. A note says when the CPU stands in for a GPU, or JavaScript for kernels. */
export function predictionOptions({ backend, threads }: Flags): Pick<Flags, 'backend' | 'threads'> {
  if (backend === 'webgpu') note('Predictions run on the CPU; --backend webgpu applies only to training.');
  const { name, limitation } = chooseImmediateBackend(backend);
  if (name === 'reference' && limitation) note(limitation);
  return { backend, threads };
}
