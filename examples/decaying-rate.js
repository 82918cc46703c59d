// A learning rate that is too large to settle, held constant and then decayed, in a training loop of your own.

import { batches, dense, exponentialDecay, loadDigits, sgd, softmaxCrossEntropy, Trainer } from 'steepest';

const [pixels, labels] = (await loadDigits()).train.columns;
const decay = { learningRate: 8, decayRate: 0.5, decaySteps: 250 };
const schedules = {
  constant: decay.learningRate,
  smooth: exponentialDecay(decay),
  staircase: exponentialDecay({ ...decay, staircase: true }),
};

for (const [name, learningRate] of Object.entries(schedules)) {
  const trainer = new Trainer({
    data: { x: pixels.values, y: labels.values },
    classes: 10,
    network: (x, scope) => dense(10)(x.div(255), scope),
    loss: softmaxCrossEntropy,
    optimizer: sgd({ learningRate }),
  });
  let metrics;
  for (let epoch = 1; epoch <= 20; epoch++) {
    for (const batch of batches(trainer.data, { batchSize: 16, epoch })) trainer.step(batch);
    metrics = await trainer.takeMetrics();
  }
  console.log(`${name}: last rate ${metrics.learningRate.toFixed(4)}, last loss ${metrics.loss.toFixed(4)}`);
}
