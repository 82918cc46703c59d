// binutils and gcc, as judges of machine code that owe nothing to our encoder.

import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith } from './files.js';

const folder = folderWith();

/** The options of a test that needs x64 Linux and `programs`. With STEEPEST_TEST_NATIVE set, it is never skipped. */
export function needs(...programs) {
  if (process.env.STEEPEST_TEST_NATIVE) return {};
  if (process.platform !== 'linux' || process.arch !== 'x64') return { skip: 'needs x64 Linux' };
  const missing = programs.filter((program) => spawnSync(program, ['--version']).status !== 0);
  return { skip: missing.length > 0 && `needs ${missing.join(' and ')}` };
}

export const needsBinutils = needs('as', 'objdump');

function run(program, args, input) {
  const options = { input, encoding: 'utf8', maxBuffer: 2 ** 30, env: { ...process.env, LC_ALL: 'C' } };
  const { status, stdout, stderr, error } = spawnSync(program, args, options);
  if (status !== 0 || stderr) throw error ?? new Error(`${program}: ${stderr.slice(0, 2000)}`);
  return stdout;
}

function listing(...args) {
  const text = run('objdump', ['--no-show-raw-insn', '--disassemble-zeroes', '-M', 'intel', ...args]);
  return Array.from(text.matchAll(/^ *([\da-f]+):\t(.*)$/gm), ([, offset, line]) => ({
    offset: Number.parseInt(offset, 16),
    text: line.replace(/ +/g, ' ').trim(),
  }));
}

/** The offset of each instruction, and its text in Intel's syntax. */
export function disassemble(bytes) {
  const path = join(folder, 'code.bin');
  writeFileSync(path, bytes);
  return listing('-D', '-b', 'binary', '-m', 'i386:x86-64', path);
}

/** Assembles `lines` and disassembles the result. Throws if one needs more than x64 with `extensions`. */
export function assemble(lines, extensions) {
  const path = join(folder, 'code.o');
  const source = ['.intel_syntax noprefix', ...lines, ''].join('\n');
  run('as', ['--64', `-march=${['generic64', ...extensions].join('+')}`, '-o', path], source);
  return listing('-d', path);
}

/** The path of a shared library that is built from a C file. */
export function sharedLibrary(source) {
  const path = join(folderWith(), 'library.so');
  run('gcc', ['-shared', '-fPIC', '-O1', '-o', path, source]);
  return path;
}
