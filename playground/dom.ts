// Elements are built from nodes and never from markup, so names in the user's data stay text.

import type { Rgba } from 'steepest';

export function byId<Found extends HTMLElement = HTMLElement>(id: string): Found {
  return document.getElementById(id) as Found;
}

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function labelled(text: string, control: HTMLElement): HTMLLabelElement {
  return element('label', { className: 'field' }, element('span', { title: text }, text), control);
}

export function contextOf(canvas: HTMLCanvasElement): CanvasRenderingContext2D {
  return canvas.getContext('2d', { willReadFrequently: true }) as CanvasRenderingContext2D;
}

/** A canvas with one pixel for each of the picture's. */
export function paint({ width, height, data }: Rgba, canvas = element('canvas')): HTMLCanvasElement {
  contextOf(Object.assign(canvas, { width, height })).putImageData(new ImageData(data, width, height), 0, 0);
  return canvas;
}

/** A message from the library, which names options in backticks. */
export function prose(text: string): (Node | string)[] {
  return text.split(/`(\w+)`/).map((part, at) => (at % 2 ? element('code', {}, part) : part));
}

/** Runs `task` for each call, but once for all the calls that come while it is under way. */
export function coalesced(task: () => Promise<void>): () => Promise<void> {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    try {
      while (wanted) {
        wanted = false;
        await task();
      }
    } finally {
      running = false;
    }
  };
}
