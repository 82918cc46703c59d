import { readFileSync } from 'node:fs';

const flags =
  process.platform === 'linux'
    ? /^flags\s*:(.*)/m.exec(readFileSync('/proc/cpuinfo', 'utf8'))?.[1].split(' ')
    : [];

/** Whether Linux reports all of these extensions. It owes nothing to the library's own questions. */
export const cpuHas = (...extensions) =>
  process.arch === 'x64' && extensions.every((name) => flags?.includes(name));

/** The options of a test that needs native kernels to be the default. With STEEPEST_TEST_NATIVE set, it is never skipped. */
export const needsNative = {
  skip:
    !process.env.STEEPEST_TEST_NATIVE &&
    !cpuHas('avx2', 'fma', 'bmi1', 'bmi2') &&
    'needs x64 Linux with AVX2',
};
