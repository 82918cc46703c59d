import { adam, dense, dropout, Parameters, relu, sequential, softmaxCrossEntropy } from 'steepest';
import { planProgram } from '../../dist/plan/fuse.js';
import { traceStep } from '../../dist/training/step.js';

/** The plan of one Adam step of a 784-128-10 network. */
export function mnistPlan() {
  const network = sequential(dense(128), relu, dropout(0.1), dense(10));
  const definition = { network, loss: softmaxCrossEntropy, optimizer: adam(), classes: 10 };
  const { outputs, updates } = traceStep(
    definition,
    { inputs: 784, targets: 1, weighted: false },
    new Parameters(),
  );
  return planProgram(outputs, updates);
}
