// A loss of your own is differentiated and compiled like a built-in one. This one predicts a quantile.

import { load, train } from 'steepest';

const QUANTILE = 0.9;

/** The pinball loss: falling short costs nine times as much as overshooting. */
function pinball(output, target) {
  const shortfall = target.sub(output);
  return shortfall.mul(QUANTILE).max(shortfall.mul(QUANTILE - 1));
}

// Made-up deliveries: the longer the way, the less certain the time.
const deliveries = Array.from({ length: 2000 }, (_, row) => {
  const km = 1 + (row % 20);
  const luck = (row * Math.SQRT2) % 1;
  return { km, minutes: 10 + km * (2 + 3 * luck) };
});

const trained = await train(deliveries, {
  target: 'minutes',
  loss: pinball,
  preset: 'plain',
  hidden: [32],
  epochs: 30,
  schedule: 'linear',
  lr: 0.01,
});

// The file holds the network's graph, so it opens without the code above.
const model = await load(trained.toBytes());
const promises = model.predict(deliveries);
const kept = deliveries.filter(({ minutes }, row) => minutes <= promises[row].prediction);
console.log(`minutes to promise for 10 km: ${model.predict({ km: 10 }).prediction.toFixed(1)}`);
console.log(`share of promises kept: ${(kept.length / deliveries.length).toFixed(3)}`);
