import { loadDigits, train } from 'steepest';
import { Random } from '../../dist/core/random.js';

export const QUICK = { preset: 'plain', hidden: [], optimizer: 'adam', lr: 0.05, epochs: 15, batchSize: 32 };

export const HOSTILE = [
  '</script><script>window.hacked = 1</script>',
  '"><img src=x onerror="window.hacked = 1">',
  "'</title></style><svg onload=window.hacked=1><!--",
];

/** `signal` decides `kind` and `amount`, `helper` a little, and `noise` not at all. */
export function rowsOf(count = 300, seed = 1) {
  const random = new Random(seed);
  return Array.from({ length: count }, () => {
    const [noise, helper, signal] = [random.normal(), random.normal(), random.normal()];
    const amount = 100 + 30 * signal + 10 * helper;
    return { noise, helper, signal, amount, kind: amount > 100 ? 'high' : 'low' };
  });
}

/** Every name and cell that a report shows is markup. */
export function hostileRows() {
  return rowsOf(120).map(({ signal, noise }, at) => ({
    [HOSTILE[0]]: signal,
    [HOSTILE[1]]: HOSTILE[at % 3],
    text: `${HOSTILE[at % 2]} word${at % 7} and some more ${at}`,
    [HOSTILE[2]]: HOSTILE[signal + noise > 0.5 ? 0 : signal > -0.5 ? 1 : 2],
  }));
}

export async function digitsModel(options) {
  const digits = await loadDigits();
  return { model: await train(digits, { ...QUICK, epochs: 4, ...options }), test: digits.test };
}
