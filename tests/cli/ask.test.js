// `footnote-cli ask`: the agent loop, follow-ups, cancellation and failure statuses.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { assertExcludes, assertIncludes } from '../support/assertions.js';
import { Cli } from '../support/cli.js';
import { buildArticle, buildToolCall, MODEL_KEY, SEARCH_KEY } from '../support/mock-server.js';
import { NEVER_RESOLVES, waitUntil } from '../support/wait.js';
import {
  buildFillerLines,
  CITED_FACT,
  computeTokenCost,
  FACT,
  QUESTION,
  SEARCH_CALL,
  startWithSite,
} from './site-fixture.js';

const buildReportSource = (url) => ({
  n: 2,
  url,
  title: 'Harvest report',
  origin: { type: 'web' },
  extent: 'all of it',
  caveats: [],
  omissions: [],
});

test('returns a cited answer after one search and two model calls', async (t) => {
  const { server, cli, reportUrl } = await startWithSite(t);
  server.setReplies({ ...SEARCH_CALL, thinking: '', text: 'Let me look.' }, CITED_FACT);
  const result = await cli.askQuestion(QUESTION);

  assert.equal(result.status, 'answered');
  assert.equal(result.answer, `${FACT}[2]`);
  assert.deepEqual(result.sources[1], buildReportSource(reportUrl));
  assert.equal(server.modelRequests.length, 2);
  assertIncludes(server.getToolResults()[0].content, `> ${FACT}`);
  assert.equal(server.modelRequests[0].model, 'claude-sonnet-5-6');
  const { input_tokens, cost_usd } = result.usage;
  const expectedCostUsd = await computeTokenCost(cli, result.conversation);
  assert.ok(input_tokens > 0);
  assert.ok(Math.abs(cost_usd - expectedCostUsd) < 1e-9, `cost_usd is ${cost_usd}, expected ${expectedCostUsd}`);
});

test('starts a tool call before the reply stream ends', async (t) => {
  const { server, cli } = await startWithSite(t);
  const replyEnd = Promise.withResolvers();
  server.setReplies({ ...SEARCH_CALL, blockUntil: replyEnd.promise }, 'Done.');
  const pendingResult = cli.askQuestion(QUESTION);
  await waitUntil(() => server.pageRequests.length === 2);
  replyEnd.resolve();
  assert.partialDeepStrictEqual(await pendingResult, { status: 'answered', answer: 'Done.' });
});

test('runs tool calls concurrently and returns their results in call order', async (t) => {
  const { server, cli } = await Cli.start(t);
  const slowResponse = Promise.withResolvers();
  const slowUrl = server.setPage('/slow', {
    ...buildArticle('Slow', buildFillerLines(2)),
    blockUntil: slowResponse.promise,
  });
  const fastUrl = server.setPage('/fast', buildArticle('Fast', buildFillerLines(2)));
  server.setReplies({ calls: [slowUrl, fastUrl].map((url) => ['read_page', { url }]) }, 'Done.');
  const pendingResult = cli.askQuestion(`Compare ${slowUrl} and ${fastUrl}`);
  await waitUntil(() => cli.readRecoveryFiles().join().includes('"title":"Fast"'));
  slowResponse.resolve();
  await pendingResult;

  const titles = server.getToolResults().map(({ content }) => /"(\w+)"/.exec(content)[1]);
  assert.deepEqual(titles, ['Slow', 'Fast']);
});

test('returns an actionable error result for each invalid tool call', async (t) => {
  const { server, cli } = await Cli.start(t);
  const cases = [
    { call: ['fly', {}], expectedError: /Use one of: web_search/ },
    { call: ['web_search', { query: 7 }], expectedError: /query: invalid type.*Call it again/ },
    { call: ['web_search', { query: 'word '.repeat(60) }], expectedError: /2 to 8 keywords/ },
    { call: ['calculate', { expression: '1,5 + 1' }], expectedError: /1\.5/ },
  ];
  server.setReplies({ calls: cases.map(({ call }) => call) }, 'Sorry.');
  assert.equal((await cli.askQuestion('Try things')).status, 'answered');

  const results = server.getToolResults();
  assert.equal(results.length, cases.length);
  for (const [index, { expectedError }] of cases.entries()) {
    assert.equal(results[index].is_error, true);
    assert.match(results[index].content, expectedError);
  }
  assert.deepEqual(server.searchRequests, []);
});

test('forces a final answer at the default limit of 15 steps', async (t) => {
  const { server, cli } = await Cli.start(t);
  server.setReplies(({ tool_choice, messages }) => {
    if (tool_choice) return 'So far: 4.';
    return { ...buildToolCall('calculate', { expression: `2+${messages.length}` }), thinking: 'Again.' };
  });
  const result = await cli.askQuestion('Keep adding');
  assert.partialDeepStrictEqual(result, { status: 'partial', error: { code: 'step_limit' }, answer: 'So far: 4.' });
  assert.equal(result.steps.length, 15);
});

test('sends the previous answer and keeps source numbers in a follow-up from a new process', async (t) => {
  const { server, cli, reportUrl } = await startWithSite(t);
  server.setReplies({ ...SEARCH_CALL, thinking: 'Private reasoning.' }, CITED_FACT);
  const { conversation } = await cli.askQuestion(QUESTION);
  server.setReplies(buildToolCall('calculate', { expression: '15% of 1840' }), 'That is 276 tonnes [2].');
  const followUp = await cli.askQuestion("What's 15% of that?", '--conversation', conversation);

  const messagesJson = JSON.stringify(server.modelRequests.at(-1).messages);
  assertIncludes(messagesJson, QUESTION, `${FACT}[2]`);
  assertExcludes(messagesJson, 'reasoning', 'tea');
  assert.equal(followUp.steps[0].output, '15% of 1840 = 276');
  assert.deepEqual(followUp.sources, [buildReportSource(reportUrl)]);
  assert.deepEqual(await cli.listConversations(), [{ id: conversation, title: QUESTION, status: 'answered' }]);
});

test('stops on SIGINT and keeps the partial answer', async (t) => {
  const { server, cli } = await Cli.start(t);
  server.setReplies({ text: 'Half of it', blockUntil: NEVER_RESOLVES });
  const { child, output, completion } = cli.spawnCommand('ask', 'Tell me', '--json');
  await waitUntil(() => output.stderr.includes('Writing'));
  child.kill('SIGINT');
  const result = JSON.parse((await completion).stdout);
  assert.partialDeepStrictEqual(result, { status: 'stopped', answer: 'Half of it' });
  assert.ok(result.usage.input_tokens > 0, 'a canceled model call must still be billed');
});

for (const [signal, expectedStatus] of [
  ['SIGINT', 'stopped'],
  ['SIGKILL', 'interrupted'],
]) {
  test(`marks a turn ${expectedStatus} after ${signal} during a tool call, and accepts a follow-up`, async (t) => {
    const { server, cli } = await Cli.start(t);
    const url = server.setPage('/stalled', { blockUntil: NEVER_RESOLVES });
    server.setReplies(buildToolCall('read_page', { url }), 'Back again.');
    const { child, completion } = cli.spawnCommand('ask', `Read ${url}`);
    await waitUntil(() => server.pageRequests.length > 0);
    assert.match((await cli.runCommand('history')).stderr, /already using the history, in its window/);
    child.kill(signal);
    await completion;
    const [{ id, status }] = await cli.listConversations();
    assert.equal(status, expectedStatus);
    assert.equal((await cli.askQuestion('Go on', '--conversation', id)).answer, 'Back again.');
  });
}

test('maps each kind of model failure to its status and error code', async (t) => {
  const { server, cli } = await Cli.start(t);
  for (const [reply, status, code] of [
    [{ status: 401, errorType: 'authentication_error', text: 'no' }, 'failed', 'bad_key'],
    [{ text: 'Half', isTruncated: true }, 'interrupted', 'offline'],
    [{ text: 'Half', errorType: 'overloaded_error' }, 'interrupted', 'service'],
    [{ stopReason: 'refusal' }, 'failed', 'refused'],
    [{ text: 'Long', stopReason: 'max_tokens' }, 'partial', 'cut_short'],
    [{ calls: [['web_search', '{"query": "unfini']], stopReason: 'max_tokens' }, 'failed', 'cut_short'],
  ]) {
    server.setReplies(reply);
    assert.partialDeepStrictEqual(await cli.askQuestion(QUESTION), { status, error: { code } });
  }
  assert.deepEqual(server.searchRequests, []);
});

test('prints one JSON error object and stores nothing when a turn cannot start', async (t) => {
  const { cli } = await Cli.start(t, { hasModelKey: false });
  assert.equal((await cli.askQuestion('  ')).error.code, 'bad_input');
  assert.equal((await cli.askQuestion('x'.repeat(100_001))).error.code, 'too_long');
  assert.equal((await cli.askQuestion('Hi', '--conversation', 'absent')).error.code, 'not_found');
  assert.equal((await cli.askQuestion('Hi', '--mode', 'quick')).error.code, 'no_model');
  assert.deepEqual(await cli.listConversations(), []);
});

test('does not leak API keys to disk, to pages or to a redirect target', async (t) => {
  const { server, cli } = await startWithSite(t, { searchEngine: 'brave' });
  server.setReplies(SEARCH_CALL, { status: 307, headers: { location: `${server.url}/redirect-target` } });
  const result = await cli.askQuestion(QUESTION);
  const exposedData = JSON.stringify([result, server.pageRequests]) + cli.readAllFiles();
  assertIncludes(exposedData, FACT);
  assertExcludes(exposedData, MODEL_KEY, SEARCH_KEY);
  assert.deepEqual(server.getRequestedPaths().sort(), ['/choir', '/harvest']);
});

test('strips terminal control characters from model output', async (t) => {
  const { server, cli } = await Cli.start(t);
  server.setReplies('`\u001b]0;title\u0007` Hello');
  assert.equal((await cli.runCommand('ask', 'Hi')).stdout.trim(), '`]0;title` Hello');
});
