import { type Flags, namesIn, type OptionName } from './options.js';

export interface Command {
  /** As help shows them. The last may end in `...`, and may then be repeated. */
  readonly operands: readonly string[];
  readonly summary: string;
  readonly examples: readonly string[];
  readonly options: readonly OptionName[];
  /** Each command loads only its own code. */
  load(): Promise<{ run(operands: readonly string[], flags: Flags): Promise<void> }>;
}

const USING_A_MODEL: OptionName[] = [...namesIn('Reading'), 'threads', 'backend'];

export const COMMANDS: Record<string, Command> = {
  train: {
    operands: ['<data>'],
    summary: 'Train a model, and evaluate it if there are test rows',
    examples: [
      'steepest train digits',
      'steepest train penguins.csv --target species --out penguins.safetensors',
      'steepest train vectors.npy --labels labels.txt --hidden none',
    ],
    options: [
      ...namesIn('Data', 'Reading', 'Network', 'Training', 'Running'),
      'out',
      'report',
      'allClasses',
      'json',
      'quiet',
    ],
    load: () => import('./commands/train.js'),
  },
  evaluate: {
    operands: ['<model>', '<data>'],
    summary: 'Score a model on labelled rows, beside a baseline',
    examples: ['steepest evaluate penguins.safetensors test.csv'],
    options: ['labels', ...USING_A_MODEL, 'report', 'allClasses', 'json'],
    load: () => import('./commands/evaluate.js'),
  },
  predict: {
    operands: ['<model>', '<data>...'],
    summary: 'Print a prediction for each row, in order',
    examples: [
      'steepest predict penguins.safetensors new.csv --keep id',
      'steepest predict digits.safetensors seven.png --format jsonl',
    ],
    options: [...USING_A_MODEL, 'out', 'format', 'keep', 'json'],
    load: () => import('./commands/predict.js'),
  },
  show: {
    operands: ['<data>'],
    summary: "Show a table's columns, a set's images, or a model's mistakes",
    examples: [
      'steepest show penguins.csv --target species',
      'steepest show digits --out sheet.png',
      'steepest show digits --model digits.safetensors',
    ],
    options: [
      'target',
      'labels',
      'imageSize',
      'model',
      ...USING_A_MODEL,
      'count',
      'out',
      'allClasses',
      'json',
    ],
    load: () => import('./commands/show.js'),
  },
  inspect: {
    operands: ['<model>'],
    summary: "Show a model's inputs, classes, recipe and training",
    examples: ['steepest inspect penguins.safetensors'],
    options: ['allClasses', 'json'],
    load: () => import('./commands/inspect.js'),
  },
  export: {
    operands: ['<model>'],
    summary: 'Write a model as a JavaScript module or for ONNX, preprocessing included',
    examples: [
      'steepest export penguins.safetensors --to js --out penguins.js',
      'steepest export penguins.safetensors --to onnx --out penguins.onnx',
    ],
    options: ['to', 'out'],
    load: () => import('./commands/export.js'),
  },
  import: {
    operands: ['<weights>'],
    summary: 'Make a model of a torch.nn.Sequential that was saved as safetensors',
    examples: ['steepest import network.safetensors --classes cat,dog --scale 1/255 --out pets.safetensors'],
    options: ['task', 'imageSize', ...namesIn('Import'), 'out'],
    load: () => import('./commands/import.js'),
  },
  playground: {
    operands: [],
    summary: 'Serve a page that trains a network while you watch',
    examples: ['steepest playground', 'steepest playground --site public --include mnist'],
    options: [...namesIn('Playground'), 'mirror'],
    load: () => import('./commands/playground.js'),
  },
};
