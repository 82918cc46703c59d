import { appendFileSync, renameSync, writeFileSync } from 'node:fs';
import { Random } from '../../dist/core/random.js';

type Row = Record<string, string | number>;

export interface CsvKind {
  readonly name: string;
  readonly target: string;
  readonly drawRow: (random: Random) => Row;
}

const ROWS_PER_WRITE = 100;
const MISSING = 0.03;

/** Customer records: whole and decimal numbers, few- and many-valued categories, quoted cells and empty ones. */
export const CUSTOMERS: CsvKind = {
  name: 'records',
  target: 'churned',
  drawRow(random) {
    const pick = (...choices: string[]): string =>
      choices[Math.floor(choices.length * random.uniform() ** 1.5)];
    const sometimes = (cell: string | number): string | number => (random.uniform() < MISSING ? '' : cell);
    const risk = random.normal();
    return {
      age: 18 + random.below(70),
      income: sometimes(Math.exp(10.5 + 0.6 * random.normal()).toFixed(2)),
      balance: (2000 * random.normal() - 900 * risk).toFixed(2),
      tenure_days: random.below(4000),
      visits: Math.floor(Math.exp(2 - 0.5 * risk + 0.5 * random.normal())),
      latitude: (35 + 20 * random.uniform()).toFixed(5),
      longitude: (-10 + 40 * random.uniform()).toFixed(5),
      score: sometimes((risk + random.normal()).toFixed(4)),
      plan: pick('free', 'basic', 'family', 'business'),
      channel: sometimes(pick('search', 'referral', 'shop', 'telephone', 'partner')),
      job: pick(
        'technician',
        'teacher',
        '"manager, sales"',
        'nurse',
        'student',
        'retired',
        '"driver, freight"',
      ),
      region: `region-${random.below(20)}`,
      churned: risk > 0.5 ? 'yes' : 'no',
    };
  },
};

/** Only numbers, at full precision, as a program writes them. */
export const READINGS: CsvKind = {
  name: 'floats',
  target: 'outcome',
  drawRow(random) {
    const readings = Array.from({ length: 20 }, (_, at) => [`sensor_${at}`, random.normal()]);
    return { ...Object.fromEntries(readings), outcome: random.normal() };
  },
};

/** Made-up birds with the columns of the Palmer penguins. */
export const PENGUINS: CsvKind = {
  name: 'penguins',
  target: 'species',
  drawRow(random) {
    const species = random.below(3);
    const near = (means: number[], spread: number): number =>
      Number((means[species] + spread * random.normal()).toFixed(1));
    return {
      species: ['Adelie', 'Chinstrap', 'Gentoo'][species],
      island: ['Torgersen', 'Dream', 'Biscoe'][species || random.below(3)],
      bill_length_mm: near([39, 49, 47], 3),
      bill_depth_mm: near([18, 18, 15], 1),
      flipper_length_mm: Math.round(near([190, 196, 217], 7)),
      body_mass_g: Math.round(near([3700, 3700, 5100], 450)),
      sex: ['female', 'male'][random.below(2)],
      year: 2007 + random.below(3),
    };
  },
};

/** Writes seeded rows until the file holds `bytes`. */
export function writeCsv(path: string, { drawRow }: CsvKind, bytes: number): void {
  const random = new Random(0, 'csv');
  const draft = `${path}.part`;
  writeFileSync(draft, `${Object.keys(drawRow(random))}\n`);
  for (let written = 0; written < bytes; ) {
    const lines = Array.from({ length: ROWS_PER_WRITE }, () => `${Object.values(drawRow(random))}\n`).join(
      '',
    );
    appendFileSync(draft, lines);
    written += lines.length;
  }
  renameSync(draft, path);
}
