import type { AddressInfo } from 'node:net';
import { UsageError } from '../../core/errors.js';
import { NAMED_SETS } from '../../node/named-sets.js';
import { LOOPBACK, serveSite } from '../../node/playground-server.js';
import { playgroundSite, writeSite } from '../../node/playground-site.js';
import { notes, results } from '../display/screen.js';
import type { Flags } from '../options.js';

export async function run(_: readonly string[], { site, include, port, mirror }: Flags): Promise<void> {
  const downloads = { mirror, onNote: (text: string): void => notes.note(text) };
  if (site === undefined) {
    if (include) throw new UsageError('--include is for --site. The server offers every named set.');
    const server = await serveSite(await playgroundSite(NAMED_SETS, downloads), port);
    results.print([`http://${LOOPBACK}:${(server.address() as AddressInfo).port}/`]);
    notes.print([notes.dim('Open this address in a browser. Ctrl-C stops the server.')]);
    return;
  }
  if (port !== undefined) throw new UsageError('--port has no effect beside --site; remove one of them.');
  const names = NAMED_SETS.map(({ name }) => name);
  const unknown = include?.find((name) => !names.includes(name));
  if (unknown) throw new UsageError(`--include takes ${names.join(' or ')}, not ${JSON.stringify(unknown)}.`);
  const sets = NAMED_SETS.filter(({ name }) => include?.includes(name));
  await writeSite(await playgroundSite(sets, { ...downloads, packed: true }), site);
  notes.print([`Wrote the playground to ${site}. Any static host can serve that folder.`]);
}
