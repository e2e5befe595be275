// Scripted model replies, shared by every mock provider. `MockServer.setReplies` documents their fields.

import { simulateLatency } from './http.js';
import { findCheckRole, parseJudgeRequest } from './mock-judge.js';

/** A reply that consists of one tool call. */
export const buildToolCall = (name, input) => ({ calls: [[name, input]] });

/** Expands the string shorthand of a reply. */
export const normalizeReply = (reply) => (typeof reply === 'string' ? { text: reply } : reply);

/** The chunks are short, so that words, citations and JSON are all split across stream events. */
export const splitIntoChunks = (text) => text.match(/.{1,12}/gsu) ?? [];

/** Appends `body` to the server's list for its role: the judge, the sentence repair or any other model call. */
export function recordModelRequest(server, body) {
  const role = findCheckRole(body);
  if (role) server[`${role}Requests`].push(parseJudgeRequest(body));
  else server.modelRequests.push(body);
}

/** Resolves to the reply of the request's role, or else dequeues a scripted one. The last of those is repeated. */
export async function takeNextReply(server, requestBody) {
  const role = findCheckRole(requestBody);
  const entry = role ? server[role] : server.replies.length > 1 ? server.replies.shift() : server.replies[0];
  const argument = role ? parseJudgeRequest(requestBody) : requestBody;
  const reply = normalizeReply(typeof entry === 'function' ? await entry(argument) : entry);
  await simulateLatency(reply.delayMs);
  return reply;
}
