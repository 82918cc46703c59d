import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { SuiteName } from '../options.js';
import { BUILD } from '../paths.js';
import type { Section } from './section.js';

const FOLDER = join(BUILD, 'results');

export function saveResults(suite: SuiteName, section: Section): void {
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(join(FOLDER, `${suite}.json`), JSON.stringify(section));
}

/** The suite's latest whole run, if there has been one. */
export function loadResults(suite: SuiteName): Section | undefined {
  const path = join(FOLDER, `${suite}.json`);
  return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : undefined;
}
