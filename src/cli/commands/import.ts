import { UsageError } from '../../core/errors.js';
import { importTorch } from '../../export/torch.js';
import { readModelBytes, saveModel } from '../../node/models.js';
import { results } from '../display/screen.js';
import type { Flags } from '../options.js';
import { checkModelOutput } from '../outputs.js';

export async function run([path]: readonly string[], flags: Flags): Promise<void> {
  const { out, task, classes, center, scale, imageSize, channels } = flags;
  if (!out) throw new UsageError('Name the file to write with --out, such as model.safetensors.');
  await checkModelOutput('--out', out, [path]);
  const model = importTorch(await readModelBytes(path), {
    task,
    classes,
    center,
    scale,
    imageSize,
    channels,
  });
  await saveModel(model, out);
  results.print([`Saved ${out}: ${model.task}, from ${model.inputs} inputs to ${model.outputs} outputs.`]);
}
