// The pieces that the page's sections are made of.

import { encode } from 'fast-png';
import { clipped } from '../core/format.js';
import type { ChartSpec } from './chart-spec.js';
import { type Content, html, type Markup } from './markup.js';

const LONGEST_NAME = 120;

export interface Section {
  /** Its name in the page's menu. */
  readonly name: string;
  readonly title: string;
  /** How to read what follows. */
  readonly lead: Content;
  readonly body: Content;
}

export function card(title: Content, body: Content, aside?: Content): Markup {
  return html`<div class="card">${title !== undefined && html`<h3><span>${title}</span>${aside !== undefined && html` <small>${aside}</small>`}</h3>`}${body}</div>`;
}

/** Cards side by side, as far as the window allows. */
export function row(...cards: readonly Content[]): Markup {
  return html`<div class="row">${cards}</div>`;
}

/** A name from the data, which may be very long, or run from right to left. */
export function name(text: unknown): Markup {
  return html`<bdi>${clipped(String(text), LONGEST_NAME)}</bdi>`;
}

/** A name that may wrap after its underscores. */
export function wrappingName(text: unknown): Markup {
  const pieces = clipped(String(text), LONGEST_NAME).split(/(?<=_)/);
  return html`<bdi>${pieces.map((piece, at) => [at > 0 && html`<wbr>`, piece])}</bdi>`;
}

/** The page's script draws it. `summary` is for those who cannot see it. */
export function chart(spec: ChartSpec, summary: string): Markup {
  const short = (_: string, value: unknown): unknown =>
    typeof value === 'number' ? Number(value.toPrecision(7)) : value;
  return html`<div class="chart ${spec.kind}"><canvas role="img" aria-label="${summary}" data-chart="${JSON.stringify(spec, short)}">${summary}</canvas></div>`;
}

/** A cell with a number. The table sorts by `value`, and draws `share` as a bar. */
export interface Cell {
  readonly text: Content;
  readonly value?: number;
  readonly share?: number;
}

/** A column of `Cell`s is aligned as numbers. */
export function table(
  headings: readonly Content[],
  rows: readonly (readonly (Content | Cell)[])[],
  classes = '',
): Markup {
  const heads = headings.map(
    (heading, at) => html`<th scope="col"${isCell(rows[0]?.[at]) && html` class="figure"`}>${heading}</th>`,
  );
  const lines = rows.map((cells) => html`<tr>${cells.map(tableCell)}</tr>`);
  return html`<div class="scroll" tabindex="0"><table class="${classes}"><thead><tr>${heads}</tr></thead><tbody>${lines}</tbody></table></div>`;
}

function isCell(cell: Content | Cell): cell is Cell {
  return typeof cell === 'object' && Object.getPrototypeOf(cell) === Object.prototype;
}

function tableCell(cell: Content | Cell): Markup {
  if (!isCell(cell)) return html`<td>${cell}</td>`;
  const { text, value, share } = cell;
  const order = value !== undefined && html` data-value="${Number(value.toPrecision(7))}"`;
  return html`<td class="figure"${order}>${share !== undefined && bar(share)}<span>${text}</span></td>`;
}

export function bar(share: number): Markup {
  return html`<i class="bar" style="--share:${Math.max(0, share || 0).toFixed(3)}"></i>`;
}

export function facts(pairs: readonly (readonly [Content, Content])[]): Markup {
  return html`<dl>${pairs.map(([term, text]) => html`<div><dt>${term}</dt><dd>${text}</dd></div>`)}</dl>`;
}

export function image(
  { width, height, data }: { width: number; height: number; data: Uint8Array | Uint8ClampedArray },
  alt: string,
): Markup {
  const png = encode({ width, height, data, channels: data.length / (width * height) });
  const base64 = btoa(Array.from(png, (byte) => String.fromCharCode(byte)).join(''));
  return html`<img alt="${alt}" width="${width}" height="${height}" src="data:image/png;base64,${base64}">`;
}

/** How many pictures of `bytes` each fit in a page that is still small enough to send. */
export function affordable(most: number, bytes: number): number {
  return Math.max(4, Math.min(most, Math.floor(220_000 / bytes)));
}
