import type { Rgba } from 'steepest';
import { byId, contextOf, paint } from '../dom.js';
import type { Point, Stroke } from '../handwriting.js';

/** As shares of the pad's side, like its points. */
const PEN = 0.055;
const KEY_STEP = 0.05;
const PICTURE = 0.66;
const ARROWS: Record<string, Point | undefined> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/** A square to draw on with a mouse, a finger or the keyboard. */
export class Pad {
  readonly #frame = byId('pad');
  readonly #canvas = byId<HTMLCanvasElement>('ink');
  readonly #onChange: (strokes: readonly Stroke[]) => void;
  #strokes: Point[][] = [];
  #pen: Point = [0.5, 0.25];
  /** What holds the pen down: a pointer, by its id, or the keyboard. */
  #holder: number | 'keyboard' | undefined;
  #enabled = true;

  constructor(onChange: (strokes: readonly Stroke[]) => void) {
    this.#onChange = onChange;
    const frame = this.#frame;
    frame.onpointerdown = (event) => {
      if (event.button !== 0 || !event.isPrimary) return;
      frame.setPointerCapture(event.pointerId);
      this.#press(event.pointerId, this.#pointOf(event));
    };
    frame.onpointermove = (event) => {
      if (event.pointerId === this.#holder) this.#move(this.#pointOf(event));
    };
    frame.onlostpointercapture = () => this.#lift();
    frame.onblur = () => this.#holder === 'keyboard' && this.#lift();
    frame.onkeydown = (event) => this.#key(event);
    this.#move(this.#pen);
  }

  set enabled(enabled: boolean) {
    this.#enabled = enabled;
    this.#frame.ariaDisabled = String(!enabled);
  }

  /** Empties the pad, or puts a picture in place of the drawing. */
  reset(picture?: Rgba): void {
    this.#strokes = [];
    this.#lift();
    this.#redraw();
    if (!picture) return;
    this.#frame.classList.replace('blank', 'pictured');
    const [context, side] = [contextOf(this.#canvas), this.#canvas.width];
    const scale = (PICTURE * side) / Math.max(picture.width, picture.height);
    const [width, height] = [picture.width * scale, picture.height * scale];
    context.imageSmoothingEnabled = false;
    context.drawImage(paint(picture), (side - width) / 2, (side - height) / 2, width, height);
  }

  #key(event: KeyboardEvent): void {
    const arrow = ARROWS[event.key];
    if (arrow) this.#move([this.#pen[0] + arrow[0] * KEY_STEP, this.#pen[1] + arrow[1] * KEY_STEP]);
    else if (event.key === ' ' && this.#holder === undefined) this.#press('keyboard', this.#pen);
    else if (event.key === ' ') this.#lift();
    else if (event.key === 'Backspace' || event.key === 'Delete') {
      this.reset();
      this.#onChange([]);
    } else return;
    event.preventDefault();
  }

  #pointOf({ clientX, clientY }: PointerEvent): Point {
    const { left, top, width, height } = this.#frame.getBoundingClientRect();
    return [(clientX - left) / width, (clientY - top) / height];
  }

  #press(holder: number | 'keyboard', point: Point): void {
    if (!this.#enabled) return;
    this.#holder = holder;
    this.#frame.classList.add('down');
    this.#strokes.push([]);
    this.#move(point);
  }

  #lift(): void {
    this.#holder = undefined;
    this.#frame.classList.remove('down');
  }

  #move(point: Point): void {
    const [x, y] = point.map((share) => Math.min(Math.max(share, 0), 1));
    this.#pen = [x, y];
    Object.assign(byId('pen').style, { left: `${100 * x}%`, top: `${100 * y}%` });
    if (this.#holder === undefined) return;
    this.#strokes.at(-1)?.push(this.#pen);
    this.#redraw();
    this.#onChange(this.#strokes);
  }

  #redraw(): void {
    const [context, side] = [contextOf(this.#canvas), this.#canvas.width];
    this.#frame.classList.toggle('blank', this.#strokes.length === 0);
    this.#frame.classList.remove('pictured');
    context.clearRect(0, 0, side, side);
    Object.assign(context, {
      strokeStyle: '#fff',
      lineWidth: PEN * side,
      lineCap: 'round',
      lineJoin: 'round',
    });
    context.beginPath();
    for (const stroke of this.#strokes) {
      context.moveTo(stroke[0][0] * side, stroke[0][1] * side);
      for (const [x, y] of stroke) context.lineTo(x * side, y * side);
    }
    context.stroke();
  }
}
