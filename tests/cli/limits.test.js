// Retries, cost limits, deadlines, loop detection, TLS and proxy errors.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createServer as createHttpServer } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { test } from 'node:test';

import { assertExcludes, assertIncludes } from '../support/assertions.js';
import { listenOnLoopback } from '../support/http.js';
import { buildToolCall } from '../support/mock-server.js';
import { NEVER_RESOLVES, waitUntil } from '../support/wait.js';
import { CITED_FACT, computeTokenCost, FACT, QUESTION, SEARCH_CALL, startWithSite } from './site-fixture.js';

const RETRY_IMMEDIATELY = { 'retry-after': '0' };
const BRAVE_SEARCH_COST_USD = 0.005;
/** The engine reserves a quarter of this for the final answer, which must be enough on a loaded machine. */
const DEADLINE_SECONDS = 10;

/** Requests another search until `tool_choice` forces the final answer. */
function searchUntilForced({ tool_choice, messages }) {
  if (tool_choice) return CITED_FACT;
  return {
    text: 'Thinking aloud. '.repeat(200),
    ...buildToolCall('web_search', { query: `pears ${messages.length}` }),
  };
}

/** Starts `httpServer` and adds it to the CLI's host allowlist. Resolves to its `host:port`. */
async function startAllowedServer(t, cli, httpServer) {
  const host = await listenOnLoopback(t, httpServer);
  cli.env.FOOTNOTE_ONLY_HOSTS += `,${host}`;
  return host;
}

test('retries a truncated stream with a countdown and resends the full tool results', async (t) => {
  const { server, cli } = await startWithSite(t);
  const truncation = Promise.withResolvers();
  server.setReplies(
    { ...SEARCH_CALL, text: 'Half', isTruncated: true, blockUntil: truncation.promise },
    { status: 429, headers: { 'retry-after': '1' } },
    SEARCH_CALL,
    'Whole.',
  );
  const pendingRun = cli.runCommand('ask', QUESTION, '--json');
  // The stream is truncated only after its search has completed, so the retry must not treat the passages as sent.
  await waitUntil(() => cli.readRecoveryFiles().join().includes(`> ${FACT}`));
  truncation.resolve();

  const { stdout, stderr } = await pendingRun;
  assert.equal(JSON.parse(stdout).answer, 'Whole.');
  assert.match(stderr, /Trying again in 1 s/);
  const [{ content }] = server.getToolResults();
  assert.match(content, /^\[1\]/);
  assertIncludes(content, FACT);
});

test('retries transient errors four times and never retries permanent ones', async (t) => {
  for (const [reply, expectedRequestCount, expectedCode] of [
    [{ status: 529, headers: RETRY_IMMEDIATELY }, 5, 'service'],
    [{ status: 429, headers: { 'retry-after': '3600' } }, 1, 'rate_limited'],
    [{ status: 500, headers: { 'x-should-retry': 'false' } }, 1, 'service'],
    [{ status: 402, headers: RETRY_IMMEDIATELY }, 1, 'no_credit'],
  ]) {
    const { server, cli } = await startWithSite(t);
    server.setReplies(reply);
    assert.equal((await cli.askQuestion(QUESTION)).error.code, expectedCode);
    assert.equal(server.modelRequests.length, expectedRequestCount);
  }
});

test('enforces the cost limit, including search costs, and reserves enough for the final answer', async (t) => {
  for (const budgetUsd of [0.08, 0.2]) {
    const { server, cli } = await startWithSite(t, { searchEngine: 'brave' });
    server.setReplies(searchUntilForced);
    const result = await cli.askQuestion(QUESTION, '--budget', `${budgetUsd}`, '--max-steps', '99');
    assert.partialDeepStrictEqual(result, { status: 'partial', error: { code: 'budget' } });
    assert.equal(result.claims[0].verdict, 'found');
    assert.ok(server.searchRequests.length > 0);
    assert.equal(result.claims[0].judgement.ruling, 'supported');

    const { cost_usd } = result.usage;
    const tokenCostUsd = await computeTokenCost(cli, result.conversation);
    const expectedCostUsd = tokenCostUsd + BRAVE_SEARCH_COST_USD * server.searchRequests.length;
    assert.ok(cost_usd <= budgetUsd, `cost_usd is ${cost_usd}, limit ${budgetUsd}`);
    assert.ok(Math.abs(cost_usd - expectedCostUsd) < 1e-9, `cost_usd is ${cost_usd}, expected ${expectedCostUsd}`);
  }
});

test('counts a model of unknown price at the highest price of its provider', async (t) => {
  const { server, cli } = await startWithSite(t);
  cli.env.FOOTNOTE_MODEL = 'unknown-model';
  server.setReplies(searchUntilForced);
  const { error, usage } = await cli.askQuestion(QUESTION, '--budget', '0.3', '--max-steps', '99');
  assert.equal(error.code, 'budget');
  assert.equal(usage.cost_usd, null);
  const highestCostUsd = (8 * usage.input_tokens + 40 * usage.output_tokens) / 1e6;
  assert.ok(highestCostUsd > 0.15 && highestCostUsd <= 0.3, `the tokens cost up to ${highestCostUsd}`);
  assert.ok(Math.abs(usage.assumed_cost_usd - highestCostUsd) < 1e-9);
});

test('applies the monthly cost limit across conversations and then sends no request', async (t) => {
  const { server, cli } = await startWithSite(t);
  cli.writeSettings({ caps: { month_usd: 0.05 } });
  server.setReplies('Word '.repeat(400));
  let totalCostUsd = 0;
  let lastResult;
  for (let turnCount = 0; turnCount < 20 && lastResult?.status !== 'failed'; turnCount++) {
    server.modelRequests.length = 0;
    lastResult = await cli.askQuestion('Hi');
    totalCostUsd += lastResult.usage.cost_usd;
  }
  assert.partialDeepStrictEqual(lastResult, { error: { code: 'monthly_budget' }, usage: { cost_usd: 0 } });
  assert.deepEqual(server.modelRequests, []);
  assert.ok(totalCostUsd > 0.03 && totalCostUsd <= 0.05, `the total cost is ${totalCostUsd}`);
});

test('falls back to quoting the fetched sources at the deadline', async (t) => {
  const { server, cli } = await startWithSite(t);
  server.setReplies(SEARCH_CALL, { blockUntil: NEVER_RESOLVES });
  const result = await cli.askQuestion(QUESTION, '--deadline', `${DEADLINE_SECONDS}`);
  assert.partialDeepStrictEqual(result, { status: 'partial', error: { code: 'deadline' } });
  assertIncludes(result.answer, FACT);
});

test('times out a stalled page early enough to write the answer before the deadline', async (t) => {
  const { server, cli } = await startWithSite(t);
  const url = server.setPage('/stalled', { blockUntil: NEVER_RESOLVES });
  server.setReplies(buildToolCall('read_page', { url }), 'It did not load.');
  const { answer, steps } = await cli.askQuestion(`Read ${url}`, '--deadline', `${DEADLINE_SECONDS}`);
  assert.equal(answer, 'It did not load.');
  assert.equal(steps[0].is_error, true);
});

test('forces a final answer when max_tokens truncates a tool call', async (t) => {
  const { server, cli } = await startWithSite(t);
  server.setReplies({ calls: [['web_search', '{"query": "pea']], stopReason: 'max_tokens' }, 'So far, nothing.');
  const result = await cli.askQuestion(QUESTION);
  assert.partialDeepStrictEqual(result, {
    status: 'partial',
    error: { code: 'cut_short' },
    answer: 'So far, nothing.',
  });
  assert.deepEqual(server.searchRequests, []);
});

test('warns on a repeated tool call and forces a final answer on the third', async (t) => {
  const { server, cli } = await startWithSite(t);
  server.setReplies(SEARCH_CALL, SEARCH_CALL, SEARCH_CALL, CITED_FACT);
  const { status, steps } = await cli.askQuestion(QUESTION);
  assert.match(steps[1].output, /^You made this very call before[^]*1,840/);
  assert.equal(status, 'partial');
  assert.equal(server.searchRequests.length, 1);
  assert.equal(server.modelRequests[3].tool_choice.type, 'none');
});

test('reports an untrusted TLS certificate and accepts it through SSL_CERT_FILE', async (t) => {
  const { cli } = await startWithSite(t);
  const opensslArgs =
    'req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout key.pem -out cert.pem ' +
    '-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE';
  execFileSync('openssl', opensslArgs.split(' '), { cwd: cli.homeDirectory, stdio: 'ignore' });
  const tlsOptions = { key: cli.readFile('key.pem'), cert: cli.readFile('cert.pem') };
  const httpsServer = createHttpsServer(tlsOptions, (_request, response) => response.writeHead(401).end());
  cli.env.ANTHROPIC_BASE_URL = `https://${await startAllowedServer(t, cli, httpsServer)}`;
  assert.equal((await cli.askQuestion('Hi')).error.code, 'certificate');

  if (process.platform !== 'linux') return;
  cli.env.SSL_CERT_FILE = cli.resolvePath('cert.pem');
  // The server's 401 shows that the handshake succeeded.
  assert.equal((await cli.askQuestion('Hi')).error.code, 'bad_key');
});

test('connects through HTTPS_PROXY and reports its rejection without the password', async (t) => {
  const { cli } = await startWithSite(t);
  const connectTargets = [];
  const proxy = createHttpServer().on('connect', ({ url }, socket) => {
    connectTargets.push(url);
    socket.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n');
  });
  cli.env.HTTPS_PROXY = `http://me:quince@${await startAllowedServer(t, cli, proxy)}`;
  cli.env.ANTHROPIC_BASE_URL = 'https://model.invalid';
  cli.env.FOOTNOTE_ONLY_HOSTS += ',model.invalid:443';
  const { error } = await cli.askQuestion('Hi');
  assert.equal(error.code, 'proxy');
  assert.deepEqual(connectTargets, ['model.invalid:443']);
  assertExcludes(error.message, 'quince');
});
