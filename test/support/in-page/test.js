// Stands in for node:test in a page: it collects tests, for the driver to run one by one.
const titles = [];
globalThis.tests = [];

export function test(title, ...rest) {
  const [run, options] = rest.toReversed();
  if (!options?.skip) globalThis.tests.push({ title: [...titles, title].join(': '), run });
}

export function describe(title, ...rest) {
  const [collect, options] = rest.toReversed();
  titles.push(title);
  if (!options?.skip) collect();
  titles.pop();
}
