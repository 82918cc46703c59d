import { train } from 'steepest';
import { Random } from '../../dist/core/random.js';
import { printResult, readJob } from './job.js';

const CLASSES = 20;
const WORDS_A_TEXT = 14;

const { texts } = readJob<{ texts: number }>();
const random = new Random(0, 'texts');
/** Words follow Zipf's law, and a fifth of them belong to the text's class. */
const wordFor = (label: number): string => {
  const rank =
    random.uniform() < 0.2 ? 50 * label + random.below(50) : Math.floor(Math.exp(11 * random.uniform()));
  return (7919 * rank + 50_000).toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[Number(digit)]);
};
const rows = Array.from({ length: texts }, () => {
  const label = random.below(CLASSES);
  return {
    text: Array.from({ length: WORDS_A_TEXT }, () => wordFor(label)).join(' '),
    label: `class ${label}`,
  };
});

let [last, longest] = [performance.now(), 0];
const tick = (): void => {
  longest = Math.max(longest, performance.now() - last);
  last = performance.now();
};
const timer = setInterval(tick, 1);
const { inputs } = await train(rows, { target: 'label' });
tick();
clearInterval(timer);
printResult({ seconds: longest / 1000, inputs });
