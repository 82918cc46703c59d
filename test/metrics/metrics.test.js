import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { toMatrix } from 'steepest';
import { runSync } from '../../dist/core/steps.js';
import { evaluateClassification, scoreClassification } from '../../dist/metrics/classification.js';
import { evaluateMultilabel } from '../../dist/metrics/multilabel.js';
import { evaluateRegression } from '../../dist/metrics/regression.js';

const recorded = JSON.parse(readFileSync(new URL('../fixtures/metrics.json', import.meta.url), 'utf8'));

/** Seven rows at a time. */
const inBatches = (rows) => () =>
  Array.from({ length: Math.ceil(rows.length / 7) }, (_, at) => toMatrix(rows.slice(7 * at, 7 * at + 7)));

function assertMetrics(actual, expected, path = '') {
  if (typeof expected === 'number') {
    assert.ok(Math.abs(actual - expected) < 1e-7, `${path} is ${actual}, not ${expected}`);
  } else {
    for (const key of Object.keys(expected)) assertMetrics(actual[key], expected[key], `${path}.${key}`);
  }
}

for (const kind of ['binary', 'multiclass']) {
  test(`${kind} metrics agree with scikit-learn`, () => {
    const { logits, actual, priors, expected } = recorded[kind];
    assertMetrics(
      runSync(evaluateClassification(inBatches(logits), actual, [...priors.keys()], priors)),
      expected,
    );
  });
}

test('regression metrics agree with scikit-learn', () => {
  const { logits, actual, means, scales, expected } = recorded.regression;
  const targets = means.map((mean, at) => ({ name: `t${at}`, mean, scale: scales[at] }));
  assertMetrics(evaluateRegression(toMatrix(logits), actual.flat(), targets), expected);
});

test('multi-label metrics agree with scikit-learn', () => {
  const { logits, actual, priors, expected } = recorded.multilabel;
  assertMetrics(
    runSync(evaluateMultilabel(inBatches(logits), (row) => actual[row], ['a', 'b', 'c'], priors)),
    expected,
  );
});

test('logits of 1000 and 0 with the second class true lose 1000', () => {
  assert.deepEqual(scoreClassification(toMatrix([[1000, 0]]), [1]), { loss: 1000, accuracy: 0 });
});

test('rows of a single class have no ROC AUC', () => {
  const metrics = runSync(evaluateClassification(inBatches([[1, 0]]), [0], ['a', 'b'], [0.5, 0.5]));
  assert.deepEqual([metrics.accuracy, metrics.rocAuc], [1, undefined]);
});
