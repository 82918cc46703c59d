import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { toMatrix } from '../../dist/core/matrix.js';
import { runSync } from '../../dist/core/steps.js';
import { evaluateClassification, scoreClassification } from '../../dist/metrics/classification.js';
import { evaluateMultilabel } from '../../dist/metrics/multilabel.js';
import { evaluateRegression } from '../../dist/metrics/regression.js';

const recorded = JSON.parse(readFileSync(new URL('../fixtures/metrics.json', import.meta.url), 'utf8'));

/** Seven rows at a time. */
const inBatches = (rows) => () =>
  Array.from({ length: Math.ceil(rows.length / 7) }, (_, at) => toMatrix(rows.slice(7 * at, 7 * at + 7)));

function assertFigures(actual, expected, path = '') {
  if (typeof expected === 'number') {
    assert.ok(Math.abs(actual - expected) < 1e-7, `${path} is ${actual}, not ${expected}`);
  } else {
    for (const key of Object.keys(expected)) assertFigures(actual[key], expected[key], `${path}.${key}`);
  }
}

for (const kind of ['binary', 'multiclass']) {
  test(`${kind} figures agree with scikit-learn`, () => {
    const { logits, actual, priors, expected } = recorded[kind];
    assertFigures(
      runSync(evaluateClassification(inBatches(logits), actual, [...priors.keys()], priors)),
      expected,
    );
  });
}

test('regression figures agree with scikit-learn', () => {
  const { logits, actual, means, scales, expected } = recorded.regression;
  const targets = means.map((mean, at) => ({ name: `t${at}`, mean, scale: scales[at] }));
  assertFigures(evaluateRegression(toMatrix(logits), actual.flat(), targets), expected);
});

test('multi-label figures agree with scikit-learn', () => {
  const { logits, actual, priors, expected } = recorded.multilabel;
  assertFigures(
    runSync(evaluateMultilabel(inBatches(logits), (row) => actual[row], ['a', 'b', 'c'], priors)),
    expected,
  );
});

test('logits of 1000 and 0 with the second class true lose 1000', () => {
  assert.deepEqual(scoreClassification(toMatrix([[1000, 0]]), [1]), { loss: 1000, accuracy: 0 });
});

test('rows of a single class have no ROC AUC', () => {
  const figures = runSync(evaluateClassification(inBatches([[1, 0]]), [0], ['a', 'b'], [0.5, 0.5]));
  assert.deepEqual([figures.accuracy, figures.rocAuc], [1, undefined]);
});
