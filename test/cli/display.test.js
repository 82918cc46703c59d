import assert from 'node:assert/strict';
import { test } from 'node:test';
import { WriteStream } from 'node:tty';
import { lossCurves } from '../../dist/cli/display/curve.js';
import { evaluationBlocks } from '../../dist/cli/display/evaluation.js';
import { ProgressView } from '../../dist/cli/display/progress.js';
import { Screen } from '../../dist/cli/display/screen.js';
import { widest, widthOf } from '../../dist/cli/display/text.js';

function terminal(columns, env = { NO_COLOR: '1' }) {
  const written = [];
  const hasColors = () => WriteStream.prototype.hasColors(16, { TERM: 'xterm', ...env });
  return {
    written,
    screen: new Screen({ isTTY: true, columns, rows: 24, hasColors, write: (text) => written.push(text) }),
  };
}

/** Each class is right 40 times, and is taken for the next one as often as its own position. */
function evaluationOf(labels) {
  const confusion = labels.map((_, row) =>
    labels.map((_, column) => (column === row ? 40 : column === row + 1 ? row : 0)),
  );
  const classes = labels.map((label, at) => ({
    label,
    support: 40 + at,
    precision: 1,
    recall: 1,
    f1: 40 / (40 + at),
  }));
  return {
    task: 'classify',
    rows: 3080,
    loss: 0.3,
    accuracy: 0.9,
    macroF1: 0.9,
    calibrationError: 0.01,
    classes,
    confusion,
    baseline: { loss: 4.3, accuracy: 0.013 },
  };
}

const render = ({ screen }, labels) => evaluationBlocks(screen, 'Test', evaluationOf(labels)).flat();
const named = (count) => Array.from({ length: count }, (_, at) => `a_rather_long_name_for_class_${at}`);
const history = [2, 1, 0.5].map((loss, at) => ({
  epoch: at + 1,
  loss,
  accuracy: 0.9,
  seconds: 1,
  validation: { loss, accuracy: 0.8 },
}));

test('77 classes fit one screen or two, the worst first', () => {
  const lines = render(terminal(80), named(77));
  assert.ok(lines.length < 40);
  assert.match(lines.join('\n'), /weakest of 77.*\n.*\n.*class_76 /);
  assert.match(lines.join('\n'), /predicted +rows\n +\S+class_75 +\S+class_76 +75\n/);
});

test('no line is wider than the window, and wide scripts line up', () => {
  for (const columns of [40, 60, 80, 120]) {
    for (const labels of [named(3), named(10), named(77), ['大熊猫', 'cat', 'e\u0301']]) {
      assert.ok(
        widest(render(terminal(columns, {}), labels)) < columns,
        `${labels.length} classes in ${columns} columns`,
      );
    }
  }
  const grid = render(terminal(80), ['大熊猫', 'cat']).filter(
    (line) => line.includes(' 40') && line.includes('·'),
  );
  assert.deepEqual(grid.map(widthOf), [24, 24]);
});

test("colour heeds NO_COLOR, and a class's name cannot send codes to the terminal", () => {
  assert.ok(render(terminal(80, {}), ['a', 'b']).join().includes('\x1b['));
  assert.doesNotMatch(render(terminal(80), ['\x1b[2Jred', 'two\nlines']).join(), /\p{Cc}/u);
});

test('a falling loss is drawn from the top left to the bottom right', () => {
  const [title, top, , , bottom] = lossCurves(terminal(40).screen, history);
  assert.match(title, /training loss/);
  assert.match(top, /^ +2\.000 ┤[⠁-⣿]+ +$/);
  assert.match(bottom, /^ +0\.5000 ┤ +[⠁-⣿]+$/);
});

test('progress shows speed and time left, and fits any window', () => {
  for (const columns of [20, 45, 80]) {
    const { screen, written } = terminal(columns);
    new ProgressView(screen, { recipe: { epochs: 4 }, trainingRows: 100, epochsDone: 0 }).epoch(history[0]);
    assert.ok(widest(written[0].split('\n')) < columns);
    assert.match(written[0], columns === 80 ? /epoch 1\/4 █{8}░{22} .* left .* rows\/s/ : /epoch 1\/4/);
  }
});
