// The losses on two rows, and what goes wrong when a softmax is applied twice.

import {
  binaryCrossEntropy,
  crossEntropy,
  meanSquaredError,
  oneHot,
  sigmoid,
  softmax,
  softmaxCrossEntropy,
  tensor,
} from 'steepest';

const logits = tensor([
  [2, 0.5, 6],
  [0.1, 0, 3],
]);
const labels = oneHot([2, 1], 3);
const probabilities = softmax(logits);
const perRow = { reduction: 'none' };

function show(title, value) {
  const rows = value.toArray().map((row) => row.map((cell) => cell.toFixed(4)).join(' '));
  console.log(`${title}: ${rows.join(' | ')}`);
}

show('softmax', probabilities);
show('cross-entropy on logits', softmaxCrossEntropy(logits, labels, perRow));
show('cross-entropy on probabilities', crossEntropy(probabilities, labels, perRow));
show('binary cross-entropy', binaryCrossEntropy(sigmoid(logits), labels, perRow));
show('mean squared error', meanSquaredError(probabilities, labels, perRow));

// A second softmax flattens the probabilities, so even a confident, correct prediction keeps a large loss.
show('softmax twice', softmax(probabilities));
show('its cross-entropy', crossEntropy(softmax(probabilities), labels, perRow));

try {
  softmaxCrossEntropy(probabilities, labels);
} catch (error) {
  console.log(`refused: ${error.message}`);
}
