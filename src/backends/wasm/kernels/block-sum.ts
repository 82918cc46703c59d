import { FLOAT, PANEL_BYTES } from '../arena.js';
import type { Callable } from '../assembler/function.js';
import { at } from '../assembler/memory.js';
import { f32x4 } from '../assembler/values.js';
import type { Context } from './context.js';
import { LaneMath, type Lanes } from './lanes.js';

/** `(first, target, rows, count)`: adds up, in order, `count` blocks that lie `distance` bytes apart. */
export function blockSum(context: Context, distance: number, columns: number): Callable {
  return context.module.define(`block sum ${distance} ${columns}`, (fn, first, target, rows, count) => {
    const math = new LaneMath(context, fn, context.lanes);
    fn.for(0, rows.mul(PANEL_BYTES), PANEL_BYTES, (row) => {
      const [term, total] = [fn.let(first.add(row)), fn.let(target.add(row))];
      const setTotal = (valueAt: (column: number) => Lanes): void => {
        for (let column = 0; column < columns * FLOAT; column += context.lanes * FLOAT)
          fn.storeVectors(at(total, column), valueAt(column));
      };
      setTotal((column) => math.load(at(term, column)));
      fn.for(1, count, 1, () => {
        term.set(term.add(distance));
        setTotal((column) => math.map(f32x4.add, math.load(at(total, column)), math.load(at(term, column))));
      });
    });
  });
}
