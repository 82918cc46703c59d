// Small models that between them have every feature kind, task, target layout and primitive.

import assert from 'node:assert/strict';
import {
  ACTIVATIONS,
  columnIndex,
  concat,
  dense,
  embedding,
  layerNorm,
  loadDigits,
  logSoftmax,
  PRESETS,
  periodicEmbedding,
  select,
  sequential,
  silu,
  softplus,
  tanh,
  tensor,
  train,
} from 'steepest';
import { exportJs } from 'steepest/export';
import { Random } from '../../dist/core/random.js';

const WORDS = { fox: 'quick red den', owl: 'night wings hoot', cod: 'cold sea fins' };
const INPUTS = ['id', 'amount', 'tiny', 'when', 'member', 'colour', 'city', 'place', 'shape'];

/** Seeded rows of plain JSON, with some cells empty. */
export function shopRows(count, seed = 0) {
  const random = new Random(seed, 'zoo');
  const sometimes = (cell) => (random.below(8) === 0 ? null : cell);
  const draw = () => Math.round(1000 * random.normal()) / 1000;
  return Array.from({ length: count }, (_, at) => {
    const [u, v] = [draw(), draw()];
    const colour = ['red', 'green', 'café au lait'][random.below(3)];
    const kind = colour === 'red' ? 'fox' : u > 0 ? 'owl' : 'cod';
    return {
      id: at + 1,
      amount: sometimes(1e9 + 10 * u),
      tiny: 1e-12 * v,
      when: sometimes(new Date(1.6e12 + 60_000 * random.below(1e6)).toISOString()),
      member: sometimes(v > 0),
      colour: sometimes(colour),
      city: `city ${random.below(2) ? random.below(5) : random.below(200)}`,
      place: { north: draw() },
      shape: sometimes([u + 5, draw(), 100 * v]),
      review: sometimes(`${WORDS[kind]} seen on day ${random.below(9)}, quite ${colour}`),
      kind,
      grade: { fox: 3, owl: 7, cod: 40 }[kind],
      price: 5e6 + 1000 * (u - v),
      drift: 0.001 * v,
      corner: [u + 10, 3 * v],
      high: u > 0,
      red: colour === 'red',
      tags: [...(u > 0 ? ['high'] : []), ...(colour === 'red' ? ['red'] : [])],
    };
  });
}

const pick = (rows, names) => rows.map((row) => Object.fromEntries(names.map((name) => [name, row[name]])));

/** New rows, and some that are empty, unseen, spelled otherwise or far out of range. */
function probes(names) {
  const [first, ...rows] = shopRows(12, 1);
  const odd = [
    { ...Object.fromEntries(names.map((name) => [name, null])), place: null },
    { ...first, colour: 'mauve', city: 'nowhere', review: 'zzz' },
    { ...first, colour: ' red', amount: 1e9 + 90, tiny: -1e-11, when: '1969-07-20T20:17:00.000Z' },
    { ...first, colour: 'café au lait'.normalize('NFD') },
  ];
  return pick([...rows, ...odd], names);
}

export function tableProblem(target, options, inputs = INPUTS, count = 240) {
  const data = pick(shopRows(count), [...inputs, ...[target].flat()]);
  return { data, options: { target, ...options }, rows: probes(inputs) };
}

function matrixProblem(options, pack = (x) => x) {
  const vectors = (rows) =>
    rows.map(({ tiny, high, red, corner }) => [1e12 * tiny, +high, 7 * red, corner[0]]);
  const rows = shopRows(120);
  return {
    data: { x: pack(vectors(rows)), y: rows.map(({ kind }) => kind) },
    options,
    rows: vectors(shopRows(8, 1)),
  };
}

function toSparse(rows) {
  const entries = rows.map((row) => [...row.entries()].filter(([, value]) => value !== 0));
  let end = 0;
  return {
    rows: rows.length,
    columns: rows[0].length,
    offsets: Uint32Array.from([[], ...entries], ({ length }) => (end += length)),
    indices: Uint32Array.from(entries.flat(), ([index]) => index),
    values: Float32Array.from(entries.flat(), ([, value]) => value),
  };
}

/** A network that uses every primitive which a prediction may. */
function everyPrimitive(x, scope) {
  const mixing = scope.parameter('mixing', { rows: 4, columns: 4 }, (random) => random.normal());
  const gram = mixing.matmulTransposed(mixing.transpose()).div(mixing.abs().sum('column').add(1));
  const h = tanh(dense(4)(x, scope.child('first'))).matmul(gram);
  const order = tensor([3, 0, 9, -2]).broadcast(h);
  const stepped = x.floor().equal(0).add(columnIndex(4).mul(0.1)).add(h.take(order).detach());
  const smooth = softplus(h.neg()).add(h.square().add(1).sqrt().log()).sub(logSoftmax(h).exp());
  const mixed = select(x.greater(0), smooth, stepped).max(h.rowMax().sub(1)).max(0);
  return dense(3)(mixed, scope.child('last'));
}

function everyIndexing(x, scope) {
  const looked = embedding(5, 3)(x.slice(0, 1).mul(3), scope);
  const waves = periodicEmbedding(2, { frequencies: 3 })(x.take(tensor([3, 1])), scope);
  return sequential(layerNorm(), silu, dense(3))(concat(x.slice(1), looked, waves), scope);
}

/** Its category has enough values to be embedded, and for its table to be stored in 8 bits. */
function shopProblem(options) {
  const rows = Array.from({ length: 600 }, (_, at) => ({
    shop: `s${at % 300}`,
    size: at % 7,
    sales: (at % 5) + at / 600,
  }));
  return {
    data: rows,
    options: { target: 'sales', columns: { shop: 'category' }, ...options },
    rows: pick([...rows.slice(0, 20), { shop: 'new', size: 3 }], ['shop', 'size']),
  };
}

/** Rows whose cells are written as people write them, with a skewed price that is never negative. */
function listingRows(count, seed) {
  const random = new Random(seed, 'listings');
  return Array.from({ length: count }, (_, at) => {
    const [power, age, minute] = [40 + random.below(120), random.below(30), random.below(1440)];
    const two = (number) => String(number).padStart(2, '0');
    return {
      listed: new Date(Date.UTC(2022, 0, 1 + 3 * at + 400 * seed)).toISOString().slice(0, 10),
      power: at % 9 ? `${power} bhp` : `${power} kW`,
      age: at % 7 === 0 ? 'unknown' : at % 11 === 0 ? '<1' : at % 13 === 0 ? -999 : age,
      opens: `${two(Math.floor(minute / 60))}:${two(minute % 60)}`,
      drive: `${1 + random.below(3)}h ${random.below(60)}m`,
      sold: 1.7e9 + 3600 * random.below(5000),
      extras: ['abs', 'roof', 'tow bar', 'radio'].filter(() => random.below(2)).join('|'),
      price: at % 20 ? Math.round(Math.exp(power / 30 - age / 20)) : 0,
    };
  });
}

function listingProblem(inputs, options) {
  return {
    data: pick(listingRows(120, 0), [...inputs, 'price']),
    options: { target: 'price', task: 'regress', ...options },
    rows: pick(listingRows(30, 1), inputs),
  };
}

export const SMALL = { preset: 'plain', hidden: [6], epochs: 6, lr: 0.02 };
const AUTO = { hidden: [6], epochs: 6, lr: 0.02 };
const EMBEDDED = { ...AUTO, outOfFold: true, networks: 2, numberEmbedding: 2, categoryEmbedding: 8 };

/** Each has `data` and `options` for `train`, and raw `rows` to predict. */
export async function problems() {
  const digits = await loadDigits();
  const pixels = digits.train.columns[0].values;
  const images = Array.from({ length: 4 }, (_, row) => [...pixels.values.subarray(64 * row, 64 * row + 64)]);
  return {
    classify: tableProblem('kind', SMALL),
    'classify-auto': tableProblem('kind', AUTO),
    'classify-numbers': tableProblem('grade', { ...SMALL, numbers: 'bins', loss: 'binary-cross-entropy' }),
    'classify-booleans': tableProblem('high', { ...SMALL, numbers: 'robust', hidden: [] }),
    regress: tableProblem('price', AUTO),
    'regress-columns': tableProblem(['price', 'drift'], SMALL),
    'regress-vector': tableProblem('corner', { ...SMALL, task: 'regress' }),
    multilabel: tableProblem('tags', AUTO),
    'multilabel-columns': tableProblem(['high', 'red'], SMALL),
    text: tableProblem('kind', { ...SMALL, hidden: [], columns: { review: 'text' } }, ['review', 'tiny']),
    spellings: listingProblem(['listed', 'power', 'age', 'opens', 'drive', 'sold'], {
      ...AUTO,
      targetTransform: 'log',
      columns: { sold: 'date' },
      missing: ['n.a.'],
    }),
    tags: listingProblem(['extras', 'power'], SMALL),
    vectors: matrixProblem(SMALL),
    sparse: matrixProblem(SMALL, toSparse),
    custom: matrixProblem({ ...SMALL, hidden: undefined, network: everyPrimitive }),
    embedded: tableProblem('price', { ...EMBEDDED, inputDecay: 1 }),
    'embedded-text': tableProblem('kind', { ...EMBEDDED, columns: { review: 'text' } }, ['review', 'tiny']),
    quantized: shopProblem({ ...EMBEDDED, quantize: true, redact: false }),
    indexing: matrixProblem({ ...SMALL, hidden: undefined, network: everyIndexing }),
    images: {
      data: digits.train,
      options: { ...AUTO, target: digits.train.target, epochs: 2 },
      rows: images,
    },
  };
}

/** Every task under every activation, and as each preset would have it. */
export function variants() {
  const recipes = [
    ...ACTIVATIONS.map((activation) => [activation, { ...SMALL, hidden: [7, 5], epochs: 2, activation }]),
    ...PRESETS.map((preset) => [preset, { preset, epochs: 5, lr: 0.02 }]),
    ['averaged', { ...AUTO, networks: 3 }],
    ['lbfgs', { hidden: [], optimizer: 'lbfgs' }],
  ];
  return Object.fromEntries(
    ['kind', 'price', 'tags'].flatMap((target) =>
      recipes.map(([name, options]) => [`${target}-${name}`, tableProblem(target, options)]),
    ),
  );
}

/** The models of `problems` and of `more`, each with its rows. */
export async function trainZoo(more = {}) {
  const zoo = {};
  for (const [name, { data, options, rows }] of Object.entries({ ...(await problems()), ...more }))
    zoo[name] = { model: await train(data, options), rows };
  return zoo;
}

export const importJs = (model) => import(`data:text/javascript,${encodeURIComponent(exportJs(model).code)}`);

/** The numbers in an answer: its probabilities, or its values. */
export function numbersIn({ prediction, probabilities }, classes) {
  if (probabilities) return classes.map((label) => probabilities[label]);
  return typeof prediction === 'number' ? [prediction] : Object.values(prediction);
}

/** What 1 is to each output: a probability's range, or the spread of a target. */
export function unitsOf(model) {
  const { scales, classes } = model.targetSpec;
  return scales?.map(({ scale }) => scale) ?? classes.map(() => 1);
}

/** Gives the largest difference, in `unitsOf`, having checked that it is within `tolerance`. */
export function assertNumbersAgree(model, actual, expected, tolerance = 1e-5) {
  const units = unitsOf(model);
  assert.deepEqual(
    actual.map(({ length }) => length),
    expected.map(() => units.length),
  );
  const gaps = expected.flatMap((row, at) =>
    row.map((value, output) => Math.abs(actual[at][output] - value) / units[output]),
  );
  const largest = Math.max(...gaps);
  assert.ok(largest <= tolerance, `the numbers differ by up to ${largest}`);
  return largest;
}

/** Checks that answers have the same form, labels and notes, and numbers within `tolerance`. */
export function assertAnswersAgree(model, actual, expected, tolerance) {
  const form = ({ prediction, probabilities, notes }) =>
    probabilities
      ? { prediction, keys: Object.keys(probabilities), notes }
      : { type: typeof prediction, keys: Object.keys(prediction), notes };
  assert.deepEqual(actual.map(form), expected.map(form));
  const numbers = (answers) => answers.map((answer) => numbersIn(answer, model.classes));
  return assertNumbersAgree(model, numbers(actual), numbers(expected), tolerance);
}
