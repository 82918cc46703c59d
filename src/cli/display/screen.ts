import type { Writable } from 'node:stream';
import type { WriteStream } from 'node:tty';
import { styleText } from 'node:util';
import { printable } from '../../core/format.js';
import { withFlagNames } from '../options.js';
import { standardOutput } from '../standard-output.js';
import { wrap } from './text.js';

/** The width that text is laid out for in files and pipes. */
const PIPE_WIDTH = 100;
const WIDEST = 140;

export type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan';

type Stream = Writable & Partial<Pick<WriteStream, 'isTTY' | 'columns' | 'rows' | 'hasColors'>>;

/** An output stream, with what it can show. */
export class Screen {
  readonly #stream: Stream;
  /** Lines at the bottom that each `show` replaces. */
  #live: readonly string[] = [];

  constructor(stream: Stream) {
    this.#stream = stream;
  }

  /** Whether lines can be drawn over. */
  get interactive(): boolean {
    return this.#stream.isTTY === true && process.env.TERM !== 'dumb';
  }

  /** One short of the window, since a full line wraps on some terminals. */
  get width(): number {
    return Math.min(this.#stream.columns || PIPE_WIDTH, WIDEST) - 1;
  }

  get height(): number {
    return this.#stream.rows || Infinity;
  }

  /** How many colours pictures may use. */
  get colours(): number {
    return [2 ** 24, 256].find((count) => this.#stream.hasColors?.(count)) ?? 0;
  }

  /** Node's `hasColors` honours NO_COLOR; only terminals have it. */
  paint(style: Style, text: string): string {
    return text !== '' && this.#stream.hasColors?.()
      ? styleText(style, text, { validateStream: false })
      : text;
  }

  bold(text: string): string {
    return this.paint('bold', text);
  }

  dim(text: string): string {
    return this.paint('dim', text);
  }

  /** Prints blocks of lines, above any live ones, with a blank line between them. */
  print(...blocks: (readonly string[])[]): void {
    const text = blocks
      .filter((lines) => lines.length > 0)
      .map((lines) => asText(lines))
      .join('\n');
    this.#stream.write(this.#erase() + text + asText(this.#live));
  }

  json(value: unknown): void {
    this.print([JSON.stringify(value)]);
  }

  note(text: string): void {
    this.#message(this.paint('yellow', 'note:'), text);
  }

  fail(text: string): void {
    this.settle();
    this.#message(this.paint('red', 'error:'), text);
  }

  /** Draws over the live lines. None may be wider than `width`. */
  show(lines: readonly string[]): void {
    this.#stream.write(this.#erase() + asText(lines));
    this.#live = lines;
  }

  /** Leaves the live lines where they are, for good. */
  settle(): void {
    this.#live = [];
  }

  #erase(): string {
    // Past any ^C, and a line at a time: clearing from the top of the screen would fill the scrollback in tmux.
    return this.#live.length > 0 ? `\r\x1b[K${'\x1b[A\x1b[K'.repeat(this.#live.length)}` : '';
  }

  #message(label: string, text: string): void {
    const lines = `${label} ${withFlagNames(text).split('\n').map(printable).join('\n')}`.split('\n');
    // In a log, one message is one line, for grep.
    this.print(this.interactive ? lines.flatMap((line) => wrap(line, this.width, '  ')) : lines);
  }
}

function asText(lines: readonly string[]): string {
  return lines.map((line) => `${line}\n`).join('');
}

export const results = new Screen(standardOutput);
export const notes = new Screen(process.stderr);
