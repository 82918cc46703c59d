// Stands in for as much of node:assert/strict as the backends' shared tests use.

function ok(holds, message = 'Expected a true value.') {
  if (!holds) throw new Error(message);
}

function isSame(a, b) {
  if (Object.is(a, b)) return true;
  if (typeof a !== 'object' || !a || a.constructor !== b?.constructor) return false;
  const [left, right] = [a, b].map((value) =>
    Symbol.iterator in value ? [...value] : Object.entries(value),
  );
  return left.length === right.length && left.every((item, at) => isSame(item, right[at]));
}

export default {
  ok,
  equal: (a, b, message) => ok(Object.is(a, b), message ?? `${a} is not ${b}.`),
  deepEqual: (a, b, message) => ok(isSame(a, b), message ?? 'The values differ.'),
};
