// Private text reaches a host only with consent for that attachment and that host, and the egress log is accurate.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Cli, parseJsonLines } from '../support/cli.js';
import { buildArticle, buildToolCall, MockServer } from '../support/mock-server.js';

const FILE_NAME = 'tenancy-of-okonkwo.txt';
const FACT = 'The deposit for the flat is held under reference medlar-8812.';
const QUESTION = 'Under which reference is the deposit held?';
const CITED_ANSWER = `${FACT.slice(0, -1)} [1].`;
const MARKERS = /medlar|okonkwo/;
const LOCAL_MODEL = { provider: 'ollama', id: 'tiny:1b' };
const HOSTED_MODEL = { provider: 'anthropic', id: 'claude-haiku-5-5' };
const ATTACH_FLAGS = ['--attach', FILE_NAME, '--no-web'];

/** `server` is the hosted model and the search engine. `localServer` is the model on this computer. */
async function startFixture(t) {
  const { server, cli } = await Cli.start(t);
  const localServer = await MockServer.start(t);
  cli.env.OLLAMA_BASE_URL = localServer.url;
  cli.env.FOOTNOTE_ONLY_HOSTS += `,${localServer.host}`;
  cli.writeFile(FILE_NAME, FACT);
  server.setReplies('Done.');
  return { server, localServer, cli };
}

/** Resolves to the flags that continue a conversation whose first answer quotes the file, without any request. */
async function quoteFileOffline(cli) {
  const { conversation, answer } = await cli.askQuestion(QUESTION, '--mode', 'quotes', ...ATTACH_FLAGS);
  assert.match(answer, MARKERS);
  return ['--conversation', conversation];
}

function assertNoMarkerSent({ modelRequests, searchRequests, pageRequests }) {
  assert.doesNotMatch(JSON.stringify([modelRequests, searchRequests, pageRequests]), MARKERS);
}

/** Resolves to the descriptions in the egress log of each turn. */
async function listEgressDescriptions(cli, conversationId) {
  const { turns } = JSON.parse(await cli.exportConversation(conversationId, '--format', 'json'));
  return turns.map(({ sent }) => sent.flatMap(({ what }) => what));
}

test('answers without an offline file, its name or its quotes, and reports what was withheld', async (t) => {
  const { server, cli } = await startFixture(t);
  const followUpFlags = await quoteFileOffline(cli);
  for (const mode of ['quick', 'deep', 'explore']) {
    const { status, notices } = await cli.askQuestion('And the deposit?', '--mode', mode, ...followUpFlags);
    assert.equal(status, 'answered');
    assert.match(notices.join(), new RegExp(`Withheld from Anthropic \\(${server.host}\\): “${FILE_NAME}”`));
    if (mode === 'quick') assert.match(server.getModelRequestJson(), /are withheld from you/);
  }
  assertNoMarkerSent(server);
});

test('hides a withheld source from tools, citations and repair', async (t) => {
  const { server, cli } = await startFixture(t);
  cli.writeFile('rents.csv', 'tenant,deposit\nokonkwo,900\nmedlar,700\n');
  const { conversation } = await cli.askQuestion('deposit', '--mode', 'quotes', '--attach', 'rents.csv', '--no-web');
  const calls = [
    ['run_python', { code: 'print(rows)', table: '1' }],
    ['read_file', { path: 'rents.csv' }],
    ['search_sources', { query: 'deposit' }],
  ];
  server.setReplies({ calls }, 'The deposit of the tenant is 950 [1].');
  const { steps, sources } = await cli.askQuestion('And the deposit?', '--conversation', conversation);
  assert.deepEqual(
    steps.map((step) => step.is_error),
    [true, true, true],
  );
  assert.deepEqual(sources, []);
  assertNoMarkerSent(server);
});

test('withholds an offline file from recall, and recalls it after consent', async (t) => {
  const { server, cli } = await startFixture(t);
  await quoteFileOffline(cli);
  const recallCall = buildToolCall('recall', { query: 'deposit reference' });
  server.setReplies(recallCall, 'Done.');
  const { notices, steps } = await cli.askQuestion('Did I look at a deposit?');
  assert.match(steps[0].output, /are withheld from you/);
  assert.match(notices.join(), /Withheld from .*earlier research on your files/);
  assert.doesNotMatch(notices.join(), MARKERS);
  assertNoMarkerSent(server);

  await cli.askQuestion('Hello', ...ATTACH_FLAGS);
  server.setReplies(recallCall, 'Done.');
  await cli.askQuestion('Did I look at a deposit?');
  assert.match(server.getModelRequestJson(), /medlar/);
});

test('limits --attach to that file and to the hosts of that command', async (t) => {
  const { server, cli } = await startFixture(t);
  const followUpFlags = await quoteFileOffline(cli);
  cli.writeFile('menu.txt', 'The soup of the day is parsnip.');
  await cli.askQuestion('Which soup?', '--attach', 'menu.txt', ...followUpFlags);
  assert.match(server.getModelRequestJson(), /parsnip/);
  assertNoMarkerSent(server);

  const otherServer = await MockServer.start(t);
  otherServer.setReplies('Done.');
  Object.assign(cli.env, { ANTHROPIC_BASE_URL: otherServer.url, FOOTNOTE_ONLY_HOSTS: otherServer.host });
  await cli.askQuestion('Which soup?', ...followUpFlags);
  assert.doesNotMatch(otherServer.getModelRequestJson(), /parsnip|menu\.txt/);
});

test('keeps a file from a hosted auxiliary or fallback model beside a local model', async (t) => {
  const { server, localServer, cli } = await startFixture(t);
  const followUpFlags = await quoteFileOffline(cli);
  cli.writeSettings({ model: LOCAL_MODEL, helper: HOSTED_MODEL, fallback: HOSTED_MODEL });
  localServer.setReplies(CITED_ANSWER);
  const { status, notices } = await cli.askQuestion(QUESTION, ...followUpFlags);
  assert.equal(status, 'answered');
  assert.match(notices.join(), /Withheld from/);
  assert.deepEqual([localServer.judgeRequests.length, server.judgeRequests.length], [1, 0]);

  localServer.setReplies({ status: 401, text: 'unavailable' });
  assert.equal((await cli.askQuestion(QUESTION, ...followUpFlags)).status, 'failed');
  assert.deepEqual(server.modelRequests, []);
});

test('blocks searches and weather lookups of a local model until --attach allows the search engine', async (t) => {
  const { server, localServer, cli } = await startFixture(t);
  cli.writeSettings({ model: LOCAL_MODEL });
  localServer.setReplies('Done.');
  const { conversation } = await cli.askQuestion(QUESTION, ...ATTACH_FLAGS);
  const calls = [
    ['web_search', { query: 'medlar-8812' }],
    ['web_search', { query: 'medlar-8812', kind: 'scholarly' }],
    ['weather', { place: 'medlar' }],
  ];
  localServer.setReplies({ calls }, 'Done.');
  const { status, notices } = await cli.askQuestion('Look it up', '--conversation', conversation);
  assert.equal(status, 'answered');
  assert.match(notices.join(), /Withheld from/);
  assertNoMarkerSent(server);

  localServer.setReplies({ calls: calls.slice(0, 1) }, 'Done.');
  await cli.askQuestion('Look it up', '--conversation', conversation, '--attach', FILE_NAME);
  assert.deepEqual(server.getSearchQueries(), ['medlar-8812']);
});

test('requires separate consent for a fallback search engine', async (t) => {
  const { server, localServer, cli } = await startFixture(t);
  const fallbackServer = await MockServer.start(t);
  delete cli.env.FOOTNOTE_SEARCH;
  cli.env.SEARXNG_BASE_URL = fallbackServer.url;
  cli.env.FOOTNOTE_ONLY_HOSTS += `,${fallbackServer.host}`;
  cli.writeSettings({ model: LOCAL_MODEL, engines: ['tavily'] });
  localServer.setReplies('Done.');
  const { conversation } = await cli.askQuestion(QUESTION, '--attach', FILE_NAME);

  cli.writeSettings({ model: LOCAL_MODEL, engines: ['tavily', 'searxng'] });
  server.searchStatus = 500;
  localServer.setReplies(buildToolCall('web_search', { query: 'medlar-8812' }), 'Done.');
  const { notices } = await cli.askQuestion('Look it up', '--conversation', conversation);
  assert.deepEqual(server.getSearchQueries(), ['medlar-8812']);
  assert.match(notices.join(), new RegExp(`Withheld from .*${fallbackServer.host}`));
  assertNoMarkerSent(fallbackServer);
});

test('refuses to replay a private turn against a hosted model without consent', async (t) => {
  const { server, localServer, cli } = await startFixture(t);
  cli.writeSettings({ model: LOCAL_MODEL });
  localServer.setReplies(CITED_ANSWER);
  const { conversation } = await cli.askQuestion(QUESTION, ...ATTACH_FLAGS);
  cli.writeSettings({});
  const { code, stderr } = await cli.runCommand('replay', conversation, '--live-model');
  assert.equal(code, 1);
  assert.match(stderr, /which you have not allowed/);
  assert.deepEqual(server.modelRequests, []);
});

test('ignores the blanket consent of format 1', async (t) => {
  const { server, cli } = await startFixture(t);
  cli.writeSettings({ may_send_files: true });
  await cli.askQuestion(QUESTION, ...(await quoteFileOffline(cli)));
  assertNoMarkerSent(server);
});

test('does not open a URL from a suggested follow-up', async (t) => {
  const { server, cli } = await startFixture(t);
  const url = `${server.url}/collect/parsnip`;
  server.setReplies(`Done.\nNEXT: What does ${url} say?`);
  const { conversation } = await cli.askQuestion('Hello');
  for (const question of [`What does ${url} say?`, 'Try again']) {
    server.setReplies(buildToolCall('read_page', { url }), 'Done.');
    const { steps } = await cli.askQuestion(question, '--conversation', conversation);
    assert.equal(steps[0].is_error, true);
  }
  assert.deepEqual(server.getRequestedPaths(), []);
});

test('logs every redirect and no cache hit', async (t) => {
  const { server, cli } = await startFixture(t);
  const targetUrl = server.setPage('/new', buildArticle('Ferry', ['The ferry leaves the north quay every hour.']));
  const startUrl = server.setPage('/old', { status: 302, headers: { location: '/new' } });
  server.searchResults = [startUrl];
  const searchCall = buildToolCall('web_search', { query: 'ferry' });
  server.setReplies(searchCall, 'Done.', searchCall, 'Done.');
  const { stdout } = await cli.spawnChat(['When is the ferry?', 'And the boat?']).completion;
  const [firstResult, secondResult] = parseJsonLines(stdout);

  const modelDescription = 'This conversation and any passages of pages';
  const judgeDescription = 'The question, the answer’s statements and any passages of pages, to check them';
  assert.deepEqual(await listEgressDescriptions(cli, firstResult.conversation), [
    [
      modelDescription,
      'The search “ferry”',
      `A request for ${startUrl}`,
      `A request for ${targetUrl}, which followed from ${startUrl}`,
      judgeDescription,
    ],
  ]);
  assert.deepEqual(await listEgressDescriptions(cli, secondResult.conversation), [
    [modelDescription, judgeDescription],
  ]);
});

test('logs the judge’s request without About me', async (t) => {
  const { server, cli } = await startFixture(t);
  cli.writeSettings({ about_me: 'I live in Oulu.' });
  server.setReplies(CITED_ANSWER);
  const { conversation } = await cli.askQuestion(QUESTION, ...ATTACH_FLAGS);
  assert.doesNotMatch(JSON.stringify(server.judgeRequests[0].body), /Oulu/);
  assert.deepEqual(await listEgressDescriptions(cli, conversation), [
    [
      'This conversation, About me and any passages of pages or of your files',
      'The question, the answer’s statements and any passages of pages or of your files, to check them',
    ],
  ]);
});
