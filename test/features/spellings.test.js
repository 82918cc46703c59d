// A column reads as its clean twin does, however people wrote it.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { load, readCsv, train } from 'steepest';
import { exportJs } from 'steepest/export';
import { drawRows, LINEAR } from '../support/draws.js';

const two = (number) => String(number).padStart(2, '0');
const fit = (rows, options) => train(rows, { target: 'y', ...LINEAR, ...options });
const importJs = (model) => import(`data:text/javascript,${encodeURIComponent(exportJs(model).code)}`);

function asCsv(rows, options) {
  const line = (cells) => cells.map((cell) => `"${String(cell ?? '').replaceAll('"', '""')}"`).join(';');
  const text = [Object.keys(rows[0]), ...rows.map(Object.values)].map(line).join('\n');
  return readCsv(new TextEncoder().encode(text), options);
}

/** Checks that a model of `written` cells answers as one of `clean` cells does: from a file, once saved, and exported. */
async function assertTwins(values, targetOf, clean, written, options) {
  const [twin, rows] = [clean, written].map((spell) =>
    values.map((value) => ({ x: spell(value), z: Math.sin(value) > 0, y: Math.round(targetOf(value)) })),
  );
  const settings = { task: 'regress', split: 'random' };
  const expected = (await fit(twin, settings)).predict(twin).map(({ prediction }) => prediction);
  const model = await load((await fit(await asCsv(rows), { ...settings, ...options })).toBytes());
  const answers = [
    model.predict(rows),
    model.predict(await asCsv(rows, { schema: model.schema })),
    (await importJs(model)).predict(rows),
  ];
  for (const some of answers) {
    const gap = Math.max(...some.map(({ prediction }, row) => Math.abs(prediction - expected[row])));
    assert.ok(gap < 0.5, `${JSON.stringify(rows[0].x)}: ${model.columns[0].kind}, off by ${gap}`);
  }
}

test('numbers with a unit or a currency', async () => {
  const values = drawRows(80, 1, (random) => random.below(3000) - 500);
  const grouped = (value, locale) => Math.abs(value).toLocaleString(locale, { minimumFractionDigits: 2 });
  const spellings = [
    (value) => `${value} bhp`,
    (value) => `${value}CC`,
    (value) => `${value} km/h`,
    (value) => `${value} sq ft`,
    (value) => `${value}°C`,
    (value) => `${value} L/100km`,
    (value) => `${value} kg/m^2`,
    (value) => `${value} miles per hour`,
    (value) => `${value}e+0 mol`,
    (value) => `${value} out of 100 points`,
    (value) => `${value},- €`,
    (value) => `approx. ${value} kg`,
    (value) => `${value} ± 3`,
    (value) => String(value).replace('-', '–'),
    (value) => String(value).replace(/\d/g, (digit) => '０１２３４５６７８９'[digit]),
    (value) => `${Math.abs(value)}.00${value < 0 ? '-' : ''}`,
    (value) => (value > 1000 ? `$${value / 1000}M` : `$${value}K`),
    (value) => (value > 1000 ? `${value / 1000} kilograms` : `${value} grams`),
    (value) => `USD ${value < 0 ? '-' : ''}${grouped(value, 'en')}`,
    (value) => `${value < 0 ? '-' : ''}R$ ${grouped(value, 'de')}`,
    (value) => `${value < 0 ? '-' : ''}${grouped(value, 'de')} zł`,
    (value) => (value < 0 ? ` $ (${grouped(value, 'en')})` : ` $ ${grouped(value, 'en')} `),
    (value) => (value > 1000 ? `${value / 1000} kg` : `${value} g`),
    (value) => (value > 1000 ? `${value / 1000}K` : String(value)),
  ];
  for (const spell of spellings) await assertTwins(values, Number, Number, spell);
});

test('amounts in two units', async () => {
  const values = drawRows(80, 21, (random) => 48 + random.below(36));
  for (const spell of [
    (value) => `${Math.floor(value / 12)}'${value % 12 ? `${value % 12}"` : ''}`,
    (value) => `${Math.floor(value / 12)} ft ${value % 12} in`,
    (value) => `${Math.floor(value / 16)} lb ${value % 16} oz`,
  ])
    await assertTwins(values, Number, Number, spell);
});

test('bounds in words read as their signs do, with a unit too', async () => {
  const values = drawRows(80, 22, (random) => random.below(60));
  const bounded = (low, high) => (value) => (value < 8 ? low : value > 50 ? high : `${value} kg`);
  await assertTwins(values, Number, bounded('<8 kg', '50+ kg'), bounded('less than 8 kg', '50 or more kg'));
});

test('mixed units and currencies are never merged in silence', async () => {
  for (const [first, second] of [
    [(n) => `${n} kmpl`, (n) => `${n} km/kg`],
    [(n) => `$${n}`, (n) => `€${n}`],
  ]) {
    const rows = drawRows(700, 2, (_, at) => ({
      x: (at < 600 ? first : second)(at + 0.5),
      y: at + (at < 600 ? 0.5 : 500),
    }));
    const model = await fit(await asCsv(rows), { weightDecay: 1e-9 });
    assert.match(model.notes[0], /Column "x": it mixes units that cannot be converted/);
    assert.ok(model.evaluate(rows).rmse < 1);
    assert.throws(() => model.predict({ x: '5 mpg' }), /"5 mpg" has a unit that training did not/);
  }
});

test('names that hold digits stay categories', async () => {
  for (const spell of [
    (n) => `S${n}`,
    (n) => `Room ${n}`,
    (n) => `${n}th`,
    (n) => `${n}${'ABCDEF'[n % 6]}`,
    (n) => `${n}${'AB'[n % 2]}`,
    (n) => `${10 * n}-${10 * n + 9}`,
    (n) => `(${n}, ${n + 1}]`,
    (n) => `[${n}, ${n + 1})`,
    (n) => JSON.stringify({ a: n % 3, b: n % 5 }),
  ]) {
    const model = await fit(
      drawRows(150, 3, (random, at) => ({ x: spell(4 + (at % 15)), y: random.normal() })),
    );
    assert.equal(model.columns[0].kind, 'category', spell(5));
  }
});

test('words and bounds among numbers are flags, and the numbers stay numbers', async () => {
  const special = { 0: ['pending', 500], 1: ['Refused', -500], 2: ['<1', -100], 3: ['90+', 400] };
  const rows = drawRows(200, 4, (_, at) => {
    const [x, y] = special[at % 20] ?? [at / 3, at];
    return { x: String(x), y: y + 0.5 };
  });
  const model = await fit(rows, { weightDecay: 1e-9 });
  assert.match(model.columns[0].detail, /flags for "<", ">", "pending", "refused"/);
  assert.ok(model.evaluate(rows).rmse < 1);
  assert.deepEqual(model.predict({ x: 'lost' }).notes, [
    'Column "x": "lost" is new or was rare in training.',
  ]);
  assert.throws(() => model.predict({ x: '12o' }), /"12o" is not a finite number/);
});

test('a spike far from the other values is missing, in a target too, unless the kind is set', async () => {
  const values = drawRows(200, 5, (random) => Math.round(50 + 10 * random.normal()));
  for (const sentinel of [-999, -999.25, -200, 9999, -32768]) {
    await assertTwins(
      values,
      Number,
      (value) => (value % 5 ? value : null),
      (value) => (value % 5 ? value : sentinel),
    );
  }
  const rows = values.map((x, at) => ({ x: at % 9 ? x : -999, z: x + 0.5, y: at % 25 ? 2 * x + 0.5 : -999 }));
  const model = await fit(rows, { test: rows });
  assert.match(model.columns[0].detail, /-999 taken as missing/);
  assert.match(model.notes[0], /The target "y" is -999 in 8 rows/);
  assert.ok(model.test.rows === 192 && model.test.r2 > 0.99);
  const told = await fit(rows, { columns: { x: 'number', y: 'number' }, test: rows });
  assert.deepEqual([told.features.features[0].sentinels, told.test.rows], [undefined, 200]);
});

test('ordinary extremes are no sentinels', async () => {
  const columns = [
    (at) => (at % 2 ? 0 : 1000 + at),
    (at) => (at % 3 ? -1 : at),
    (at) => Math.min(999, 9 * at),
    (at) => (at % 40) - 20,
    (at) => [4.99, 9.99, 14.99, 99.99][at % 4],
  ];
  for (const make of columns) {
    const model = await fit(drawRows(200, 6, (random, at) => ({ x: make(at), y: random.normal() })));
    assert.equal(model.features.features[0].sentinels, undefined);
  }
});

test('`missing` names other spellings, and the model remembers them', async () => {
  const rows = drawRows(60, 7, (_, at) => ({
    x: at % 10 ? at % 7 : 'n.a.',
    c: at % 4 ? 'ab'[at % 2] : 'unk',
    y: at % 15 ? 'ab'[at % 2] : 'NA',
  }));
  assert.match((await fit(rows)).notes.join('\n'), /"NA" is taken as one of the classes/);
  const model = await load((await fit(rows, { missing: ['n.a.', 'unk', 'NA', 6] })).toBytes());
  assert.deepEqual(
    [model.classes, model.columns.map(({ kind }) => kind)],
    [
      ['a', 'b'],
      ['number', 'category'],
    ],
  );
  const empty = model.predict({ x: null, c: null });
  assert.deepEqual([model.predict({ x: 'n.a.', c: 'unk' }), model.predict({ x: 6, c: '' })], [empty, empty]);
  assert.equal(model.evaluate(await asCsv(rows, { schema: model.schema })).rows, 56);
  assert.deepEqual((await asCsv(rows, { missing: ['unk'] })).columns[1].dictionary, ['b', 'a']);
});

test('dates and times, by the local time that each cell states', async () => {
  const times = drawRows(80, 8, (random) => Date.UTC(2024, 0, 1) + 1000 * random.below(3e7));
  const hourly = (time) => 100 * Math.sin((2 * Math.PI * time) / 864e5) + time / 1e9;
  const iso = (time) => new Date(time).toISOString().slice(0, 19);
  const parts = (time) => new Date(time).toUTCString().replace(',', '').split(' ');
  const spellings = [
    (time) => iso(time).replace(/[-:]/g, ''),
    (time) => iso(time).replace(/\D/g, ''),
    (time) => `${iso(time)}${time % 2000 ? '-08:00' : '+0930'}`,
    (time) => `${iso(time).replace('T', ' ')} PST`,
    (time) => iso(time).replaceAll('-', ':').replace('T', ' '),
    (time) => iso(time).replaceAll(':', '-').replace('T', '_'),
    (time) => iso(time).split('T').reverse().join(' '),
    (time) => `${iso(time)}+01:00[Europe/Paris]`,
    (time) => new Date(time).toUTCString().replace('GMT', '-0800 (PST)'),
    ...[
      ([weekday, day, month, year, clock]) => `${weekday} ${month} ${day} ${clock} +0000 ${year}`,
      ([weekday, day, month, year, clock]) =>
        `${weekday} ${month} ${day.replace(/^0/, ' ')} ${clock} ${year}`,
      ([weekday, day, month, year, clock]) =>
        `${weekday} ${month} ${day} ${year} ${clock} GMT+0100 (Central European Time)`,
      ([, day, month, year, clock]) => `[${day}/${month}/${year}:${clock} +0200]`,
      ([, day, month, year, clock]) => `${day}${month.toUpperCase()}${year}:${clock}`,
      ([, day, month, year, clock]) => `${month}  ${day} ${year}  ${clock}`,
      ([, day, month, year, clock]) => `${day}th of ${month} ${year} ${clock}`,
      ([, day, month, year, clock]) =>
        `${day}-${month}-${year} ${clock.slice(0, 2) % 12 || 12}${clock.slice(2).replaceAll(':', '.')}.000 ${clock < '12' ? 'AM' : 'PM'}`,
    ].map((spell) => (time) => spell(parts(time))),
  ];
  for (const spell of spellings) await assertTwins(times, hourly, iso, spell);
  for (const unit of [1000, 1])
    await assertTwins(times, hourly, iso, (time) => time / unit, { columns: { x: 'date' } });
  const day = (time) => iso(time).slice(0, 10);
  for (const spell of [
    (time) => Number(day(time).replaceAll('-', '')),
    (time) => parts(time).slice(1, 4).join(''),
    (time) => day(time).split('-').reverse().join('. '),
    (time) => `${day(time)}Z`,
  ])
    await assertTwins(times, (time) => time / 1e8, day, spell);
});

test('a month, a quarter or a week is its first day, and a date of zeros is missing', async () => {
  const steps = drawRows(80, 23, (random) => random.below(40));
  const year = (step) => 2010 + (step >> 2);
  const month = (step) => two(1 + 3 * (step % 4));
  const first = (step) => `${year(step)}-${month(step)}-01`;
  for (const spell of [
    (step) => `${year(step)}/${month(step)}`,
    (step) => `${month(step)}/${year(step)}`,
    (step) => `${year(step)}M${month(step)}`,
    (step) => `${['Jan', 'Apr', 'Jul', 'Oct'][step % 4]}-${year(step) - 2000}`,
    (step) => `${year(step)}-Q${1 + (step % 4)}`,
    (step) => `Q${1 + (step % 4)} ${year(step)}`,
  ])
    await assertTwins(steps, Number, first, spell);
  const model = await fit(steps.map((step) => ({ x: first(step), y: step + 0.5 })));
  for (const [x, clean] of [
    ['2015-W01', '2014-12-29'],
    ['2015-W53-7', '2016-01-03'],
    ['0000-00-00', null],
  ])
    assert.deepEqual(model.predict({ x }), model.predict({ x: clean }));
});

test('a Unix time that no date can hold is an error in training, and not in the saved file', async () => {
  const rows = drawRows(40, 24, (_, at) => ({ x: at === 5 ? 1e15 : 1.6e9 + 1e5 * at, y: at / 2 }));
  await assert.rejects(fit(rows, { columns: { x: 'date' } }), /row 6, .*"1000000000000000" is not a date/);
});

test('a Date is read in the zone of the training cells, and the year 1 is not 1901', async () => {
  const rows = drawRows(80, 9, (random) => {
    const hour = random.below(24);
    return { x: `2024-03-${10 + random.below(19)}T${two(hour)}:00-08:00`, y: Math.sin(hour / 4) };
  });
  const model = await fit(rows);
  assert.deepEqual(model.predict({ x: new Date(rows[0].x) }), model.predict(rows[0]));
  const [first, later] = ['0001-01-01', '1901-01-01'].map((x) => model.predict({ x }).prediction);
  assert.ok(Math.abs(first - later) > 1);
});

test('times of day and lengths of time', async () => {
  const seconds = drawRows(80, 10, (random) => 60 * random.below(1440));
  const split = (value) => [Math.floor(value / 3600), Math.floor(value / 60) % 60];
  const clock = (value) => split(value).map(two).join(':');
  const twelveHour = (value) =>
    `${split(value)[0] % 12 || 12}:${two(split(value)[1])} ${value < 43_200 ? 'a.m.' : 'PM'}`;
  const wave = (value) => 100 * Math.sin((2 * Math.PI * value) / 86_400);
  for (const spell of [clock, (value) => `${clock(value)}:00`, twelveHour])
    await assertTwins(seconds, wave, (value) => `2024-01-01 ${clock(value)}`, spell);
  const lengths = [
    (value) => `${clock(3 * value)}:00`,
    (value) => `${Math.floor(value / 43_200)} days ${clock((2 * value) % 86_400)}:00`,
    (value) => `${Math.floor(value / 43_200)}.${clock((2 * value) % 86_400)}:00`,
    (value) => clock(value).replace(':', 'h'),
    (value) => `PT${split(value)[0]}H${split(value)[1]}M`,
    (value) => `${split(value)[0]}h ${split(value)[1]}m`,
    (value) => `${split(value)[0]} hours and ${split(value)[1]} minutes`,
  ];
  for (const spell of lengths) await assertTwins(seconds, (value) => value / 60, Number, spell);
  const songs = await fit(seconds.map((y) => ({ track_length: clock(y), y })));
  assert.equal(songs.columns[0].kind, 'number');
});

test("two-digit years follow their column's range, or get a message", async () => {
  const years = drawRows(80, 11, (random) => 1940 + random.below(62));
  const [full, short] = [0, 2].map((cut) => (year) => `07/24/${String(year).slice(cut)}`);
  await assertTwins(years, Number, full, short);
  const model = await fit(
    years.map((y) => ({ x: full(y), y })),
    { task: 'regress' },
  );
  assert.deepEqual(model.predict({ x: short(1945) }), model.predict({ x: full(1945) }));
  const wide = await fit(
    years.map((y, at) => ({ x: full(y - (at % 2) * 100), y })),
    { task: 'regress' },
  );
  assert.throws(() => wide.predict({ x: short(1945) }), /could be in either of two centuries/);
});

test('a test file may settle the order of day and month, and a lone cell says why it cannot', async () => {
  const model = await fit(drawRows(40, 12, (_, at) => ({ x: `2024-${two(1 + (at % 12))}-15`, y: at / 2 })));
  const table = await asCsv([{ x: '06/02/2024' }, { x: '25/02/2024' }]);
  assert.deepEqual(model.predict(table)[0], model.predict({ x: '2024-02-06' }));
  assert.throws(
    () => model.predict({ x: '06/02/2024' }),
    /could have the day or the month first, and training did not show/,
  );
});

test('whole numbers are categories if their name or the target says so, and amounts stay', async () => {
  const effects = drawRows(60, 13, (random) => random.normal());
  const rows = drawRows(2000, 14, (random) => {
    const [zip, a, b, c, age] = [0, 0, 0, 0, 0].map(() => random.below(60));
    const y = effects[a] + Math.sin(b / 6) + effects[age] + 0.3 * random.normal();
    return { zip: 98_000 + zip, a: 1000 + 7 * a, b, c, age, week_no: 1 + random.below(52), y };
  });
  const { columns } = await fit(rows);
  assert.deepEqual(
    columns.map(({ kind }) => kind),
    ['category', 'category', 'number', 'number', 'number', 'number'],
  );
});

test('lists of tags', async () => {
  const TAGS = ['drama', 'sci-fi', 'film noir', 'war', 'sport'];
  const masks = drawRows(100, 15, (random) => 1 + random.below(31));
  const tags = (mask) => TAGS.filter((_, at) => (mask >> at) & 1);
  const quoted = (mask) => tags(mask).map((tag) => `'${tag}'`);
  const spellings = [
    ...['|', '; ', ', '].map((sign) => (mask) => tags(mask).join(sign)),
    (mask) => JSON.stringify(tags(mask)),
    (mask) => `(${quoted(mask).join(', ')},)`,
    (mask) => `c(${quoted(mask).join(', ')})`,
    (mask) =>
      tags(mask)
        .map((tag) => `#${tag.replace(' ', '')}`)
        .join(' '),
    (mask) => `[${quoted(mask).join(', ')}]`,
    (mask) => `[${quoted(mask).join(' ')}]`,
    (mask) => `{${tags(mask).join().replace('film noir', '"film noir"')}}`,
  ];
  for (const spell of spellings) await assertTwins(masks, Number, tags, spell);
  const places = drawRows(100, 16, (random) => ({
    x: `${['Paris', 'Rome', 'Troy'][random.below(3)]}, ${['Ohio', 'Texas'][random.below(2)]}`,
    y: random.normal(),
  }));
  assert.equal((await fit(places)).columns[0].kind, 'category');
});

test('vectors as NumPy, PyTorch and PostgreSQL print them', async () => {
  const values = drawRows(60, 17, (random) => random.below(1000));
  const items = (value) => [value / 8 + 0.0625, -(value % 7), 0.5, 1e-5 * (value % 3)];
  const spellings = [
    (value) => `[ ${items(value).join('  ').replace('0.5 ', '0.5\n')}]`,
    (value) => items(value).join(' '),
    (value) => `{${items(value)}}`,
    (value) => `c(${items(value).join(', ')})`,
    (value) =>
      `[${items(value)
        .map((item) => `np.float64(${item})`)
        .join(', ')}]`,
    (value) => JSON.stringify([items(value).slice(0, 2), items(value).slice(2)]),
    (value) => `tensor([${items(value).join(', ')}], dtype=torch.float32)`,
  ];
  for (const spell of spellings) await assertTwins(values, Number, items, spell);
  await assert.rejects(
    fit(values.map((y) => ({ x: `[${y / 8} 0.2 ... 0.3]`, y }))),
    /is cut short by "\.\.\."/,
  );
});

test('labels parted by spaces, yes and no in any spelling, and a target with a unit', async () => {
  const draws = drawRows(100, 18, (random) => ({ a: random.normal(), b: random.normal() }));
  const rows = (target) => draws.map((row) => ({ ...row, y: target(row) }));
  const spaced = rows(({ a, b }) => [a > 0 && 'big', b > 0 && 'old'].filter(Boolean).join(' '));
  const labels = await fit(spaced, { task: 'multilabel', test: spaced });
  assert.ok(String(labels.classes) === 'big,old' && labels.test.microF1 > 0.95);
  const flags = await fit(rows(({ a }) => (a > 0 ? 'True' : 'False')));
  for (const [yes, no] of [
    [1, 0],
    ['Yes', 'No'],
    [true, false],
  ])
    assert.ok(flags.evaluate(rows(({ a }) => (a > 0 ? yes : no))).accuracy > 0.95);
  const priced = rows(({ a }) => `USD ${(100 + 10 * a).toFixed(2)}`);
  assert.ok((await fit(priced, { test: priced })).test.r2 > 0.99);
});

test('a target of printed vectors, or of minutes and seconds, is a regression', async () => {
  const rows = (target) => drawRows(100, 25, (_, x) => ({ x, y: target(x) }));
  for (const [target, expected] of [
    [(x) => `[${x / 4} ${-x / 2}]`, [10, -20]],
    [(x) => `{${x / 4},${-x / 2}}`, [10, -20]],
    [(x) => `${2 + Math.floor(x / 60)}:${two(x % 60)}`, [160]],
  ]) {
    const model = await load((await fit(rows(target), { weightDecay: 1e-9 })).toBytes());
    assert.deepEqual([model.predict({ x: 40 }).prediction].flat().map(Math.round), expected);
  }
});

test('emoticons are words', async () => {
  const FACES = [':)', ':-(', '(:', ":'(", ';D', ':/', '<3', '-_-'];
  const rows = drawRows(80, 19, (_, at) => ({
    x: `the room was ${['ok', 'big', 'near'][at % 3]}${at % 8 === 0 ? '' : ' '}${FACES[at % 8]} see you`,
    y: at % 2 === 0,
  }));
  assert.equal((await fit(rows, { test: rows })).test.accuracy, 1);
});

test('a column that looks like numbers but became categories is named first', async () => {
  const rows = drawRows(300, 20, (random, at) => ({
    size: at % 4 ? String(at % 40) : `${at % 7}-${9 + (at % 7)}`,
    y: random.normal(),
  }));
  const { notes } = await fit(rows, { test: rows.map((row, at) => ({ ...row, y: Math.cos(at) })) });
  assert.match(
    notes[0],
    /Column "size" looks like numbers, but was read as categories, since cells such as the one in row 1/,
  );
  assert.match(
    notes.at(-1),
    /no better than guessing.*Check first that each column was read as the right kind/,
  );
});
