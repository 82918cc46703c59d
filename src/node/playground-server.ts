import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server } from 'node:http';
import { extname } from 'node:path';
import { SteepestError } from '../core/errors.js';

import { HEADERS, type Site } from './playground-site.js';

export const LOOPBACK = '127.0.0.1';
const USUAL_PORT = 7837;
/** Any other name is a foreign site's, pointed at this machine. A tunnel may change the port. */
const OWN_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;

const TYPES: Record<string, string | undefined> = {
  '.html': 'text/html; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.json': 'application/json',
  '.svg': 'image/svg+xml',
  '.txt': 'text/plain; charset=utf-8',
  '.woff2': 'font/woff2',
};

interface Reply {
  readonly status: number;
  readonly body: Uint8Array | string;
  readonly type?: string;
}

/** Serves `site`, and nothing else, to this machine. Without a `port`, it takes the usual one or else any that is free. */
export async function serveSite(site: Site, port?: number): Promise<Server> {
  const server = createServer(async (request, response) => {
    const { status, body, type = TYPES['.txt'] } = await reply(site, request);
    const length = Buffer.byteLength(body);
    const own = { 'content-type': type, 'content-length': length, 'cache-control': 'no-cache' };
    response.writeHead(status, { ...HEADERS, ...own }).end(body);
  });
  try {
    await once(server.listen(port ?? USUAL_PORT, LOOPBACK), 'listening');
    return server;
  } catch (cause) {
    if (port === undefined) return serveSite(site, 0);
    const { code } = cause as NodeJS.ErrnoException;
    const reason = code === 'EADDRINUSE' ? 'address already in use' : code;
    throw new SteepestError(`cannot listen on port ${port}: ${reason}. Choose another \`port\`.`, { cause });
  }
}

async function reply(site: Site, { method, url = '', headers }: IncomingMessage): Promise<Reply> {
  if (!OWN_HOST.test(headers.host ?? '')) return { status: 403, body: `Open this page at ${LOOPBACK}.` };
  if (method !== 'GET' && method !== 'HEAD') return { status: 405, body: 'This server only gives files.' };
  const path = url.split('?')[0].slice(1) || 'index.html';
  // Another site may link to the page, but may not set off a download.
  if (path !== 'index.html' && String(headers['sec-fetch-site']).endsWith('-site'))
    return { status: 403, body: 'This file is for the playground alone.' };
  const read = site.get(path);
  if (!read) return { status: 404, body: 'There is no such file.' };
  try {
    return { status: 200, body: await read(), type: TYPES[extname(path)] ?? 'application/octet-stream' };
  } catch (error) {
    return { status: error instanceof SteepestError ? 502 : 500, body: (error as Error).message };
  }
}
