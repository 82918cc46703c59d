// Softmax regression on the embedded digits, with the gradient derived by hand and checked against the automatic one.

import { accuracy, gradients, loadDigits, oneHot, softmax, softmaxCrossEntropy, tensor } from 'steepest';

const CLASSES = 10;
const LEARNING_RATE = 2;

const { train, test } = await loadDigits();
const examplesOf = ({ columns: [pixels, labels] }) => ({
  x: tensor(pixels.values).div(255),
  y: oneHot(labels.values, CLASSES),
});
const { x, y } = examplesOf(train);

let w = tensor(0).broadcast({ rows: x.columns, columns: CLASSES });
let b = tensor(0).broadcast({ rows: 1, columns: CLASSES });
let largestGap = 0;

for (let step = 0; step <= 30; step++) {
  const logits = x.matmul(w).add(b);
  const loss = softmaxCrossEntropy(logits, y);

  // With P = softmax(X W + b): dL/dW = Xᵀ (P - Y) / n, and dL/db is the mean of P - Y.
  const error = softmax(logits).sub(y);
  const byHand = [x.matmulTransposed(error).div(x.rows), error.mean('column')];

  if (step % 10 === 0) {
    const gaps = gradients(loss, [w, b]).map((automatic, at) => automatic.sub(byHand[at]).abs().toArray());
    largestGap = Math.max(largestGap, ...gaps.flat(2));
    console.log(`step ${step}: loss ${loss.toNumber().toFixed(4)}`);
  }

  // A tensor remembers how it was made. Reading the values out starts the next step afresh.
  [w, b] = [w, b].map((parameter, at) => tensor(parameter.sub(byHand[at].mul(LEARNING_RATE)).toArray()));
}

const held = examplesOf(test);
console.log(`largest gap between the two gradients: ${largestGap.toExponential(1)}`);
console.log(`test accuracy: ${accuracy(held.x.matmul(w).add(b), held.y).toNumber().toFixed(3)}`);
