import assert from 'node:assert/strict';
import { test } from 'node:test';
import { load, train } from 'steepest';
import { blobs, QUICK, recordsFor } from '../support/problems.js';

test('the classes are the values seen, returned as given', async () => {
  const letters = Array.from({ length: 26 }, (_, at) => at + 1);
  for (const labels of [
    [3, 7, 40],
    [-1, 1],
    letters,
    [false, true],
    ['2', '9', '11'],
    ['=1+1', 'B', '__proto__', 'a'],
  ]) {
    const data = blobs(labels.toReversed(), 4);
    const model = await load((await train(data, QUICK)).toBytes());
    assert.deepEqual(model.classes, labels);
    const answers = model.predict(data.x);
    assert.deepEqual(
      answers.map(({ prediction }) => prediction),
      data.y,
    );
    assert.deepEqual(Object.keys(answers[0].probabilities).sort(), labels.map(String).sort());
  }
});

test('a whole-number target has its task stated, with the option that changes it', async () => {
  const data = blobs([3, 5, 8]);
  const guessed = await train(data, QUICK);
  assert.match(guessed.notes[0], /3 distinct whole numbers, taken as classes.*set `task` to regress/);
  const named = await train(data, { ...QUICK, task: 'regress', epochs: 100 });
  assert.ok(Math.abs(named.predict([0, 0.5, 0.5]).prediction - 6.5) < 0.2);
  const ages = Array.from({ length: 300 }, (_, row) => ({
    height: Math.sqrt(row % 60),
    age: 18 + (row % 60),
  }));
  assert.match(
    (await train(ages, { ...QUICK, target: 'age' })).notes[0],
    /taken as a quantity.*set `task` to classify/,
  );
  const many = blobs([...new Array(47).keys()], 4);
  assert.equal((await train(many, { ...QUICK, epochs: 1 })).task, 'classify');
});

test('labels are cleaned by one rule, in training and in evaluation', async () => {
  const { x, y } = blobs(['big cat', 'caf\u00e9']);
  const model = await train({ x, y: y.with(0, 'big cat ').with(19, 'cafe\u0301') }, QUICK);
  assert.deepEqual(model.classes, ['big cat', 'caf\u00e9']);
  assert.equal(model.evaluate({ x: [x[0], x[19]], y: [' big  cat', 'cafe\u0301'] }).accuracy, 1);
});

test('test rows are matched by name, and a new class counts as wrong and is reported', async () => {
  const { x, y } = blobs(['a', 'b', 'c']);
  const model = await train({ x, y }, QUICK);
  const figures = model.evaluate({ x: [x[29], x[10], x[29], x[0]], y: ['c', 'b', 'c', 'z'] });
  assert.deepEqual([figures.rows, figures.accuracy], [4, 0.75]);
  assert.deepEqual(
    figures.classes.map(({ label, support }) => [label, support]),
    [
      ['a', 0],
      ['b', 1],
      ['c', 2],
      ['z', 1],
    ],
  );
  assert.deepEqual(figures.confusion[3], [1, 0, 0, 0]);
  assert.match(figures.notes[0], /never seen "z"/);
  assert.ok(figures.loss < 0.1);
});

test('numerals match classes that are numbers, and NA among them is missing', async () => {
  const { x, y } = blobs([1, 2]);
  const figures = (await train({ x, y }, QUICK)).evaluate({ x: [x[0], x[19], x[1]], y: ['1.0', '2', 'NA'] });
  assert.deepEqual(
    [figures.rows, figures.accuracy, figures.notes],
    [2, 1, ['1 of 3 rows have no target, and were not scored.']],
  );
  assert.deepEqual((await train(blobs(['EU', 'NA']), QUICK)).classes, ['EU', 'NA']);
});

test('rows without a target are left out and reported', async () => {
  for (const target of ['kind', 'price', 'tags']) {
    const rows = recordsFor(target, 40);
    const model = await train([...rows, { ...rows[0], u: 99, [target]: null }], { ...QUICK, target });
    assert.ok(model.notes.includes('1 of 41 rows have no target, and were left out.'));
    assert.deepEqual(model.weights, (await train(rows, { ...QUICK, target })).weights);
  }
});

test('one stray cell in a target of numbers is named, and does not make classes', async () => {
  const rows = recordsFor('price', 40).map((row, at) => ({
    ...row,
    price: at === 6 ? '12o' : String(row.price),
  }));
  await assert.rejects(
    train(rows, { target: 'price' }),
    /row 7, column "price": "12o" is not a finite number/,
  );
});

test('fields are matched by name; a missing one is an error; new and empty cells get a note', async () => {
  const model = await train(recordsFor('kind', 60), { ...QUICK, target: 'kind' });
  const row = { u: 1, v: 2, colour: 'red' };
  assert.deepEqual(model.predict({ colour: 'red', note: 'x', v: 2, u: 1 }), model.predict(row));
  assert.throws(() => model.predict([row, { u: 1, colour: 'red' }]), /row 2: the record has no field "v"/);
  assert.throws(() => model.predict([1, 2, 3]), /reads records/);
  const heard = [];
  const answer = model.predict({ u: null, v: 2, colour: 'teal' }, { onNote: (note) => heard.push(note) });
  assert.ok(Object.values(answer.probabilities).every(Number.isFinite));
  assert.match(answer.notes.join(' '), /"u": the cell is empty.*"colour": "teal" is new/);
  assert.deepEqual(heard, answer.notes);
});

test('stored scaling applies unchanged to rows of another range', async () => {
  const x = Array.from({ length: 32 }, (_, row) => [1000 + row]);
  const trained = await train(
    { x, y: x.map(([value]) => value / 2) },
    { ...QUICK, optimizer: 'sgd', epochs: 100 },
  );
  const answers = (await load(trained.toBytes())).predict([[2000], [3000]]);
  assert.deepEqual(
    answers.map(({ prediction }) => Math.round(prediction)),
    [1000, 1500],
  );
});

test('labels may be typed arrays, one column, or one-hot rows', async () => {
  const { x, y } = blobs([0, 1, 2]);
  const { weights } = await train({ x, y }, QUICK);
  const oneHot = y.map((label) => [0, 1, 2].map((at) => Number(at === label)));
  for (const form of [
    Uint8Array.from(y),
    y.map((label) => [label]),
    oneHot,
    { rows: 30, columns: 3, values: Float32Array.from(oneHot.flat()) },
  ]) {
    const model = await train({ x: x.map((row) => Float32Array.from(row)), y: form }, QUICK);
    assert.deepEqual(model.weights, weights);
    assert.equal(model.evaluate({ x, y }).accuracy, 1);
  }
});

test('several labels may be lists, delimited text, or rows of 0 and 1', async () => {
  const spellings = [
    [[], ['a'], ['a', 'b']],
    ['', 'a', 'b | a'],
    ['[]', "['a']", "['a', 'b']"],
    [[], [5], [5, 9]],
    [
      [0, 0],
      [1, 0],
      [1, 1],
    ],
  ];
  const models = await Promise.all(
    spellings.map((labels) =>
      train(blobs(labels), { ...QUICK, task: labels[0] === '' ? 'multilabel' : undefined }),
    ),
  );
  assert.deepEqual(
    models.map((model) => model.predict([0, 0, 1]).prediction),
    [
      ['a', 'b'],
      ['a', 'b'],
      ['a', 'b'],
      [5, 9],
      [0, 1],
    ],
  );
  for (const model of models) assert.deepEqual(model.weights, models[0].weights);
  const figures = models[0].evaluate({ x: [[0, 1, 0]], y: [['a', 'new']] });
  assert.deepEqual([figures.microF1, figures.exactMatch], [2 / 3, 0]);
});

test('arrays of numbers are several targets, answered as an array', async () => {
  const model = await train(
    blobs([
      [0.5, 100],
      [1.5, 300],
    ]),
    { ...QUICK, epochs: 100 },
  );
  const [small, large] = model.predict([0, 1]).prediction;
  assert.ok(Math.abs(small - 1.5) < 0.05 && Math.abs(large - 300) < 10);
  assert.throws(() => model.evaluate({ x: [[0, 1]], y: [[1, 2, 3]] }), /has 3 targets, but the model has 2/);
});

test('doubtful targets are named: ragged quantities, several columns of classes, a class for each row', async () => {
  await assert.rejects(
    train({ x: [[1], [2]], y: [[1.5, 2.5], [1.5]] }),
    /row 2, column "y": \[1.5\] does not fit/,
  );
  await assert.rejects(
    train(recordsFor('kind', 9), { target: ['kind', 'colour'] }),
    /one model for each column of classes/,
  );
  const keys = blobs(
    Array.from({ length: 31 }, (_, row) => `id${row}`),
    1,
  );
  assert.match((await train(keys, { ...QUICK, epochs: 1 })).notes[0], /31 classes in 31 rows/);
  assert.equal((await train(blobs([0.5, 1.5]), { ...QUICK, epochs: 1 })).task, 'regress');
});

test('a target with more classes than the limit is refused', async () => {
  const y = Array.from({ length: 5001 }, (_, row) => `id${row}`);
  await assert.rejects(train({ x: y.map((_, row) => [row]), y }), {
    name: 'LimitError',
    message: /5001 classes/,
  });
});

test('sparse rows and free text train, and predict one row or many', async () => {
  const x = {
    rows: 4,
    columns: 1000,
    offsets: Uint32Array.of(0, 1, 2, 3, 4),
    indices: Uint32Array.of(3, 900, 3, 900),
    values: Float32Array.of(5, 2, 4, 3),
  };
  assert.equal((await train({ x, y: [0, 1, 0, 1] }, QUICK)).evaluate({ x, y: [0, 1, 0, 1] }).accuracy, 1);
  const rows = Array.from({ length: 40 }, (_, at) => ({
    text: `my order number ${at} was ${at % 2 ? 'lovely and quick' : 'broken and late'}`,
    happy: at % 2 === 1,
  }));
  const model = await train(rows, { ...QUICK, target: 'happy' });
  const asked = [{ text: 'how lovely' }, { text: 'it came broken' }];
  assert.deepEqual(
    model.predict(asked).map(({ prediction }) => prediction),
    [true, false],
  );
  assert.deepEqual(model.predict(asked[1]), model.predict(asked)[1]);
});

test('a class that lists other classes gets a note about multilabel', async () => {
  const notesFor = async (y) => (await train({ x: y.map((_, at) => [at]), y }, QUICK)).notes.join();
  assert.match(await notesFor(['news', 'sport', 'news; sport']), /"news; sport" is taken as one class/);
  assert.doesNotMatch(await notesFor(['Bonn', 'Köln', 'Bonn, West']), /one class/);
});

test('in a record, a comma that could be a decimal mark is refused, not guessed at', async () => {
  const rows = Array.from({ length: 20 }, (_, at) => ({
    mass: 1 + (at % 7) * 500,
    size: at % 7 > 3 ? 'big' : 'small',
  }));
  const options = { target: 'size', preset: 'plain', epochs: 1 };
  const model = await train(rows, options);
  const ambiguous = /column "mass": "1,164" may have a decimal comma/;
  assert.throws(() => model.predict({ mass: '1,164' }), ambiguous);
  await assert.rejects(train([...rows, { mass: '1,164', size: 'small' }], options), ambiguous);
  assert.deepEqual(model.predict({ mass: '1,164.0' }), model.predict({ mass: 1164 }));
});
