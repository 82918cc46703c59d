import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { after, test } from 'node:test';
import { assertRefused, output } from '../support/command.js';
import { folderWith } from '../support/files.js';
import { startPlayground } from '../support/playground.js';

const askedOfMirror = [];
const emptyMirror = createServer(({ url }, response) => {
  askedOfMirror.push(url);
  response.writeHead(404, { connection: 'close' }).end();
});
await once(emptyMirror.listen(0, '127.0.0.1'), 'listening');
const mirror = `http://127.0.0.1:${emptyMirror.address().port}`;
const server = await startPlayground(mirror);
const { hostname, port } = new URL(server.url);
after(() => {
  server.close();
  emptyMirror.close();
});

/** Sends the path as it is written, which `fetch` would tidy. */
async function ask(path, options) {
  const [response] = await once(
    request({ host: hostname, port, path, agent: false, ...options }).end(),
    'response',
  );
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

test('the page is served on loopback, isolated, under the policy that it also carries itself', async () => {
  assert.equal(hostname, '127.0.0.1');
  const { status, headers, body } = await ask('/?from=link');
  assert.equal(status, 200);
  assert.equal(headers['cross-origin-opener-policy'], 'same-origin');
  assert.equal(headers['cross-origin-embedder-policy'], 'require-corp');
  assert.ok(body.includes(`content="${headers['content-security-policy']}"`));
  assert.match((await ask('/worker.js')).headers['content-security-policy'], /^default-src 'self';/);
});

test('nothing is served but the page and the named sets', async () => {
  const paths = [
    '/package.json',
    '/../index.js',
    '/..%2findex.js',
    '/..\\index.js',
    '//main.js',
    '/data/',
    '/data/mnist/../../main.js',
    '/data/other/train-images-idx3-ubyte',
    '/__proto__',
    '/%',
  ];
  for (const path of paths) assert.equal((await ask(path)).status, 404, path);
  assert.equal((await ask('/', { method: 'POST' })).status, 405);
  assert.deepEqual(Object.keys(JSON.parse((await ask('/sets.json')).body)), ['mnist', 'fashion-mnist']);
});

test('a foreign Host header is refused', async () => {
  const statusFor = async (host) => (await ask('/', { headers: { host } })).status;
  for (const host of [
    `other.test:${port}`,
    `localhost.other.test:${port}`,
    'other-localhost',
    '127.0.0.1.test',
  ])
    assert.equal(await statusFor(host), 403, host);
  assert.equal(await statusFor(`localhost:${port}`), 200);
});

test('only the page itself sets off a download, and a failed one is explained', async () => {
  const path = '/data/mnist/t10k-labels-idx1-ubyte';
  const fromElsewhere = { headers: { 'sec-fetch-site': 'cross-site' } };
  assert.equal((await ask('/', fromElsewhere)).status, 200);
  assert.equal((await ask(path, fromElsewhere)).status, 403);
  assert.deepEqual(askedOfMirror, []);
  const { status, body } = await ask(path, { headers: { 'sec-fetch-site': 'same-origin' } });
  assert.equal(status, 502);
  assert.match(body, /cannot download mnist.*HTTP status 404/s);
});

test('--site writes the page, and never over other files', async () => {
  const cwd = folderWith({ 'mine/index.html': 'my own' });
  await output('playground --site new/site', { cwd });
  const read = (path) => readFileSync(join(cwd, path), 'utf8');
  assert.equal(read('new/site/index.html'), (await ask('/')).body);
  assert.equal(read('new/site/sets.json'), '{}');
  assert.match(read('new/site/_headers'), /^\/\*\n {2}cross-origin-opener-policy: same-origin\n/);
  await assertRefused('playground --site mine', 2, /mine is not empty/, { cwd });
  await assertRefused('playground --site mine/index.html', 1, /cannot write to mine/, { cwd });
  assert.equal(read('mine/index.html'), 'my own');
  const options = { cwd, env: { STEEPEST_CACHE: folderWith() } };
  await assertRefused(
    `playground --site half --include mnist --mirror ${mirror}`,
    1,
    /cannot download/,
    options,
  );
  assert.equal(existsSync(join(cwd, 'half')), false);
});

test('wrong flags and a taken port are refused', async () => {
  const options = { cwd: folderWith() };
  await assertRefused(`playground --port ${port}`, 1, /cannot listen on port \d+: address already in use/);
  await assertRefused('playground --port 70000', 2, /a port from 0 to 65535/);
  await assertRefused('playground --include mnist', 2, /--include is for --site/);
  await assertRefused(
    'playground --site a --include cifar',
    2,
    /mnist or fashion-mnist, not "cifar"/,
    options,
  );
});

test('the page takes nothing from the library but its public entries', () => {
  const folder = new URL('../../playground/', import.meta.url);
  const sources = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.ts'));
  const outside = sources.flatMap((name) => {
    const file = new URL(name, folder);
    const imports = [...readFileSync(file, 'utf8').matchAll(/(?:from |import\(?\s*)'([^']+)'/g)].map(
      ([, path]) => path,
    );
    return imports.filter(
      (path) => !(path.startsWith('.') && new URL(path, file).href.startsWith(folder.href)),
    );
  });
  assert.deepEqual([...new Set(outside)].sort(), ['chart.js', 'comlink', 'steepest', 'steepest/display']);
});
