import { unescape as decodePercents } from 'node:querystring';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { withoutCredentials } from '../core/credentials.js';
import { isGzip } from '../data/byte-reader.js';
import { FileError } from './file-error.js';

const RETRY_WAITS_MS = [250, 1000, 3000];
/** The longest that a server's Retry-After is obeyed for. */
const LONGEST_WAIT_MS = 10_000;
const TEMPORARY_STATUSES = [408, 429, 500, 502, 503, 504];
/** Failures that a moment will not mend, or that have taken long already. Any other may be a cut connection. */
const PERMANENT_CODES = /ENOTFOUND|REFUSED|UNREACH|CERT|_TIMEOUT|TOO_LARGE|Z_DATA_ERROR/i;

interface Failure {
  readonly reason: string;
  /** Present if trying again may help: the least time to wait first. */
  readonly waitMs?: number;
}

/**
 * The content at `url`, out of its gzip if it has one. A temporary failure is tried again a few times. The error's
 * message is the reason alone, and it has no cause, since the runtime's errors quote addresses.
 */
export async function download(
  url: URL,
  maxBytes: number,
  onRetry: (reason: string) => void,
): Promise<Uint8Array> {
  for (let retries = 0; ; retries++) {
    const result = await attempt(url, maxBytes).catch(failureOf);
    if (result instanceof Uint8Array) return result;
    const { reason, waitMs } = result;
    if (waitMs === undefined || retries === RETRY_WAITS_MS.length)
      throw new FileError(retries > 0 ? `${reason}, after ${retries + 1} tries` : reason);
    onRetry(reason);
    await setTimeout(Math.min(Math.max(waitMs, RETRY_WAITS_MS[retries]), LONGEST_WAIT_MS));
  }
}

async function attempt(url: URL, maxBytes: number): Promise<Uint8Array | Failure> {
  // `fetch` refuses credentials in an address. It drops this header on a redirect to another origin.
  const credentials = Buffer.from(decodePercents(`${url.username}:${url.password}`)).toString('base64');
  const headers = url.username || url.password ? { authorization: `Basic ${credentials}` } : undefined;
  const response = await fetch(url.origin + url.pathname + url.search, { headers });
  if (!response.ok || !response.body) {
    await response.body?.cancel();
    const asked = 1000 * Number(response.headers.get('retry-after')) || 0;
    return {
      reason: `HTTP status ${response.status}`,
      waitMs: TEMPORARY_STATUSES.includes(response.status) ? asked : undefined,
    };
  }
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body) {
    size += chunk.length;
    if (size > maxBytes) return { reason: 'it is too large to be this file' };
    chunks.push(chunk);
  }
  const bytes = Buffer.concat(chunks);
  // Where a server declares the gzip encoding, fetch has undone it.
  return isGzip(bytes) ? promisify(gunzip)(bytes, { maxOutputLength: maxBytes }) : bytes;
}

function failureOf(error: NodeJS.ErrnoException): Failure {
  const { code = '', message } = (error.cause as NodeJS.ErrnoException | undefined) ?? error;
  return { reason: withoutCredentials(message || code), waitMs: PERMANENT_CODES.test(code) ? undefined : 0 };
}
