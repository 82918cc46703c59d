import { readFileSync } from 'node:fs';
import { seal, unseal } from '../../dist/model/file/model-file.js';

export const storedFile = (name) => readFileSync(new URL(`../fixtures/format-1/${name}`, import.meta.url));

/** The file after `edit` has changed its parsed sections and its tensors in place, with a valid checksum again. */
export function edited(bytes, edit) {
  const { metadata, tensors } = unseal(bytes);
  const { format, version, ...texts } = metadata;
  const mapValues = (object, f) =>
    Object.fromEntries(Object.entries(object).map(([key, value]) => [key, f(value)]));
  const sections = mapValues(texts, JSON.parse);
  edit(sections, tensors);
  return seal({ metadata: { format, version, ...mapValues(sections, JSON.stringify) }, tensors });
}
