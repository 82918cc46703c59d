import { extname } from 'node:path';
import { UsageError } from '../../core/errors.js';
import { storedData } from '../../inspection/stored-data.js';
import { loadModel } from '../../node/models.js';
import { writeAtomically } from '../../node/write.js';
import { results } from '../display/screen.js';
import { storedDataBlock } from '../display/stored-data.js';
import type { Flags } from '../options.js';
import { checkOutput } from '../outputs.js';

const FORMATS: Record<string, Flags['to']> = { '.js': 'js', '.mjs': 'js', '.onnx': 'onnx' };

export async function run([path]: readonly string[], { to, out }: Flags): Promise<void> {
  if (!out) throw new UsageError('Name the file to write with --out, such as model.js or model.onnx.');
  const implied = FORMATS[extname(out)];
  const format = to ?? implied;
  if (!format) throw new UsageError('Choose a format: --to js or --to onnx.');
  if (implied && implied !== format)
    throw new UsageError(`--to ${format} does not fit the name ${out}; change one.`);
  if (format === 'js' && /\.(?:cjs|[cm]?ts)$/.test(out))
    throw new UsageError(
      'The export is an ES module in JavaScript, with its types beside it; end --out in .js or .mjs.',
    );
  await checkOutput('--out', out, [path]);
  const model = await loadModel(path);
  const holds = storedDataBlock(results, storedData(model.features, model.classes?.length));
  if (format === 'onnx') {
    const { exportOnnx } = await import('../../export/onnx/model.js');
    await writeAtomically(out, exportOnnx(model));
    return results.print([`Saved ${out}`], holds);
  }
  const { exportJs } = await import('../../export/js.js');
  const { code, types } = exportJs(model);
  // TypeScript finds declarations only by the module's extension. Without one, as for a pipe, there is no place for them.
  const typesPath = implied && out.replace(/\.(m?)js$/, '.d.$1ts');
  await checkOutput('--out', typesPath, [path]);
  await writeAtomically(out, code);
  if (typesPath) await writeAtomically(typesPath, types);
  results.print([typesPath ? `Saved ${out} and ${typesPath}` : `Saved ${out}`], holds);
}
