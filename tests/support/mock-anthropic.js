// A mock of Anthropic's Messages API that streams scripted replies.

import { randomUUID } from 'node:crypto';

import { computeSignature, findValidationError } from './anthropic-validation.js';
import { sendJson, simulateLatency } from './http.js';
import { recordModelRequest, splitIntoChunks, takeNextReply } from './model-replies.js';

export const MODEL_KEY = 'sk-ant-mock-4f7c19e2b8d0';

const ERROR_TYPE_BY_STATUS = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  402: 'billing_error',
  403: 'permission_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  529: 'overloaded_error',
};

const MODELS = [
  { type: 'model', id: 'claude-sonnet-5-6', display_name: 'Claude Sonnet 5.6', lifecycle: 'active' },
  { type: 'model', id: 'claude-haiku-5-5', display_name: 'Claude Haiku 5.5', lifecycle: 'active' },
];
const INVALID_KEY_REPLY = { status: 401, text: 'invalid x-api-key' };

const buildErrorBody = (type, message) => ({ type: 'error', error: { type, message } });
const estimateTokens = (value) => Math.ceil(JSON.stringify(value).length / 4);
const isAuthorized = ({ headers }) =>
  headers['x-api-key'] === MODEL_KEY || headers.authorization === `Bearer ${MODEL_KEY}`;

function sendError(response, reply) {
  const errorType = reply.errorType ?? ERROR_TYPE_BY_STATUS[reply.status] ?? 'api_error';
  sendJson(response, reply.status, buildErrorBody(errorType, reply.text ?? errorType), reply.headers);
}

function handleListModels(_server, request, response) {
  if (!isAuthorized(request)) return sendError(response, INVALID_KEY_REPLY);
  sendJson(response, 200, { data: MODELS, has_more: false, first_id: MODELS[0].id, last_id: MODELS[0].id });
}

export async function handleCreateMessage(server, request, response) {
  if (!isAuthorized(request)) return sendError(response, INVALID_KEY_REPLY);
  const { body, headers } = request;
  recordModelRequest(server, body);
  const error = findValidationError(body, headers) ?? (server.replies.length ? undefined : 'no reply was scripted');
  if (error) {
    server.validationErrors.push(error);
    return sendError(response, { status: 400, text: error });
  }

  const reply = await takeNextReply(server, body);
  if (reply.status && reply.status !== 200) return sendError(response, reply);
  await streamReply(response, body, reply);
}

async function* generateTextDeltas(chunks) {
  for await (const text of chunks) yield { type: 'text_delta', text };
}

/** Returns `{startBlock, deltas}` for each content block of the reply. */
function buildContentBlocks(body, { thinking, text, textStream, calls = [] }) {
  const blocks = [];
  if (thinking !== undefined) {
    const deltas = splitIntoChunks(thinking).map((chunk) => ({ type: 'thinking_delta', thinking: chunk }));
    deltas.push({ type: 'signature_delta', signature: computeSignature(body, body.messages, thinking) });
    blocks.push({ startBlock: { type: 'thinking', thinking: '', signature: '' }, deltas });
  }
  if (text !== undefined || textStream) {
    const deltas = generateTextDeltas(textStream ?? splitIntoChunks(text));
    blocks.push({ startBlock: { type: 'text', text: '' }, deltas });
  }
  for (const [name, input] of calls) {
    const json = typeof input === 'string' ? input : JSON.stringify(input ?? {});
    const deltas = ['', ...splitIntoChunks(json)].map((chunk) => ({ type: 'input_json_delta', partial_json: chunk }));
    blocks.push({ startBlock: { type: 'tool_use', id: `toolu_${randomUUID()}`, name, input: {} }, deltas });
  }
  return blocks;
}

async function streamReply(response, body, reply) {
  const sendEvent = (event) => response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);

  response.writeHead(200, { 'content-type': 'text/event-stream' });
  const usage = { input_tokens: estimateTokens(body), output_tokens: 1 };
  const message = { id: `msg_${randomUUID()}`, type: 'message', role: 'assistant', model: body.model, content: [] };
  sendEvent({ type: 'message_start', message: { ...message, usage } });
  sendEvent({ type: 'ping' });

  for (const [index, { startBlock, deltas }] of buildContentBlocks(body, reply).entries()) {
    sendEvent({ type: 'content_block_start', index, content_block: startBlock });
    for await (const delta of deltas) {
      if (response.destroyed) return;
      sendEvent({ type: 'content_block_delta', index, delta });
      await simulateLatency(reply.chunkDelayMs);
    }
    sendEvent({ type: 'content_block_stop', index });
  }
  await reply.blockUntil;

  if (reply.errorType) {
    sendEvent(buildErrorBody(reply.errorType, reply.errorType));
  } else if (!reply.isTruncated) {
    const delta = { stop_reason: reply.stopReason ?? (reply.calls?.length ? 'tool_use' : 'end_turn') };
    const outputTokens = estimateTokens([reply.thinking, reply.text, reply.calls]);
    sendEvent({ type: 'message_delta', delta, usage: { output_tokens: outputTokens } });
    sendEvent({ type: 'message_stop' });
  }
  response.end();
}

export const ANTHROPIC_ROUTES = {
  'POST /v1/messages': handleCreateMessage,
  'GET /v1/models': handleListModels,
};
