import type { Block, IrFunction, Statement } from './function.js';
import type { Address } from './memory.js';
import type { IrModule } from './module.js';
import type { Value } from './values.js';

/** A module as text, for whoever works on a kernel. */
export function printModule({ functions }: IrModule): string {
  return functions.map(printFunction).join('\n\n');
}

export function printFunction({ name, arity, lanes, body }: IrFunction): string {
  const parameters = Array.from({ length: arity }, (_, local) => `%${local}`).join(', ');
  return [`function "${name}"(${parameters}), ${lanes} lanes {`, ...indented(body), '}'].join('\n');
}

function indented(block: Block): string[] {
  return block.flatMap(linesOf).map((line) => `  ${line}`);
}

function linesOf(statement: Statement): string[] {
  switch (statement.kind) {
    case 'set':
      return [`%${statement.local} = ${printValue(statement.value)}`];
    case 'store': {
      const name = statement.how === 'whole' ? 'store' : `store.${statement.how}`;
      return [`${name} ${printAddress(statement.address)}, ${printValue(statement.value)}`];
    }
    case 'prefetch':
      return [`prefetch ${printAddress(statement.address)}`];
    case 'call':
      return [`call "${statement.callee.name}"(${statement.operands.map(printValue).join(', ')})`];
    case 'block':
      return statement.body.flatMap(linesOf);
    case 'if': {
      const { condition, body, otherwise } = statement;
      const rest = otherwise.length > 0 ? ['} else {', ...indented(otherwise)] : [];
      return [`if ${printValue(condition)} {`, ...indented(body), ...rest, '}'];
    }
    case 'doWhile':
      return ['do {', ...indented(statement.body), `} while ${printValue(statement.condition)}`];
    default:
      return [statement.kind];
  }
}

function printAddress({ base, offset }: Address): string {
  return `[${printValue(base)} + ${offset}]`;
}

function printValue({ op, operands, immediates }: Value): string {
  if (op === 'constant') return `${immediates[0]}`;
  if (op === 'local') return `%${immediates[0]}`;
  return `${op}(${[...operands.map(printValue), ...immediates].join(', ')})`;
}
