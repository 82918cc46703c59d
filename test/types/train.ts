// Compiled, never run. Each `@ts-expect-error` fails the compilation if its line is accepted.
import { type Classification, load, type Model, train } from 'steepest';

type Same<A, B> = [A] extends [B] ? ([B] extends [A] ? (0 extends 1 & A ? false : true) : false) : false;
declare function typeOf<Actual>(value: Actual): { is<Expected>(same: Same<Actual, Expected>): void };

interface Penguin {
  species: 'Adelie' | 'Gentoo';
  island: string;
  mass: number | null;
  bill: number;
  adult: boolean;
  tagged: boolean;
  habits: ('dives' | 'slides')[];
  nest: { height: number };
}
declare const rows: Penguin[];
declare const row: Penguin;

const species = await train(rows, { target: 'species', ignore: ['tagged'], columns: { bill: 'number' } });
typeOf(
  species.predict({ island: 'Dream', mass: null, bill: 40, adult: true, habits: [], nest: { height: 1 } })
    .prediction,
).is<'Adelie' | 'Gentoo'>(true);
typeOf(species.predict(rows)[0].probabilities).is<{ Adelie: number; Gentoo: number }>(true);
typeOf(species.evaluate(rows).accuracy).is<number>(true);
typeOf((await train(rows, { from: species })).predict(row).prediction).is<'Adelie' | 'Gentoo'>(true);

typeOf((await train(rows, { target: 'adult' })).predict(row).prediction).is<boolean>(true);
typeOf((await train(rows, { target: 'mass' })).predict(row).prediction).is<number>(true);
typeOf((await train(rows, { target: 'mass', task: 'regress' })).evaluate(rows).rmse).is<number>(true);
typeOf((await train(rows, { target: 'nest.height', task: 'regress' })).test?.r2).is<number | undefined>(true);
typeOf((await train(rows, { target: 'habits' })).predict(row).prediction).is<('dives' | 'slides')[]>(true);
typeOf((await train(rows, { target: ['adult', 'tagged'] })).predict(row).prediction).is<
  ('adult' | 'tagged')[]
>(true);
typeOf((await train(rows, { target: ['mass', 'bill'], task: 'regress' })).predict(row).prediction).is<{
  mass: number;
  bill: number;
}>(true);

const matrix = await train({ x: [new Float32Array(2)], y: ['a'] }, { hidden: [] });
typeOf(matrix.predict([1, 2]).prediction).is<string>(true);
typeOf(matrix.predict([[1, 2]])[0].prediction).is<string>(true);
typeOf((await train({ x: [[1]], y: new Uint8Array(1) })).predict(new Float32Array(1)).prediction).is<number>(
  true,
);

const embedded = await train([{ embedding: [1, 2], intent: 'a' }], { target: 'intent' });
typeOf(embedded.predict({ embedding: new Float32Array(2) }).prediction).is<string>(true);

declare const loose: Record<string, unknown>[];
declare const column: string;
const untyped: Model = await train(loose, { target: column });
await train(JSON.parse('[]'), { target: 'anything' });
await train(rows, { resume: untyped.toBytes() });
typeOf((await load<Penguin, Classification<'yes' | 'no'>>(species.toBytes())).predict(rows[0]).prediction).is<
  'yes' | 'no'
>(true);

typeOf(species.predict(JSON.parse('[]') as ReturnType<typeof JSON.parse>[])[0].prediction).is<
  'Adelie' | 'Gentoo'
>(true);
await train(rows, { target: 'species', ...species.recipe });

declare const visits: {
  id: number;
  patientId: string;
  ward: string;
  weight: number;
  notes: string;
  dose: number;
  later?: number;
  ill: boolean;
}[];
const illness = await train(visits, {
  target: 'ill',
  split: { group: 'ward' },
  rowWeights: 'weight',
  columns: { notes: 'ignore', dose: 'number' },
});
typeOf(illness.predict({ dose: null }).prediction).is<boolean>(true);

// @ts-expect-error: the dose is needed
illness.predict({});
// @ts-expect-error: so are all but the target and the ignored column
species.predict({ island: 'Dream' });
// @ts-expect-error: no such column
await train(rows, { target: 'species', columns: { bil: 'number' } });
// @ts-expect-error: no such option
species.predict(row, { interval: 0.9 });
// @ts-expect-error: no such column
await train(rows, { target: 'specie' });
// @ts-expect-error: no such column
await train(rows, { target: 'species', ignore: ['iland'] });
// @ts-expect-error: records need a target
await train(rows, {});
// @ts-expect-error: no such optimizer
await train(rows, { target: 'species', optimizer: 'adma' });
// @ts-expect-error: not a number
await train({ x: [[1]], y: [1] }, { epochs: 'ten' });
// @ts-expect-error: no such option
await train(rows, { target: 'species', epoch: 3 });
// @ts-expect-error: a field of the wrong type
species.predict({ ...row, mass: 'heavy' });
// @ts-expect-error: no such field
species.predict({ ...row, iland: 'Dream' });
// @ts-expect-error: a classifier has no RMSE
species.evaluate(rows).rmse;
