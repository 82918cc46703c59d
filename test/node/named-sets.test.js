import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { inspect } from 'node:util';
import { gzipSync } from 'node:zlib';
import { loadModel, readDataset } from 'steepest/node';
import { fetchSetFile } from '../../dist/node/named-sets.js';
import { assertRefused } from '../support/command.js';
import { DATA, folderWith, needsData } from '../support/files.js';

/** A server on loopback that gives `files` by path, and lists what was asked of it. A function answers by itself. */
async function serve(context, files) {
  const asked = [];
  const server = createServer(({ url, headers }, response) => {
    asked.push(url);
    if (typeof files[url] === 'function') return files[url](response, asked.length, headers);
    response.writeHead(files[url] ? 200 : 404, { connection: 'close' }).end(files[url]);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  context.after(() => server.close());
  return { server, asked, mirror: `http://127.0.0.1:${server.address().port}/` };
}

const setOf = (name, content) => ({
  name,
  addresses: [],
  sha256: { file: createHash('sha256').update(content).digest('hex') },
});
const fetchText = async (set, options) => String((await fetchSetFile(set, 'file', options)).chunks[0]);

test('a file is downloaded once, cached by set, and fetched again when damaged', async (context) => {
  const { asked, mirror } = await serve(context, {
    '/one/file.gz': gzipSync('first'),
    '/file.gz': gzipSync('second', { level: 1 }),
  });
  const options = { mirror, cache: folderWith() };
  for (let round = 0; round < 2; round++) {
    assert.equal(await fetchText(setOf('one', 'first'), options), 'first');
    assert.equal(await fetchText(setOf('two', 'second'), options), 'second');
  }
  assert.deepEqual(asked, ['/one/file.gz', '/two/file.gz', '/file.gz']);
  writeFileSync(join(options.cache, 'one/file'), 'firsT');
  assert.equal(await fetchText(setOf('one', 'first'), options), 'first');
  assert.equal(readFileSync(join(options.cache, 'one/file'), 'utf8'), 'first');
});

test('a wrong or cut download is refused, and not kept', async (context) => {
  const { mirror } = await serve(context, {
    '/one/file.gz': gzipSync('other'),
    '/file.gz': gzipSync('first').subarray(0, 15),
  });
  const cache = folderWith();
  await assert.rejects(
    fetchText(setOf('one', 'first'), { mirror, cache }),
    /SHA-256 is wrong.*\n.*unexpected end/,
  );
  assert.deepEqual(readdirSync(cache), []);
});

const PACKED = gzipSync('first');

for (const [name, fail] of Object.entries({
  'a 503': (response) => response.writeHead(503).end(),
  'a connection cut before the answer': (response) => response.destroy(),
  'a connection cut in the body': (response) =>
    response
      .writeHead(200, { 'content-length': PACKED.length })
      .write(PACKED.subarray(0, 9), () => response.destroy()),
})) {
  test(`a download is tried again after ${name}`, async (context) => {
    const { asked, mirror } = await serve(context, {
      '/one/file.gz': (response, count) => (count === 1 ? fail(response) : response.end(PACKED)),
    });
    const notes = [];
    const options = { mirror, cache: folderWith(), onNote: (note) => notes.push(note) };
    assert.equal(await fetchText(setOf('one', 'first'), options), 'first');
    assert.deepEqual(asked, ['/one/file.gz', '/one/file.gz']);
    assert.match(notes.at(-1), /trying again/);
  });
}

test('the tries are bounded, and a 404 gets one', async (context) => {
  const { asked, mirror } = await serve(context, {
    '/one/file.gz': (response) => response.writeHead(503).end(),
  });
  await assert.rejects(
    fetchText(setOf('one', 'first'), { mirror, cache: folderWith() }),
    /status 503, after 4 tries\n.*status 404\n/,
  );
  assert.equal(asked.length, 5);
});

test("a mirror's password is sent to it, and shown in no note, error or cause", async (context) => {
  const sent = [];
  const { mirror: plain } = await serve(context, {
    '/one/file.gz': (response, count, { authorization }) => {
      sent.push(atob(authorization.replace('Basic ', '')));
      response.writeHead([503, 200][count - 1] ?? 401).end(PACKED);
    },
  });
  const mirror = plain.replace('//', '//ann:hunter%2F@2@');
  const shown = [];
  const fetchFrom = (address) =>
    fetchText(setOf('one', 'first'), {
      mirror: address,
      cache: folderWith(),
      onNote: (note) => shown.push(note),
    });
  assert.equal(await fetchFrom(mirror), 'first');
  assert.deepEqual(sent, ['ann:hunter/@2', 'ann:hunter/@2']);
  for (const [failing, message] of [
    [() => fetchFrom(mirror), /http:\/\/\*\*\*@127\.0\.0\.1.*status 401/],
    [() => fetchFrom(mirror.replace('%2F', '/')), /percent-encoded/],
    [() => loadModel(mirror), /cannot read/],
  ]) {
    await assert.rejects(failing, (error) => shown.push(inspect(error)) && message.test(error.message));
  }
  assert.doesNotMatch(shown.join(), /hunter/);
});

test('a cache that cannot be written costs only a note', async (context) => {
  const { mirror } = await serve(context, { '/file.gz': gzipSync('first') });
  const notes = [];
  const options = {
    mirror,
    cache: join(folderWith({ file: '' }), 'file'),
    onNote: (note) => notes.push(note),
  };
  assert.equal(await fetchText(setOf('one', 'first'), options), 'first');
  assert.match(notes.at(-1), /nothing is kept/);
});

test('offline, the command says what to do', async (context) => {
  const { server, mirror } = await serve(context, {});
  await once(server.close(), 'close');
  const cwd = folderWith();
  await assertRefused(
    'train mnist',
    1,
    /cannot download mnist.*ECONNREFUSED.*--mirror.*"digits".*HTTPS_PROXY and NODE_USE_ENV_PROXY=1/s,
    {
      cwd,
      env: { STEEPEST_MIRROR: mirror, STEEPEST_CACHE: cwd },
    },
  );
});

test(
  'the real MNIST files pass their checksums, and do not pass for Fashion-MNIST',
  needsData,
  async (context) => {
    const names = readdirSync(join(DATA, 'mnist'));
    const { mirror } = await serve(
      context,
      Object.fromEntries(names.map((name) => [`/${name}`, readFileSync(join(DATA, 'mnist', name))])),
    );
    const options = { mirror, cache: folderWith() };
    const { train, test } = await readDataset('mnist', options);
    assert.deepEqual(
      [train.rows, test.rows, ...train.columns[1].values.slice(0, 4)],
      [60000, 10000, 5, 0, 4, 1],
    );
    await assert.rejects(readDataset('fashion-mnist', options), /SHA-256 is wrong/);
  },
);
