import { median } from '../statistics.js';

const WARM_UP_SECONDS = 0.3;
const SAMPLES = 9;
const SAMPLE_SECONDS = 0.04;

/** The seconds that one call takes, warm: the median of several samples' means. `work` gets the call's number. */
export async function latency(work: (call: number) => unknown): Promise<number> {
  const mean = async (calls: number): Promise<number> => {
    const start = performance.now();
    for (let call = 0; call < calls; call++) {
      const result = work(call);
      // Synchronous work is not charged for a turn of the event loop.
      if (result instanceof Promise) await result;
    }
    return (performance.now() - start) / 1000 / calls;
  };
  let calls = 1;
  let estimate = await mean(calls);
  while (calls * estimate < WARM_UP_SECONDS / 2) {
    calls *= 2;
    estimate = await mean(calls);
  }
  const samples: number[] = [];
  while (samples.length < SAMPLES) samples.push(await mean(Math.ceil(SAMPLE_SECONDS / estimate)));
  return median(samples);
}
