import assert from 'node:assert/strict';
import { test } from 'node:test';
import { at, load } from '../../dist/backends/cpu/ir/memory.js';
import { IrModule } from '../../dist/backends/cpu/ir/module.js';
import { printModule } from '../../dist/backends/cpu/ir/print.js';
import { f32 } from '../../dist/backends/cpu/ir/values.js';

test('the IR can be printed', () => {
  const module = new IrModule(16);
  const square = (fn, row) => {
    const cells = fn.let(load.vector(at(row, 64)));
    fn.store(at(row, 128), f32.mul(cells, cells), 'firstLane');
  };
  const callee = module.define('square', square, 4);
  module.export('main', (fn, end) => {
    fn.if(
      end.equals(0),
      () => fn.return(),
      () => fn.prefetch(at(end)),
    );
    fn.for(0, end, 16, (row) => fn.call(callee, row));
  });
  assert.equal(
    printModule(module),
    `function "square"(%0), 4 lanes {
  %1 = load.vector(%0, 64)
  store.firstLane [%0 + 128], f32.mul(%1, %1)
}

function "main"(%0), 16 lanes {
  if equals(%0, 0) {
    return
  } else {
    prefetch [%0 + 0]
  }
  %1 = 0
  %2 = %0
  if below(%1, %2) {
    do {
      call "square"(%1)
      %1 = add(%1, 16)
    } while below(%1, %2)
  }
}`,
  );
});
