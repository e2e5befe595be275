// The request validation of Anthropic's Messages API. The mock applies it, so every test checks its requests.

import { createHash } from 'node:crypto';

const toBlocks = (content) => (typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []));

/** Hashes a thinking block with everything before it, except `cache_control`, which may move between requests. */
export function computeSignature(body, precedingMessages, thinking) {
  const messages = precedingMessages.map(({ role, content }) => [role, toBlocks(content)]);
  const payload = JSON.stringify([toBlocks(body.system), body.tools ?? [], messages, thinking], (key, value) =>
    key === 'cache_control' ? undefined : value,
  );
  return createHash('sha256').update(payload).digest('base64');
}

/** Returns the message of the HTTP 400 that the real service would send, or undefined if the request is valid. */
export function findValidationError(body, headers) {
  if (!headers['anthropic-version']) return 'the anthropic-version header is required';
  if (!body.model || !body.max_tokens || !body.messages?.length) return 'model, max_tokens and messages are required';
  if (['temperature', 'top_p', 'top_k'].some((name) => name in body)) return 'sampling parameters are not supported';
  if (['any', 'tool'].includes(body.tool_choice?.type)) return 'tool use cannot be forced';
  if (body.messages.at(-1).role !== 'user') return 'the last message must be from the user';
  for (const [index, message] of body.messages.entries()) {
    const error =
      findEmptyContentError(message) ?? findToolPairingError(body.messages, index) ?? findSignatureError(body, index);
    if (error) return `messages.${index}: ${error}`;
  }
}

function findEmptyContentError({ content }) {
  const blocks = toBlocks(content);
  if (blocks.length === 0) return 'content must not be empty';
  const nestedBlocks = blocks.flatMap((block) => (Array.isArray(block.content) ? block.content : []));
  if ([...blocks, ...nestedBlocks].some((block) => block.type === 'text' && !block.text.trim())) {
    return 'text blocks must not be empty';
  }
}

function findToolPairingError(messages, index) {
  const blocks = toBlocks(messages[index].content);
  const calls = toBlocks(messages[index - 1]?.content).filter((block) => block.type === 'tool_use');
  const results = blocks.filter((block) => block.type === 'tool_result');
  const unmatchedCall = calls.find((call) => !results.some((result) => result.tool_use_id === call.id));
  if (unmatchedCall) return `tool_use ${unmatchedCall.id} has no tool_result in the next message`;
  const unmatchedResult = results.find((result) => !calls.some((call) => call.id === result.tool_use_id));
  if (unmatchedResult) return `tool_result ${unmatchedResult.tool_use_id} has no tool_use in the previous message`;
  if (results.length > calls.length) return 'a tool_use has more than one tool_result';
  if (blocks.slice(0, results.length).some((block) => block.type !== 'tool_result')) {
    return 'tool_result blocks must come first';
  }
}

function findSignatureError(body, index) {
  const precedingMessages = body.messages.slice(0, index);
  const hasInvalidSignature = toBlocks(body.messages[index].content).some(
    (block) =>
      block.type === 'thinking' && block.signature !== computeSignature(body, precedingMessages, block.thinking),
  );
  if (hasInvalidSignature) return 'the thinking block is bound to a different conversation';
}
