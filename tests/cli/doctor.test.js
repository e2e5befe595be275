// `footnote-cli doctor`. These processes have no session bus, so the keychain is always missing.

import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { test } from 'node:test';

import { Cli } from '../support/cli.js';
import { listenOnLoopback } from '../support/http.js';
import { buildArticle, MODEL_KEY, SEARCH_KEY } from '../support/mock-server.js';
import { waitUntil } from '../support/wait.js';

async function startDoctorFixture(t, envOptions = { searchEngine: 'brave' }) {
  const { server, cli } = await Cli.start(t, envOptions);
  cli.env.DBUS_SESSION_BUS_ADDRESS = `unix:path=${cli.resolvePath('no-bus')}`;
  server.setPage('/water', buildArticle('Water', ['Water boils at 100 degrees.']));
  server.setReplies('Reply of the model.');
  return { server, cli };
}

/** Resolves to `{code, stdout, probes}`, where `probes` is keyed by name. */
async function runDoctor(cli) {
  const { code, stdout } = await cli.runCommand('doctor', '--json');
  return { code, stdout, probes: Object.fromEntries(JSON.parse(stdout).probes.map((probe) => [probe.name, probe])) };
}

const listStatuses = (probes) => Object.values(probes).map(({ name, status }) => `${name}: ${status}`);

test('sends one fixed request to each service and reports no key, text or home directory', async (t) => {
  const { server, cli } = await startDoctorFixture(t);
  cli.writeSettings({ about_me: 'I keep bees.' });
  const { code, stdout, probes } = await runDoctor(cli);

  assert.equal(code, 0);
  assert.deepEqual(listStatuses(probes).slice(1), [
    'Data folder: passed',
    'Proxy: passed',
    'AI: passed',
    'Brave: passed',
  ]);
  for (const name of ['Keychain', 'Data folder', 'AI', 'Brave']) assert.ok(Number.isInteger(probes[name].ms), name);
  assert.deepEqual([server.getSearchQueries(), server.modelRequests.length, server.pageRequests], [['water'], 1, []]);
  assert.doesNotMatch(server.getModelRequestJson(), /bees/);
  for (const text of [MODEL_KEY, SEARCH_KEY, 'bees', 'Reply of the model', cli.homeDirectory]) {
    assert.ok(!stdout.includes(text), text);
  }
  assert.deepEqual(await cli.listConversations(), []);
  assert.deepEqual(
    readdirSync(cli.resolvePath('data')).filter((name) => /test|footnote/.test(name)),
    [],
  );
});

test('prints the cause and the next step of each failure, and exits with 1', async (t) => {
  const { server, cli } = await startDoctorFixture(t);
  server.setReplies({ status: 400, errorType: 'invalid_request_error', text: 'Your credit balance is too low.' });
  cli.env.BRAVE_API_KEY = 'mistyped';
  const { code, stdout } = await cli.runCommand('doctor');

  assert.equal(code, 1);
  assert.match(stdout, /^FAILED +AI \(\d+ ms\): Your Anthropic account is out of credit\.\n +Add credit/m);
  assert.match(stdout, /^FAILED +Brave \(\d+ ms\): Brave did not accept the search key\.\n +Copy it again/m);
});

test('omits the text of a provider that quotes the key', async (t) => {
  const { server, cli } = await startDoctorFixture(t);
  server.setReplies({ status: 400, errorType: 'invalid_request_error', text: `Unexpected value ${MODEL_KEY}` });
  const { stdout, probes } = await runDoctor(cli);
  assert.equal(probes.AI.status, 'failed');
  assert.ok(!stdout.includes(MODEL_KEY));
});

test('tests the engines of the settings, contacts only allowed hosts, and warns about a failed fallback', async (t) => {
  const { server, cli } = await startDoctorFixture(t, { hasModelKey: false });
  const otherRequests = [];
  const otherServer = createServer((request, response) => response.end(String(otherRequests.push(request.url))));
  const otherHost = await listenOnLoopback(t, otherServer);
  delete cli.env.FOOTNOTE_SEARCH;
  for (const id of ['WIKIPEDIA', 'OPENALEX', 'CROSSREF', 'ARXIV']) cli.env[`${id}_BASE_URL`] = `http://${otherHost}`;
  cli.writeSettings({ engines: ['wikipedia', 'tavily'] });
  const { code, probes } = await runDoctor(cli);

  assert.equal(code, 0);
  assert.deepEqual(listStatuses(probes).slice(3), [
    ...['AI: skipped', 'Wikipedia: warning', 'Tavily: passed'],
    ...['OpenAlex: warning', 'Crossref: warning', 'arXiv: warning'],
  ]);
  assert.match(probes.Wikipedia.message, /FOOTNOTE_ONLY_HOSTS/);
  assert.deepEqual([otherRequests, server.searchRequests.length], [[], 1]);
});

test('counts its cost toward the monthly cap, and then sends no paid request', async (t) => {
  const { server, cli } = await startDoctorFixture(t);
  delete cli.env.ANTHROPIC_API_KEY;
  // Enough for one Brave search.
  cli.writeSettings({ caps: { month_usd: 0.008 } });
  assert.equal((await runDoctor(cli)).probes.Brave.status, 'passed');
  assert.partialDeepStrictEqual((await runDoctor(cli)).probes.Brave, { status: 'skipped', ms: null });
  assert.equal(server.searchRequests.length, 1);
});

test('runs the free probes while another process holds the history', async (t) => {
  const { server, cli } = await startDoctorFixture(t, { searchEngine: 'tavily' });
  const chat = cli.spawnCommand('chat');
  chat.child.stdin.write('Hello\n');
  await waitUntil(() => server.modelRequests.length > 0);
  const { probes } = await runDoctor(cli);
  chat.child.stdin.end();
  await chat.completion;

  assert.deepEqual(listStatuses(probes).slice(1), [
    'Data folder: passed',
    'Proxy: passed',
    'AI: skipped',
    'Tavily: passed',
  ]);
  assert.equal(server.modelRequests.length, 1);
});

test('names a proxy that refuses the request, without its password', async (t) => {
  const { server, cli } = await startDoctorFixture(t, { hasModelKey: false });
  const proxyHost = await listenOnLoopback(
    t,
    createServer((_request, response) => response.writeHead(407).end()),
  );
  Object.assign(cli.env, {
    HTTP_PROXY: `http://user:hunter2@${proxyHost}`,
    FOOTNOTE_SEARCH_URL: 'http://search.test',
    FOOTNOTE_ONLY_HOSTS: [server.host, proxyHost, 'search.test:80'].join(','),
  });
  const { stdout, probes } = await runDoctor(cli);

  assert.equal(probes.Proxy.status, 'failed');
  assert.ok(probes.Proxy.message.includes(proxyHost) && !stdout.includes('hunter2'), stdout);
});

test('reports invalid settings and a history that cannot be opened', async (t) => {
  const { cli } = await startDoctorFixture(t);
  cli.writeFile('data/history/format', '99\n');
  assert.match((await runDoctor(cli)).probes['Data folder'].message, /newer Footnote/);

  cli.writeFile('data/settings.json', '{"eng');
  const { code, probes } = await runDoctor(cli);
  assert.deepEqual([code, listStatuses(probes)], [1, ['Settings: failed']]);
  assert.match(probes.Settings.next_step, /^Delete ~.data.settings\.json/);
});
