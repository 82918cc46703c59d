import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';

function run(name) {
  const path = fileURLToPath(new URL(`../../examples/${name}.js`, import.meta.url));
  const text = execFileSync(process.execPath, [path], { encoding: 'utf8' });
  return { text, after: (label) => Number(text.match(new RegExp(`${label} (\\S+)`))[1]) };
}

test('the gradient by hand equals the automatic one, and learns the digits', () => {
  const { after } = run('softmax-by-hand');
  assert.equal(after('step 0: loss'), Number(Math.log(10).toFixed(4)));
  assert.ok(after('two gradients:') < 1e-12);
  assert.ok(after('test accuracy:') > 0.9);
});

test('the losses match the reference values, and the double softmax is refused', () => {
  const { text } = run('losses');
  assert.match(text, /on logits: 0.0222 \| 3.0997\n.*on probabilities: 0.0222 \| 3.0997/);
  assert.match(text, /its cross-entropy: 0.5655 \| 1.4743/);
  assert.match(text, /refused: .*remove the softmax/);
});

test('a decaying rate ends at its formula, with a lower loss than a constant one', () => {
  const { text, after } = run('decaying-rate');
  const lastStep = 20 * Math.ceil(1442 / 16) - 1;
  assert.ok(text.includes(`smooth: last rate ${(8 * 0.5 ** (lastStep / 250)).toFixed(4)}`));
  assert.ok(text.includes(`staircase: last rate ${(8 * 0.5 ** Math.floor(lastStep / 250)).toFixed(4)}`));
  assert.ok(after('staircase.*loss') < after('constant.*loss'));
});

test('the pinball loss finds the 90% quantile', () => {
  const { after } = run('custom-loss');
  assert.ok(Math.abs(after('10 km:') - (10 + 10 * (2 + 3 * 0.9))) < 1);
  assert.ok(Math.abs(after('promises kept:') - 0.9) < 0.03);
});
