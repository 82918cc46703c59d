// What a model file and its exports give away of the rows.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { train } from 'steepest';
import { exportJs, exportOnnx } from 'steepest/export';
import { drawRows, LINEAR } from '../support/draws.js';

const SYLLABLES = ['ka', 'lo', 'mi', 'ren', 'tu', 'sa', 'vor', 'ne', 'dri', 'zu', 'pel', 'wa'];
const word = (random, length = 3) =>
  Array.from({ length }, () => SYLLABLES[random.below(SYLLABLES.length)]).join('');
const name = (random) => word(random).replace(/./, (first) => first.toUpperCase());
const digits = (random, count) => Array.from({ length: count }, () => 1 + random.below(9)).join('');

function filesOf(model, withOnnx = true) {
  const { code, types } = exportJs(model);
  const bytes = [model.toBytes(), ...(withOnnx ? [exportOnnx(model)] : [])];
  return [code, types, ...bytes.map((file) => Buffer.from(file).toString('latin1'))].join('\n').toLowerCase();
}

const PERSONAL = {
  name: (random) => `${name(random)} ${name(random)}`,
  seen_by: (random) => `${['Maria', 'John', 'Wei', 'Olga'][random.below(4)]} ${name(random)}`,
  passenger: (random) => `${name(random)}, Mr. ${name(random)}`,
  LastName: name,
  contact: (random) => `${word(random)}@example.org`,
  reach: (random) => `+44 20 ${digits(random, 4)} ${digits(random, 4)}`,
  mobile: (random) => Number(digits(random, 10)),
  ref: (random) => `${digits(random, 3)}-${digits(random, 2)}-${digits(random, 4)}`,
  national_id: (random) => Number(digits(random, 9)),
  home: (random) => `${digits(random, 2)} ${name(random)} Street`,
  patient: (random) => `${name(random)} ${name(random)}`.toUpperCase(),
  met: (random) => `${['maria', 'john', 'wei', 'olga'][random.below(4)]} ${word(random)}`,
  name_first: name,
  copies: (random) => `${word(random)}@example.org; ${word(random)}@example.com`,
  aliases: (random) => [`${word(random)}@example.org`],
  either: (random) =>
    random.below(2) ? `${word(random)}@example.org` : `07${digits(random, 3)} ${digits(random, 6)}`,
  phone_home: (random) => Number(digits(random, 10)),
  password: (random) => word(random) + digits(random, 2),
  wohnort: (random) => `${name(random)}straße ${digits(random, 2)}`,
  host: (random) => `2001:db8::${digits(random, 4)}:${digits(random, 3)}`,
};

test('columns that identify a person are left out and named, even where each person has many rows', async () => {
  const people = drawRows(40, 1, (random) =>
    Object.fromEntries(Object.entries(PERSONAL).map(([key, make]) => [key, make(random)])),
  );
  const rows = drawRows(240, 2, (random, at) => ({
    ...people[at % 40],
    dose: random.normal(),
    y: at % 40 < 20,
  }));
  const model = await train(rows, { target: 'y', ...LINEAR, test: rows.slice(0, 20) });
  assert.deepEqual(
    model.features.features.map((feature) => feature.name),
    ['dose'],
  );
  assert.match(
    model.notes.join('\n'),
    /"name", "seen_by", .* and 15 more identify people, and were left out/,
  );
  const files = filesOf(model);
  for (const cell of people.flatMap(Object.values))
    assert.ok(!files.includes(String(cell).toLowerCase()), cell);

  const kept = await train(rows, { target: 'y', ...LINEAR, columns: { contact: 'category' } });
  assert.ok(kept.evaluate(rows).accuracy > 0.95);
  assert.equal((await train(rows, { target: 'y', ...LINEAR, redact: false })).features.leftOut.length, 0);
});

test('columns that only sound personal stay', async () => {
  const rows = drawRows(200, 3, (random, at) => ({
    name: `Rover ${['City', 'Sport'][at % 2]} ${1 + (at % 9)}.6 GTI`,
    email: `please send the ${word(random, 1)} report by noon`,
    phone: at % 2 ? 'yes' : 'no',
    city: ['New York', 'San Jose', 'Las Vegas', 'El Paso'][at % 4],
    place: ['San Jose', 'Santa Maria', 'St. Paul', 'San Luis', 'New York'][at % 5],
    title: `${name(random)} ${name(random)}`,
    brand: ['John Deere', 'Tom Ford', 'Michael Kors', 'Hugo Boss', 'Paul Smith'][at % 5],
    has_first_name: 'YN'[at % 2],
    company_legal_name: ['Acme Inc', 'Foo Ltd'][at % 2],
    app_version: `2.1.20.${10 + (at % 6)}`,
    card: ['visa', 'amex'][at % 2],
    y: random.normal(),
  }));
  const { features, columns } = await train(rows, { target: 'y', ...LINEAR });
  assert.deepEqual(features.leftOut, []);
  assert.equal(columns.find((column) => column.name === 'app_version').kind, 'category');
});

test('among many categories, one in under five rows is not stored, and neither is a new one from the test rows', async () => {
  const rows = drawRows(200, 4, (random, at) => ({
    illness: at < 180 ? `common-${at % 30}` : `secret-${at % 5}`,
    y: at === 0 ? 'rare-class' : random.below(2) ? 'a' : 'b',
  }));
  const model = await train(rows, { target: 'y', ...LINEAR, test: [{ illness: 'secret-new', y: 'a' }] });
  const files = filesOf(model);
  assert.deepEqual(
    ['secret', 'common-7', 'rare-class'].map((text) => files.includes(text)),
    [false, true, true],
  );
});

test('texts give away no rare word, address or long number, and rare words still count', async () => {
  const secrets = [
    'hunter2pass',
    'zebrawood',
    'ann@example.org',
    '4111 1111 1111 1111',
    'https://example.org/reset?key=abc',
    '12 Baker Street',
  ];
  const rows = drawRows(120, 5, (random, at) => ({
    text: `thanks for the ${word(random, 1)} order ${at < 2 ? secrets[at] : at % 3 ? '' : secrets[2 + (at % 4)]}`,
    y: at < 2 ? 'leak' : 'fine',
  }));
  const model = await train(rows, { target: 'y', ...LINEAR, weightDecay: 1e-4 });
  const files = filesOf(model, false);
  for (const piece of [
    'hunter',
    'ter2',
    'zebra',
    '"ebr',
    'example.org',
    '"example"',
    '4111 ',
    '"4111',
    'baker',
  ])
    assert.ok(!files.includes(piece), piece);
  const { words } = model.features.features[0];
  assert.deepEqual(words.filter((term) => term.startsWith('<')).sort(), [
    '<address>',
    '<email>',
    '<number>',
    '<url>',
  ]);
  assert.deepEqual(
    model
      .predict([{ text: 'zebrawood order' }, { text: 'oakwood order' }])
      .map(({ prediction }) => prediction),
    ['leak', 'fine'],
  );
  assert.deepEqual(...['bob@example.com', secrets[2]].map((text) => model.predict({ text })));
});

test('a rare word after a number is not stored, and its rows can still be predicted', async () => {
  const rows = Array.from({ length: 200 }, (_, at) => ({
    weight: `${40 + at / 4} ${at === 7 ? 'zebrawood' : at % 10 === 0 ? 'kmpl' : 'kg'}`,
    y: at > 100 ? 'heavy' : 'light',
  }));
  const model = await train(rows, { target: 'y', ...LINEAR });
  assert.doesNotMatch(filesOf(model), /zebrawood/);
  assert.match(filesOf(model), /kmpl/);
  assert.equal(model.predict(rows[7]).prediction, 'light');
  assert.throws(() => model.predict({ weight: '50 furlong' }), /furlong/);
});
