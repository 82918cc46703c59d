import type { Block, IrFunction, Statement, StoreKind } from '../../ir/function.js';
import type { IrModule } from '../../ir/module.js';
import type { Value, ValueType } from '../../ir/values.js';
import { access, bytes, type Code, list, simd, sized, toBinary, unsigned } from './encoding.js';
import { emitValue } from './values.js';

const MAGIC_AND_VERSION = bytes(0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0);
const SECTION = { custom: 0, type: 1, import: 2, function: 3, export: 7, code: 10 };
const TYPES: Record<ValueType, Code> = {
  int: bytes(0x7f),
  bits: bytes(0x7e),
  vector: bytes(0x7b),
  mask: bytes(0x7b),
};
const [ELSE, END, RETURN, CALL, DROP, LOCAL_SET] = [5, 11, 15, 16, 26, 33].map((code) => bytes(code));
const [LOOP, IF, REPEAT_IF] = [bytes(3, 0x40), bytes(4, 0x40), bytes(13, 0)];

/** A binary module that imports its memory as `env.memory`. Profilers show the functions' names. */
export function emitModule(
  { functions, exports }: IrModule,
  { initial, shared }: WebAssembly.MemoryDescriptor,
  fma: boolean,
): Uint8Array<ArrayBuffer> {
  const arities = [...new Set(functions.map(({ arity }) => arity))];
  const limits = bytes(shared ? 3 : 1) + unsigned(initial) + unsigned(initial);
  const names = list(functions.map(({ name, index }) => unsigned(index) + sized(name)));
  const sections: [number, Code][] = [
    [SECTION.type, list(arities.map((arity) => bytes(0x60) + sized(TYPES.int.repeat(arity)) + list([])))],
    [SECTION.import, list([sized('env') + sized('memory') + bytes(2) + limits])],
    [SECTION.function, list(functions.map(({ arity }) => unsigned(arities.indexOf(arity))))],
    [SECTION.export, list(exports.map(({ name, index }) => sized(name) + bytes(0) + unsigned(index)))],
    [SECTION.code, list(functions.map((each) => sized(emitFunction(each, fma))))],
    [SECTION.custom, sized('name') + bytes(1) + sized(names)],
  ];
  return toBinary(MAGIC_AND_VERSION + sections.map(([id, content]) => bytes(id) + sized(content)).join(''));
}

function emitFunction({ arity, locals, body }: IrFunction, fma: boolean): Code {
  const emit = (value: Value): Code => emitValue(value, fma);
  const emitBlock = (block: Block): Code => block.reduce((code, each) => code + emitStatement(each), '');
  const emitStatement = (statement: Statement): Code => {
    switch (statement.kind) {
      case 'set':
        return emit(statement.value) + LOCAL_SET + unsigned(statement.local);
      case 'store': {
        const { how, address, value } = statement;
        // V8's baseline compiler in Node 20 misplaces an atomic store whose offset is 2 GiB or more.
        if (how === 'atomic')
          return emit(address.base.add(address.offset)) + emit(value) + store(how, value.type, 0);
        return emit(address.base) + emit(value) + store(how, value.type, address.offset);
      }
      // Bare loads are small enough for dozens of misses to be under way at once.
      case 'prefetch':
        return emit(statement.address.base) + access(bytes(0x28), statement.address.offset) + DROP;
      case 'call':
        return statement.operands.map(emit).join('') + CALL + unsigned(statement.callee.index);
      case 'return':
        return RETURN;
      case 'pause':
        return '';
      case 'block':
        return emitBlock(statement.body);
      case 'if': {
        const { condition, body: then, otherwise } = statement;
        return (
          emit(condition) + IF + emitBlock(then) + (otherwise.length ? ELSE + emitBlock(otherwise) : '') + END
        );
      }
      case 'doWhile':
        return LOOP + emitBlock(statement.body) + emit(statement.condition) + REPEAT_IF + END;
    }
  };
  return list(locals.slice(arity).map((type) => unsigned(1) + TYPES[type])) + emitBlock(body) + END;
}

function store(how: StoreKind, type: ValueType, offset: number): Code {
  if (how === 'atomic') return access(bytes(0xfe, 0x17), offset);
  if (how === 'whole')
    return access(type === 'vector' ? simd(0x0b) : bytes(type === 'bits' ? 0x37 : 0x36), offset);
  return access(simd(how === 'firstLane' ? 0x5a : 0x5b), offset) + bytes(how === 'highHalf' ? 1 : 0);
}
