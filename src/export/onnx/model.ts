import type { TargetScale } from '../../metrics/regression.js';
import type { Model } from '../../model/model.js';
import type { LabelTargets, NumberTargets } from '../../targets/spec.js';
import { OnnxBuilder, type Value } from './builder.js';
import { lowerFeatures } from './features.js';
import { lowerGraph } from './graph.js';

/** A model as an ONNX file, from raw columns to `prediction` and `probabilities`. docs/shipping.md has its types. */
export function exportOnnx(model: Model<unknown, unknown>): Uint8Array {
  const { features, targetSpec: targets, graph: output } = model;
  const onnx = new OnnxBuilder();
  // The outputs, and then the columns, have first claim to their names.
  const [prediction, probabilities] = ['prediction', 'probabilities'].map((name) => onnx.name(name));
  const inputs = features.features
    .map((feature) => ({ feature, input: onnx.name(feature.name) }))
    .map(({ feature, input }) => ({
      input,
      ...('flags' in feature && { flagInput: onnx.name(`${feature.name} flag`) }),
    }));
  const logits = lowerGraph(onnx, output, lowerFeatures(onnx, features, inputs));
  if (targets.task === 'regress') addValues(onnx, targets, logits, prediction);
  else addLabels(onnx, targets, logits, prediction, probabilities);
  return onnx.toBytes({
    task: targets.task,
    columns: JSON.stringify(features.features.map(({ name, kind }, at) => ({ name, kind, ...inputs[at] }))),
    ...(targets.task === 'regress'
      ? { targets: JSON.stringify(targets.scales.map(({ name }) => name)) }
      : { classes: JSON.stringify(targets.classes) }),
  });
}

/** In float64, since float32 would round a price of five million to halves. */
function addValues(onnx: OnnxBuilder, { scales }: NumberTargets, logits: Value, prediction: Value): void {
  const each = (read: (target: TargetScale) => number): Value => onnx.constant('double', scales.map(read));
  const scaled = onnx.node('Mul', [
    onnx.cast(logits, 'double'),
    each((target) => (target.log ?? target).scale),
  ]);
  let values = onnx.node('Add', [scaled, each((target) => (target.log ?? target).mean)]);
  if (scales.some(({ log }) => log)) {
    const powers = onnx.node('Sub', [onnx.node('Exp', [values]), each(({ log }) => log?.shift ?? 0)]);
    values = onnx.node('Where', [
      onnx.cast(
        each(({ log }) => Number(!!log)),
        'bool',
      ),
      powers,
      values,
    ]);
  }
  if (scales.some(({ least }) => least !== undefined))
    values = onnx.node('Max', [values, each(({ least }) => least ?? -Infinity)]);
  if (scales.some(({ most }) => most !== undefined))
    values = onnx.node('Min', [values, each(({ most }) => most ?? Infinity)]);
  onnx.output(prediction, values, 'double', [scales.length]);
}

function addLabels(
  onnx: OnnxBuilder,
  { task, classes }: LabelTargets,
  logits: Value,
  prediction: Value,
  probabilities: Value,
): void {
  if (task === 'multilabel') {
    onnx.output(prediction, onnx.node('Greater', [logits, onnx.constant('float', 0)]), 'bool', [
      classes.length,
    ]);
  } else {
    const whole = classes.every(Number.isSafeInteger);
    const labels = whole ? onnx.constant('int64', classes as number[]) : onnx.strings(classes.map(String));
    const best = onnx.node('ArgMax', [logits], { axis: 1, keepdims: 0 });
    onnx.output(prediction, onnx.node('Gather', [labels, best]), whole ? 'int64' : 'string', []);
  }
  const squashed = onnx.node(task === 'multilabel' ? 'Sigmoid' : 'Softmax', [logits]);
  onnx.output(probabilities, squashed, 'float', [classes.length]);
}
