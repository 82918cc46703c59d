import { BATCH, type Shape } from '../../../graph/primitives.js';
import { MAX_TABLE_ROWS } from '../../../graph/shapes.js';
import type { Tensor } from '../../../graph/tensor.js';
import type { Plan } from '../../../plan/plan.js';
import { opOf } from '../../../plan/roles.js';
import { type InputMatrices, nameOf } from '../../backend.js';
import type { Place } from '../buffer-pool.js';
import type { Slots } from '../slots.js';
import { denseRows, holdsBytes, rowNumbers } from '../uploads.js';

/** Where shaders find things. */
export interface Context {
  readonly plan: Plan;
  /** The most rows that a batch will have. */
  readonly capacity: number;
  readonly fewestTiles: number;
  readonly threads: number;
  readonly buffers: readonly GPUBuffer[];
  readonly places: ReadonlyMap<Tensor, Place>;
  readonly transposedViews: ReadonlySet<Tensor>;
  readonly slots: Slots;
  /** Shows how each input is stored. */
  readonly data: InputMatrices;
  /** The word at which each input starts, of those that lie on the device. */
  readonly inputStarts: ReadonlyMap<Tensor, number>;
}

/** The body of a function of `group` and `thread`, and how many workgroups run it. */
export interface JobCode {
  readonly groups: number;
  /** The vectors of shared memory that it needs, in `staged`. */
  readonly staged: number;
  readonly body: string;
}

export function slot(index: number): string {
  return `slots[${index >> 2}].${'xyzw'[index & 3]}`;
}

export function rowCount({ slots }: Context, { rows }: Shape): string {
  return rows === BATCH ? slot(slots.rows) : `${rows}u`;
}

export function transposesLeft(matmul: Tensor): boolean {
  switch (opOf(matmul, 'matmul')) {
    case 'matmul':
      return false;
    case 'matmulTransposed':
      return true;
    case 'rowDots':
      throw new Error('The plan has rowDots, which this backend never asks for.');
  }
}

/** One cell of a buffer, a uniform or a dense input. A single row or column is spread. */
export function cell(context: Context, value: Tensor, row: string, column: string): string {
  if (context.transposedViews.has(value)) return cell(context, value.operands[0], column, row);
  if (context.plan.uniforms.has(value)) return `bitcast<f32>(${slot(context.slots.ofUniform(value))})`;
  if (value.node.op === 'input') return inputCell(context, value, row, column);
  const { buffer, start } = context.places.get(value) as Place;
  return `pool${context.buffers.indexOf(buffer)}[${start}u + ${position(value, row, column)}]`;
}

/** The row of `table` that a row of lowered `indices` names. */
export function tableRow(context: Context, indices: Tensor, row: string, table: Shape): string {
  return `min(bitcast<u32>(${cell(context, indices, row, '0u')}) & ${MAX_TABLE_ROWS - 1}u, ${table.rows - 1}u)`;
}

function inputCell(
  { slots, data, inputStarts }: Context,
  input: Tensor,
  row: string,
  column: string,
): string {
  const name = nameOf(input);
  const read = (words: string, start: string, at: string): string =>
    holdsBytes(data[name])
      ? `byteOf(${words}[${start} + (${at}) / 4u], ${at})`
      : `bitcast<f32>(${words}[${start} + ${at}])`;
  if (!inputStarts.has(input)) {
    return read(
      'uploads',
      slot(slots.ofUpload(`rows of ${name}`, denseRows(name))),
      position(input, row, column),
    );
  }
  const sourceRow = `uploads[${slot(slots.ofUpload('row numbers', rowNumbers))} + ${row}]`;
  return read('inputs', `${inputStarts.get(input)}u`, position(input, sourceRow, column));
}

function position({ rows, columns }: Shape, row: string, column: string): string {
  return `${rows === 1 ? '0u' : `${row} * ${columns}u`} + ${columns === 1 ? '0u' : column}`;
}

/** One line for each of 0, 1, … up to, but without, `count`. */
export function lines(count: number, line: (at: number) => string): string {
  return Array.from({ length: count }, (_, at) => line(at)).join('\n');
}
