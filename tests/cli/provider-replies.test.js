// Error and usage replies of the model providers, in the shapes that the real services send.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { test } from 'node:test';

import { assertExcludes, assertIncludes } from '../support/assertions.js';
import { createDeepModel } from '../support/deep-model.js';
import { sendJson } from '../support/http.js';
import { buildToolCall } from '../support/mock-server.js';
import { CITED_FACT, FACT, QUESTION, SEARCH_CALL, startWithSite } from './site-fixture.js';

const ROUTES_BY_PROVIDER = {
  anthropic: 'POST /v1/messages',
  openai: 'POST /v1/responses',
  ollama: 'POST /api/chat',
};
const LLAMA_CPP_ALTERNATE_PORT = 9931;

const sendError = (status, body, headers) => (response) => sendJson(response, status, body, headers);

function sendEvents(...events) {
  return (response) => {
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(''));
  };
}

/**
 * Selects `model` at `provider`. Its first requests are answered by `responders`, and are recorded in the returned
 * `requestBodies`. Later ones get the scripted replies of the mock server.
 */
async function startWithProvider(t, provider, model, ...responders) {
  const { server, cli } = await startWithSite(t);
  const variablePrefix = provider.toUpperCase();
  Object.assign(cli.env, { FOOTNOTE_PROVIDER: provider, FOOTNOTE_MODEL: model, FOOTNOTE_CHECK: 'words' });
  if (!(`${variablePrefix}_API_KEY` in cli.env) && provider !== 'ollama') {
    cli.env[`${variablePrefix}_BASE_URL`] = `${server.url}/v1`;
    cli.env[`${variablePrefix}_API_KEY`] = 'mock-key';
  }
  const route = ROUTES_BY_PROVIDER[provider] ?? 'POST /v1/chat/completions';
  const requestBodies = [];
  if (responders.length > 0) {
    server.routes[route] = (_server, { body }, response) => {
      requestBodies.push(body);
      responders.shift()(response);
      if (responders.length === 0) delete server.routes[route];
    };
  }
  server.setReplies('Hello.');
  return { server, cli, requestBodies };
}

function buildGeminiQuotaError(limit, quotaId, delay) {
  const message =
    'You exceeded your current quota, please check your plan and billing details.\n* Quota exceeded for metric: ' +
    `generate_content_free_tier_requests, limit: ${limit}, model: gemini-3.8-flash\nPlease retry in ${delay}.`;
  const details = [
    { '@type': 'type.googleapis.com/google.rpc.QuotaFailure', violations: [{ quotaId }] },
    { '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay: delay.replace(/\.\d+/, '') },
  ];
  return [{ error: { code: 429, message, status: 'RESOURCE_EXHAUSTED', details } }];
}

const buildAnthropicError = (message) => ({ type: 'error', error: { type: 'invalid_request_error', message } });
const buildRouterError = (code, message, metadata) => ({ error: { code, message, metadata } });

for (const { description, provider, status, body, expectedCode, expectedMessage } of [
  {
    description: 'an Anthropic key without a workspace',
    provider: 'anthropic',
    status: 400,
    body: buildAnthropicError('anthropic-workspace-id is required when authenticating with an identity-linked API key'),
    expectedCode: 'bad_key',
    expectedMessage: /create a key for a single workspace/,
  },
  {
    description: 'Gemini’s daily quota',
    provider: 'gemini',
    status: 429,
    body: buildGeminiQuotaError(20, 'GenerateRequestsPerDayPerProjectPerModel-FreeTier', '41.2s'),
    expectedCode: 'no_credit',
    expectedMessage: /today’s allowance.*tomorrow/,
  },
  {
    description: 'a Gemini model with a quota of zero',
    provider: 'gemini',
    status: 429,
    body: buildGeminiQuotaError(0, 'GenerateRequestsPerDayPerProjectPerModel-FreeTier', '20.04s'),
    expectedCode: 'no_credit',
    expectedMessage: /plan does not include this model/,
  },
  {
    description: 'OpenRouter’s spent credit',
    provider: 'openrouter',
    status: 402,
    body: buildRouterError(402, 'You requested up to 16000 tokens, but can only afford 12.', {}),
    expectedCode: 'no_credit',
    expectedMessage: /too little credit/,
  },
  {
    description: 'OpenRouter’s data policy',
    provider: 'openrouter',
    status: 404,
    body: buildRouterError(404, 'No endpoints found matching your data policy. Configure it in your settings.'),
    expectedCode: 'service',
    expectedMessage: /matching your data policy/,
  },
  {
    description: 'an Ollama model that exceeds the memory',
    provider: 'ollama',
    status: 500,
    body: { error: 'model requires more system memory (11.3 GiB) than is available (6.1 GiB)' },
    expectedCode: 'service',
    expectedMessage: /too little memory.*11\.3 GiB.*smaller model/,
  },
]) {
  test(`explains ${description} without a retry`, async (t) => {
    const { server, cli } = await startWithProvider(t, provider, 'tiny:1b', sendError(status, body));
    const { error } = await cli.askQuestion('Hi');
    assert.equal(error.code, expectedCode);
    assert.match(error.message, expectedMessage);
    assert.deepEqual(server.modelRequests, []);
  });
}

test('waits for the delay in the body of Gemini’s per-minute limit', async (t) => {
  const body = buildGeminiQuotaError(10, 'GenerateRequestsPerMinutePerProjectPerModel-FreeTier', '2.15s');
  const { cli } = await startWithProvider(t, 'gemini', 'gemini-3.8-flash', sendError(429, body));
  const { stdout, stderr } = await cli.runCommand('ask', 'Hi', '--json');
  assert.equal(JSON.parse(stdout).answer, 'Hello.');
  assert.match(stderr, /Trying again in 3 s/);
});

test('retries Gemini’s malformed function call, and reports its recitation filter as a refusal', async (t) => {
  const sendFinishReason = (finish_reason) =>
    sendEvents({ choices: [{ delta: { role: 'assistant' }, finish_reason }] });
  const { cli, requestBodies } = await startWithProvider(
    t,
    'gemini',
    'gemini-3.8-flash',
    sendFinishReason('function_call_filter: MALFORMED_FUNCTION_CALL'),
    sendFinishReason('content_filter: RECITATION'),
  );
  assert.equal((await cli.askQuestion('Hi')).error.code, 'refused');
  assert.equal(requestBodies.length, 2);
});

test('retries OpenRouter’s in-flight budget, and lowers max_tokens to the remaining credit', async (t) => {
  const metadata = { reason: 'in_flight_budget_exhausted', limit_source: 'openrouter_in_flight_budget' };
  const { server, cli } = await startWithProvider(
    t,
    'openrouter',
    'anthropic/claude-sonnet-5.6',
    sendError(402, buildRouterError(402, 'Retry after in-flight requests settle.', metadata), { 'retry-after': '0' }),
    sendError(402, buildRouterError(402, 'You requested up to 16000 tokens, but can only afford 2000. Add credits.')),
  );
  assert.equal((await cli.askQuestion('Hi')).answer, 'Hello.');
  assert.equal(server.modelRequests[0].max_tokens, 1800);
});

test('switches to max_completion_tokens for a gateway that rejects max_tokens', async (t) => {
  const message = "Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead.";
  const error = { message, type: 'invalid_request_error', param: 'max_tokens', code: 'unsupported_parameter' };
  const { server, cli } = await startWithProvider(t, 'custom', 'reasoner', sendError(400, { error }));
  server.setReplies(SEARCH_CALL, CITED_FACT);
  assert.equal((await cli.askQuestion(QUESTION)).status, 'answered');
  const limits = server.modelRequests.map((body) => [body.max_tokens, body.max_completion_tokens]);
  assert.deepEqual(limits, Array(2).fill([undefined, 8000]));
});

test('prices OpenAI’s cache reads and cache writes', async (t) => {
  const item = { type: 'message', content: [{ type: 'output_text', text: 'Hello.' }] };
  const input_tokens_details = { cached_tokens: 6000, cache_write_tokens: 3000 };
  const usage = { input_tokens: 10_000, input_tokens_details, output_tokens: 100 };
  const { cli } = await startWithProvider(
    t,
    'openai',
    'gpt-6.1-terra',
    sendEvents(
      { type: 'response.output_text.delta', delta: 'Hello.' },
      { type: 'response.output_item.done', item },
      { type: 'response.completed', response: { usage } },
    ),
  );
  const expectedCostUsd = (1000 + 6000 * 0.05 + 3000 * 1.25 + 100 * 5) / 1e6;
  assert.deepEqual((await cli.askQuestion('Hi')).usage, {
    input_tokens: 10_000,
    output_tokens: 100,
    cost_usd: expectedCostUsd,
  });
});

test('continues in a fresh context when Anthropic rejects a thinking signature', async (t) => {
  const { server, cli } = await startWithSite(t);
  const rejection = { status: 400, text: 'messages.1.content.0: The block is bound to a different conversation.' };
  server.setReplies({ ...SEARCH_CALL, thinking: 'Search first.' }, rejection, CITED_FACT);
  assert.equal((await cli.askQuestion(QUESTION)).status, 'answered');
  assertIncludes(server.getModelRequestJson(), FACT);
  assertExcludes(server.getModelRequestJson(), 'signature');
});

test('writes no message cache for a forced final answer', async (t) => {
  const { server, cli } = await startWithSite(t);
  server.setReplies(({ tool_choice, messages }) =>
    tool_choice ? CITED_FACT : buildToolCall('web_search', { query: `pears ${messages.length}` }),
  );
  await cli.askQuestion(QUESTION, '--max-steps', '3');
  const cacheFlags = server.modelRequests.map((body) => 'cache_control' in body);
  assert.deepEqual(cacheFlags, [false, false, true, false]);
});

test('plans with little thinking, repeats a truncated plan with a higher limit, and reports it', async (t) => {
  const { server, cli } = await startWithSite(t);
  const truncatedPlan = { thinking: 'Many thoughts.', stopReason: 'max_tokens' };
  const deepModel = createDeepModel({ steps: [], getFinding: () => CITED_FACT, report: CITED_FACT });
  server.setReplies(truncatedPlan, truncatedPlan, deepModel);
  const { status, notices } = await cli.askQuestion(QUESTION, '--mode', 'deep');
  assert.equal(status, 'answered');
  assert.match(notices.join(), /“Made a plan” was cut off or empty/);
  const planLimits = server.modelRequests.slice(0, 2).map((body) => [body.max_tokens, body.output_config?.effort]);
  assert.deepEqual(planLimits, [
    [4000, 'low'],
    [16_000, undefined],
  ]);
});

test('drops the effort parameter for a model that rejects it', async (t) => {
  const rejection = sendError(400, buildAnthropicError('This model does not support the effort parameter.'));
  const { server, cli, requestBodies } = await startWithProvider(t, 'anthropic', 'claude-haiku-4-5', rejection);
  assert.equal((await cli.askQuestion('Hi', '--budget', '0.02')).answer, 'Hello.');
  assert.deepEqual(
    [requestBodies[0].output_config, server.modelRequests[0].output_config],
    [{ effort: 'low' }, undefined],
  );
});

test('switches off Ollama’s thinking when the output limit is short', async (t) => {
  const { server, cli } = await startWithProvider(t, 'ollama', 'tiny:1b');
  await cli.askQuestion('Hi');
  assert.partialDeepStrictEqual(server.modelRequests[0], { think: false, options: { num_predict: 2048 } });
});

test('finds llama.cpp on its new default port', async (t) => {
  const { server, cli } = await startWithSite(t);
  const forwarder = createServer((socket) => {
    const upstream = connect(new URL(server.url).port, '127.0.0.1');
    for (const stream of [socket, upstream]) stream.on('error', () => stream.destroy());
    socket.pipe(upstream).pipe(socket);
  });
  try {
    await once(forwarder.listen(LLAMA_CPP_ALTERNATE_PORT, 'localhost'), 'listening');
  } catch (error) {
    return t.skip(`port ${LLAMA_CPP_ALTERNATE_PORT} is unavailable: ${error.code}`);
  }
  t.after(() => forwarder.close());
  server.routes['GET /v1/models'] = (_server, _request, response) =>
    sendJson(response, 200, { data: [{ id: 'gguf' }] });
  cli.env.FOOTNOTE_PROVIDER = 'llamacpp';
  cli.env.FOOTNOTE_ONLY_HOSTS += `,localhost:${LLAMA_CPP_ALTERNATE_PORT}`;
  server.setReplies('Hello.');
  assert.equal((await cli.askQuestion('Hi')).answer, 'Hello.');
});
