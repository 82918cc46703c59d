// Small stand-ins for the files that the manual's snippets name.

import { encode } from 'fast-png';
import { train } from 'steepest';
import { writeSafetensors } from '../../dist/model/file/safetensors.js';
import { idx, npy } from './files.js';

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const csv = (rows) => [Object.keys(rows[0]), ...rows.map(Object.values)].join('\n');

// Under ten rows, training rehearses nothing and so is quick.
const penguins = times(8, (at) => ({
  id: at + 1,
  island: ['Dream', 'Biscoe'][at % 2],
  mass: 3500 + 1400 * (at % 2) + ((at * 37) % 400),
  sex: ['female', 'male', ''][at % 3],
  species: ['Adelie', 'Gentoo'][at % 2],
}));

const tickets = times(24, (at) => ({
  message: `${['I want a refund of invoice', 'The app will not start on phone'][at % 2]} ${at}${at % 3 ? '' : ' right now'}`,
  team: ['billing', 'support'][at % 2],
  tags: ['billing', 'crash'][at % 2] + (at % 3 ? '' : ';urgent'),
}));

const vectors = times(20, (at) => [at % 2, 1 - (at % 2), Math.sin(at)]).flat();
const intents = times(20, (at) => ['refund', 'delivery'][at % 2]).join('\n');

function drawing(shape, side, radius) {
  const distance = shape === 'circle' ? Math.hypot : Math.max;
  const offset = (position) => Math.abs((position + 0.5) / side - 0.5);
  const pixel = (at) => (distance(offset(at % side), offset(Math.floor(at / side))) < radius ? 255 : 0);
  return encode({ width: side, height: side, channels: 1, data: Uint8Array.from(times(side ** 2, pixel)) });
}

const shapes = ['circle', 'square'].flatMap((shape) =>
  times(4, (at) => [`shapes/${shape}/${at}.png`, drawing(shape, 32, 0.38 + at / 100)]),
);

/** A folder with the name of a named set is read in its place. */
export const standInFor = (name) =>
  Object.fromEntries(
    ['train', 't10k'].flatMap((part) => [
      [
        `${name}/${part}-images-idx3-ubyte`,
        idx(
          [8, 4, 4],
          times(128, (at) => (at * 37) % 256),
        ),
      ],
      [
        `${name}/${part}-labels-idx1-ubyte`,
        idx(
          [8],
          times(8, (at) => at % 4),
        ),
      ],
    ]),
  );

const network = writeSafetensors({
  metadata: { network: 'Sequential(\n  (0): Linear(in_features=2, out_features=3, bias=False)\n)' },
  tensors: new Map([['0.weight', { shape: [3, 2], values: Float32Array.of(1, 0, 0, 1, -1, -1) }]]),
});

export const SAMPLES = {
  'penguins.csv': csv(penguins),
  'test.csv': csv(penguins.slice(0, 4)),
  'new-penguins.csv': csv(penguins.slice(0, 3).map(({ species: _, ...rest }) => rest)),
  'penguins.safetensors': (await train(penguins, { target: 'species', preset: 'plain' })).toBytes(),
  'tickets.csv': csv(tickets),
  'vectors.npy': npy([20, 3], vectors),
  'labels.txt': intents,
  'test.npy': npy([20, 3], vectors),
  'test-labels.txt': intents,
  'drawing.png': drawing('circle', 48, 0.4),
  'network.safetensors': network,
  ...Object.fromEntries(shapes),
  ...standInFor('mnist'),
};
