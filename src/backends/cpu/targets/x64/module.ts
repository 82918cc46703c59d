// This runs once for each model, before the engine has optimised it. So its inner loops do without iterators.

import type { IrFunction } from '../../ir/function.js';
import type { IrModule } from '../../ir/module.js';
import { allocateRegisters } from './allocation.js';
import { Encoder } from './encoder.js';
import { type Convention, entryPoint } from './entry.js';
import { withFrame } from './frame.js';
import { type Label, label } from './operands.js';
import { selectInstructions } from './selection.js';

export interface MachineCode {
  readonly bytes: Uint8Array;
  /** Where each export's entry point starts. */
  readonly entries: Readonly<Record<string, number>>;
  /** Where each function starts, by its name. */
  readonly symbols: ReadonlyMap<string, number>;
}

const FUNCTION_ALIGNMENT = 16;

/**
 * Machine code that works on the arena at `base`, and runs at any address. Functions of 16 lanes use AVX-512, and
 * narrower ones only AVX2.
 */
export function emitModule(
  { functions, exports }: IrModule,
  base: number,
  convention: Convention,
): MachineCode {
  const encoder = new Encoder();
  const starts = functions.map(() => label(FUNCTION_ALIGNMENT));
  const labelOf = ({ index }: IrFunction): Label => starts[index];
  for (const fn of functions) {
    const code = selectInstructions(fn, labelOf);
    const allocation = allocateRegisters(code, fn.lanes === 16 ? 32 : 16);
    encoder.append([labelOf(fn)]);
    encoder.append(withFrame(code, allocation, 4 * fn.lanes));
  }
  const entries = exports.map((fn) => {
    const entry = label(FUNCTION_ALIGNMENT);
    encoder.append([entry, ...entryPoint(labelOf(fn), base, convention)]);
    return [fn.name, encoder.offsetOf(entry)];
  });
  return {
    bytes: encoder.finish(),
    entries: Object.fromEntries(entries),
    symbols: new Map(functions.map((fn) => [fn.name, encoder.offsetOf(labelOf(fn))])),
  };
}
