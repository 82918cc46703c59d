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

const species = await train(rows, { target: 'species', ignore: ['tagged'], columns: { bill: 'number' } });
typeOf(species.predict({ island: 'Dream', mass: 3750 }).prediction).is<'Adelie' | 'Gentoo'>(true);
typeOf(species.predict(rows)[0].probabilities).is<{ Adelie: number; Gentoo: number }>(true);
typeOf(species.evaluate(rows).accuracy).is<number>(true);
typeOf((await train(rows, { from: species })).predict({}).prediction).is<'Adelie' | 'Gentoo'>(true);

typeOf((await train(rows, { target: 'adult' })).predict({}).prediction).is<boolean>(true);
typeOf((await train(rows, { target: 'mass' })).predict({}).prediction).is<number>(true);
typeOf((await train(rows, { target: 'mass', task: 'regress' })).evaluate(rows).rmse).is<number>(true);
typeOf((await train(rows, { target: 'nest.height', task: 'regress' })).test?.r2).is<number | undefined>(true);
typeOf((await train(rows, { target: 'habits' })).predict({}).prediction).is<('dives' | 'slides')[]>(true);
typeOf((await train(rows, { target: ['adult', 'tagged'] })).predict({}).prediction).is<
  ('adult' | 'tagged')[]
>(true);
typeOf((await train(rows, { target: ['mass', 'bill'], task: 'regress' })).predict({}).prediction).is<{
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
species.predict({ mass: 'heavy' });
// @ts-expect-error: no such field
species.predict({ iland: 'Dream' });
// @ts-expect-error: a classifier has no RMSE
species.evaluate(rows).rmse;
