import { COMMANDS, type Command } from './commands.js';
import type { Screen } from './display/screen.js';
import { definitions, wrap } from './display/text.js';
import { flagOf, OPTION_GROUPS, OPTIONS, type OptionName } from './options.js';

const ABOUT =
  'Trains softmax regression and fully connected networks on tables, text, embeddings and small images.';
const DATA =
  '<data> is a file (CSV, JSON, Parquet, NPY, NPZ, IDX, LIBSVM, PNG or JPEG), "-" for standard input, a folder (an IDX set, or a subfolder of images for each class), or a name: digits, mnist, fashion-mnist.';

export function generalHelp(screen: Screen): string[][] {
  const commands = Object.entries(COMMANDS).map(([name, { operands, summary }]) => [
    `${name} ${operands.join(' ')}`,
    summary,
  ]);
  return [
    wrap(ABOUT, screen.width),
    [screen.bold('Commands'), ...definitions(commands, screen.width)],
    wrap(DATA, screen.width),
    [
      screen.bold('Start with'),
      ...definitions(
        [
          ['steepest train digits', 'Train on the embedded digits'],
          ['steepest train --help', "List a command's options"],
          ['steepest --version', 'Show the version'],
        ],
        screen.width,
      ),
    ],
  ];
}

export function commandHelp(
  screen: Screen,
  name: string,
  { operands, summary, options, examples }: Command,
): string[][] {
  const groups = Object.entries(OPTION_GROUPS).map(([title, group]) => {
    const offered = (Object.keys(group) as OptionName[]).filter(
      (option) => options.includes(option) || option === 'help',
    );
    const rows = offered.map((option) => [spelling(option), OPTIONS[option].help]);
    return rows.length > 0 ? [screen.bold(title), ...definitions(rows, screen.width, 30)] : [];
  });
  return [
    [`${screen.bold('Usage:')} steepest ${[name, ...operands].join(' ')} [options]`],
    wrap(
      `${summary}.${operands.some((operand) => operand.startsWith('<data>')) ? ` ${DATA}` : ''}`,
      screen.width,
    ),
    ...groups,
    [screen.bold('Examples'), ...examples.map((example) => `  ${example}`)],
  ];
}

function spelling(option: OptionName): string {
  const { short, negatable, placeholder } = OPTIONS[option];
  const flag = negatable ? flagOf(option).replace('--', '--[no-]') : flagOf(option);
  return [short && `-${short},`, flag, placeholder].filter(Boolean).join(' ');
}
