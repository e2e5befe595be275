// Model protocols, context limits and fallback models.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { assertExcludes, assertIncludes } from '../support/assertions.js';
import { buildArticle, buildToolCall, MODEL_KEY } from '../support/mock-server.js';
import { buildFillerLines, CITED_FACT, FACT, QUESTION, SEARCH_CALL, startWithSite } from './site-fixture.js';

const OLLAMA_CONTEXT_TOKENS = 8192;
const CHARACTERS_PER_TOKEN = 3.5;

/** Starts without an Anthropic key. `buildProviderEnv(serverUrl)` returns the variables that select the provider. */
async function startWithProvider(t, buildProviderEnv) {
  const { server, cli } = await startWithSite(t, { hasModelKey: false });
  Object.assign(cli.env, buildProviderEnv(server.url));
  return { server, cli };
}

const buildOllamaEnv = () => ({ FOOTNOTE_PROVIDER: 'ollama' });
const buildOpenAiEnv = (serverUrl) => ({ OPENAI_API_KEY: 'sk-test', OPENAI_BASE_URL: `${serverUrl}/v1` });

for (const { path, buildEnv, expectedCostUsd } of [
  {
    path: '/v1/chat/completions',
    buildEnv: (serverUrl) => ({ ...buildOpenAiEnv(serverUrl), FOOTNOTE_MODEL: 'unknown-model' }),
    expectedCostUsd: null,
  },
  {
    path: '/v1/responses',
    buildEnv: (serverUrl) => ({ ...buildOpenAiEnv(serverUrl), FOOTNOTE_PROVIDER: 'openai' }),
    expectedCostUsd: 0.002415,
  },
  { path: '/api/chat', buildEnv: buildOllamaEnv, expectedCostUsd: 0 },
]) {
  test(`runs tool calls and reports usage through ${path}`, async (t) => {
    const { server, cli } = await startWithProvider(t, buildEnv);
    server.setReplies(SEARCH_CALL, CITED_FACT);
    const { claims, usage } = await cli.askQuestion(QUESTION);
    assert.partialDeepStrictEqual(claims[0], { verdict: 'found', judgement: { ruling: 'supported' } });
    assert.equal(server.modelRequests[1].path, path);
    assertIncludes(server.getModelRequestJson(), FACT);
    assert.partialDeepStrictEqual(usage, { input_tokens: 2700, output_tokens: 150, cost_usd: expectedCostUsd });
  });
}

test('switches to text-based tool calls when the model lacks, rejects or ignores native tools', async (t) => {
  const callJson = JSON.stringify({ name: 'web_search', arguments: { query: 'pears' } });
  for (const { capabilities, initialReplies } of [
    { capabilities: ['completion'], initialReplies: [] },
    { capabilities: undefined, initialReplies: [{ status: 400, text: 'tiny does not support tools' }] },
    { capabilities: undefined, initialReplies: [] },
  ]) {
    const { server, cli } = await startWithProvider(t, buildOllamaEnv);
    server.ollamaCapabilities = capabilities;
    server.setReplies(...initialReplies, `I will look. <tool_use>${callJson}</tool_use>`, CITED_FACT);
    assert.equal((await cli.askQuestion(QUESTION)).answer, `${FACT}[2]`);
    assert.deepEqual(server.modelRequests.at(-1).tools, []);
    assert.match(server.getModelRequestJson(), /To use a tool[^]*<tool_result>/);
  }
});

test('fits every request into an 8k-token context window', async (t) => {
  const { server, cli } = await startWithProvider(t, buildOllamaEnv);
  for (const number of [1, 2, 3]) {
    server.setPage(`/long${number}`, buildArticle(`Long ${number}`, buildFillerLines(900, `pear club ${number}`)));
  }
  const searchCalls = Array.from({ length: 9 }, (_, index) =>
    buildToolCall('web_search', { query: `pear club meeting ${index}` }),
  );
  server.setReplies(SEARCH_CALL, ...searchCalls, 'Done.');
  assert.equal((await cli.askQuestion(QUESTION)).status, 'answered');
  for (const { messages, tools, options } of server.modelRequests) {
    assert.equal(options.num_ctx, OLLAMA_CONTEXT_TOKENS);
    const maxTokenCount = JSON.stringify([messages, tools]).length / CHARACTERS_PER_TOKEN + options.num_predict;
    assert.ok(maxTokenCount <= OLLAMA_CONTEXT_TOKENS, `a request can use ${maxTokenCount} tokens`);
  }
  assert.match(server.getModelRequestJson(), /the research so far/);
});

test('rebuilds the context from the findings after a context length error', async (t) => {
  const { server, cli } = await startWithSite(t);
  server.setReplies(
    { ...SEARCH_CALL, thinking: 'Search.' },
    { status: 400, text: 'prompt is too long: 9 > 8' },
    CITED_FACT,
  );
  assert.equal((await cli.askQuestion(QUESTION)).status, 'answered');
  assertIncludes(server.getModelRequestJson(), FACT);
  assertExcludes(server.getModelRequestJson(), 'signature');
});

test('switches to the fallback model in the middle of a turn', async (t) => {
  const { server, cli } = await startWithSite(t);
  cli.writeSettings({ fallback: { provider: 'ollama', id: 'tiny:1b' } });
  server.setReplies({ ...SEARCH_CALL, thinking: 'Search.' }, { status: 529 }, { status: 529 }, CITED_FACT);
  const { claims, notices } = await cli.askQuestion(QUESTION);
  assert.equal(claims[0].verdict, 'found');
  assert.equal(server.searchRequests.length, 1);
  assert.equal(server.modelRequests.at(-1).path, '/api/chat');
  assert.deepEqual(notices, ['Anthropic is overloaded or having trouble. tiny:1b took over.']);
});

test('replaces a retired model with one of the same family and saves the choice', async (t) => {
  const { server, cli } = await startWithSite(t);
  cli.writeSettings({ model: { provider: 'anthropic', id: 'claude-haiku-3-5' } });
  server.setReplies({ status: 404, text: 'model: claude-haiku-3-5' }, 'Hello.');
  assert.match((await cli.askQuestion('Hi')).notices[0], /no longer offered\. Claude Haiku 5\.5 took over/);
  assert.equal(JSON.parse(cli.readFile('data/settings.json')).model.id, 'claude-haiku-5-5');
});

test('preserves the first question and the source numbers in the summary of 200 turns', async (t) => {
  const { server, cli } = await startWithProvider(t, buildOllamaEnv);
  cli.writeSettings({ helper: { provider: 'anthropic', id: 'claude-haiku-5-5' } });
  cli.env.ANTHROPIC_API_KEY = MODEL_KEY;
  const summary = `Found: ${CITED_FACT}`;
  server.setReplies(SEARCH_CALL, CITED_FACT, ({ model }) => (model === 'tiny:1b' ? 'Noted, with thanks.' : summary));
  const { conversation } = await cli.askQuestion(QUESTION);
  for (let turnIndex = 1; turnIndex < 200; turnIndex++) {
    await cli.askQuestion(`Remark ${turnIndex} on the choir.`, '--conversation', conversation);
  }

  server.setReplies(CITED_FACT);
  const { claims } = await cli.askQuestion('What did I ask first?', '--conversation', conversation);
  const requestJson = server.getModelRequestJson();
  assertIncludes(requestJson, QUESTION, summary);
  assert.ok(requestJson.length < 16_000, `the request has ${requestJson.length} characters`);
  assert.equal(claims[0].verdict, 'found');
});

test('prefers a saved local model to an API key variable, unless FOOTNOTE_PROVIDER is set', async (t) => {
  const { server, cli } = await startWithSite(t);
  cli.writeSettings({ model: { provider: 'ollama', id: 'tiny:1b' } });
  server.setReplies('Hello.');
  await cli.askQuestion('Hi');
  assert.deepEqual(new Set(server.modelRequests.map(({ path }) => path)), new Set(['/api/chat']));

  cli.env.FOOTNOTE_PROVIDER = 'anthropic';
  await cli.askQuestion('Hi');
  assert.match(server.modelRequests.at(-1).model, /^claude-/);
});
