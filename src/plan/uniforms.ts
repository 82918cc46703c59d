import { Interpreter } from '../graph/interpreter.js';
import type { Clock } from '../graph/primitives.js';
import type { Tensor } from '../graph/tensor.js';

/** Works out a plan's uniforms in float64, which Adam's bias correction needs in its first steps. */
export function uniformEvaluator(
  uniforms: readonly Tensor[],
): (batchRows: number, clock: Clock, results: Float32Array) => void {
  const interpreter = new Interpreter(uniforms, 0);
  const values = uniforms.map((uniform) => interpreter.valuesOf(uniform));
  return (batchRows, clock, results) => {
    interpreter.run(batchRows, clock);
    for (let at = 0; at < values.length; at++) results[at] = values[at][0];
  };
}
