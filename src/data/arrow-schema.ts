// Parquet has no type for a duration. Arrow's writers store it as a whole number, and its unit in their own schema.

import { fromBase64, viewOf } from './byte-reader.js';

const CONTINUATION = -1;
const DURATION = 18;
const TICKS_A_SECOND = [1, 1e3, 1e6, 1e9];
/** The slots of the FlatBuffers tables in Arrow's Message.fbs and Schema.fbs. */
const SLOT = { header: 2, fields: 1, name: 0, typeId: 2, type: 3, children: 5, unit: 0 };

/** For each duration in the base64 `schema`, by its dotted name, how many of its units make a second. */
export function arrowDurations(schema: string): Map<string, number> {
  const bytes = fromBase64(schema);
  const view = viewOf(bytes);
  const follow = (at: number): number => at + view.getUint32(at, true);
  /** Where a table's slot lies, or 0 if it has its default. */
  const slot = (table: number, index: number): number => {
    const slots = table - view.getInt32(table, true);
    const offset =
      4 + 2 * index < view.getUint16(slots, true) ? view.getUint16(slots + 4 + 2 * index, true) : 0;
    return offset && table + offset;
  };
  const durations = new Map<string, number>();
  // Offsets may be shared, so that a damaged schema could name more fields than it has bytes.
  let fieldsLeft = bytes.length;
  const visit = (fields: number, prefix: string): void => {
    const start = fields && follow(fields);
    for (let index = 0; start && index < view.getUint32(start, true); index++) {
      if (fieldsLeft-- === 0) throw new Error('its Arrow schema is damaged');
      const field = follow(start + 4 + 4 * index);
      const text = slot(field, SLOT.name) && follow(slot(field, SLOT.name));
      const own = text ? bytes.subarray(text + 4, text + 4 + view.getUint32(text, true)) : undefined;
      const name = prefix + new TextDecoder().decode(own);
      if (slot(field, SLOT.typeId) && bytes[slot(field, SLOT.typeId)] === DURATION) {
        const unit = slot(follow(slot(field, SLOT.type)), SLOT.unit);
        durations.set(name, TICKS_A_SECOND[unit ? view.getUint16(unit, true) : 1]);
      }
      visit(slot(field, SLOT.children), `${name}.`);
    }
  };
  const message = follow(view.getInt32(0, true) === CONTINUATION ? 8 : 4);
  visit(slot(follow(slot(message, SLOT.header)), SLOT.fields), '');
  return durations;
}
