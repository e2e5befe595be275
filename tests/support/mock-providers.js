// Mocks of Chat Completions, Responses, Ollama and OpenRouter. They use the same scripted replies as the Anthropic mock.

import { createHash } from 'node:crypto';

import { sendJson } from './http.js';
import { recordModelRequest, splitIntoChunks, takeNextReply } from './model-replies.js';

export const OPENROUTER_KEY = 'sk-or-mock-77c1d0';

const TOKEN_USAGE = { input: 900, cached: 400, output: 50 };
const OPENROUTER_MODELS = [
  { id: 'maker/embedder' },
  { id: 'maker/small', name: 'Small', context_length: 8192, pricing: { prompt: '0.000001', completion: '0.000002' } },
];

/** Records the request and resolves to its reply. For an error reply, sends it and resolves to undefined. */
async function takeReplyOrSendError(server, { url, headers, body }, response, validationError) {
  recordModelRequest(server, { ...body, path: url.pathname, authorization: headers.authorization });
  if (validationError) server.validationErrors.push(validationError);
  const reply = validationError ? { status: 400, text: validationError } : await takeNextReply(server, body);
  if (!reply.status) return { text: '', calls: [], ...reply };
  sendJson(response, reply.status, { error: { message: reply.text, type: reply.errorType } }, reply.headers);
}

/** Returns a function that sends one server-sent event. */
function openEventStream(response) {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  return (event) => response.write(`data: ${JSON.stringify(event)}\n\n`);
}

function findToolPairingError(callIds, resultIds) {
  if (callIds.join() !== resultIds.join()) return `tool call ids [${callIds}] differ from result ids [${resultIds}]`;
}

const buildCallId = (server, callIndex) => `call_${server.modelRequests.length}_${callIndex}`;

async function handleChatCompletion(server, request, response) {
  const { messages } = request.body;
  const callIds = messages.flatMap(({ tool_calls = [] }) => tool_calls.map(({ id }) => id));
  const resultIds = messages.filter(({ role }) => role === 'tool').map(({ tool_call_id }) => tool_call_id);
  const reply = await takeReplyOrSendError(server, request, response, findToolPairingError(callIds, resultIds));
  if (!reply) return;

  const sendEvent = openEventStream(response);
  const sendDelta = (delta, finish_reason = null) => sendEvent({ choices: [{ delta, finish_reason }] });
  for (const content of splitIntoChunks(reply.text)) sendDelta({ content });
  for (const [index, [name, input]] of reply.calls.entries()) {
    sendDelta({ tool_calls: [{ index, id: buildCallId(server, index), function: { name } }] });
    for (const chunk of splitIntoChunks(JSON.stringify(input))) {
      sendDelta({ tool_calls: [{ index, function: { arguments: chunk } }] });
    }
  }
  sendDelta({}, 'stop');
  const usage = {
    prompt_tokens: TOKEN_USAGE.input,
    completion_tokens: TOKEN_USAGE.output,
    cost: reply.cost,
    prompt_tokens_details: { cached_tokens: TOKEN_USAGE.cached },
  };
  sendEvent({ choices: [], usage });
  response.end('data: [DONE]\n\n');
}

async function handleCreateResponse(server, request, response) {
  const listCallIds = (type) => request.body.input.filter((item) => item.type === type).map(({ call_id }) => call_id);
  const validationError = findToolPairingError(listCallIds('function_call'), listCallIds('function_call_output'));
  const reply = await takeReplyOrSendError(server, request, response, validationError);
  if (!reply) return;

  const sendEvent = openEventStream(response);
  const sendItem = (item) => sendEvent({ type: 'response.output_item.done', item });
  sendItem({ type: 'reasoning', encrypted_content: 'ciphertext', summary: [] });
  for (const delta of splitIntoChunks(reply.text)) sendEvent({ type: 'response.output_text.delta', delta });
  if (reply.text) {
    sendItem({ type: 'message', role: 'assistant', content: [{ type: 'output_text', text: reply.text }] });
  }
  for (const [index, [name, input]] of reply.calls.entries()) {
    sendItem({ type: 'function_call', call_id: buildCallId(server, index), name, arguments: JSON.stringify(input) });
  }
  const usage = { input_tokens: TOKEN_USAGE.input, output_tokens: TOKEN_USAGE.output };
  sendEvent({ type: 'response.completed', response: { usage } });
  response.end();
}

async function handleOllamaChat(server, request, response) {
  const reply = await takeReplyOrSendError(server, request, response);
  if (!reply) return;
  const events = [
    ...splitIntoChunks(reply.text).map((content) => ({ message: { content } })),
    { message: { tool_calls: reply.calls.map(([name, input]) => ({ function: { name, arguments: input } })) } },
    { done: true, done_reason: 'stop', prompt_eval_count: TOKEN_USAGE.input, eval_count: TOKEN_USAGE.output },
  ];
  response.writeHead(200, { 'content-type': 'application/x-ndjson' });
  response.end(events.map((event) => `${JSON.stringify(event)}\n`).join(''));
}

function handleOauthAuthorize(server, { url }, response) {
  server.pkceChallenge = url.searchParams.get('code_challenge');
  const callbackUrl = url.searchParams.get('callback_url').replace('localhost', '127.0.0.1');
  response.writeHead(302, { location: `${callbackUrl}?code=granted` }).end();
}

function handleOauthKeyExchange(server, { body }, response) {
  const isVerifierValid = createHash('sha256').update(body.code_verifier).digest('base64url') === server.pkceChallenge;
  if (!isVerifierValid) return sendJson(response, 403, {});
  sendJson(response, 200, body.code === 'granted' ? { key: OPENROUTER_KEY } : {});
}

export const PROVIDER_ROUTES = {
  'POST /v1/chat/completions': handleChatCompletion,
  'POST /v1/responses': handleCreateResponse,
  'POST /api/chat': handleOllamaChat,
  'GET /api/tags': (_server, _request, response) =>
    sendJson(response, 200, { models: [{ name: 'vast:400b-cloud' }, { name: 'tiny:1b' }] }),
  'POST /api/show': (server, _request, response) =>
    sendJson(response, 200, {
      capabilities: server.ollamaCapabilities,
      model_info: { 'tiny.context_length': server.ollamaContextTokens },
    }),
  'POST /router/v1/chat/completions': handleChatCompletion,
  'GET /router/v1/models': (_server, _request, response) => sendJson(response, 200, { data: OPENROUTER_MODELS }),
  'GET /router/v1/key': (_server, { headers }, response) =>
    sendJson(response, headers.authorization === `Bearer ${OPENROUTER_KEY}` ? 200 : 401, {}),
  'GET /auth': handleOauthAuthorize,
  'POST /router/v1/auth/keys': handleOauthKeyExchange,
};
