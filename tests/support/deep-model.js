// A scripted model for Deep mode. It identifies the role of each request from the prompt.

import { buildToolCall, normalizeReply } from './model-replies.js';

/**
 * Returns a reply function for `MockServer.setReplies`.
 *
 * - `clarify`: the planner's clarifying question, if any
 * - `steps`: the plan
 * - `gaps`: the steps that the reviewer adds
 * - `getFinding(subQuestion, messagesJson)`: a subagent's reply after it has searched for `subQuestion`
 * - `report`: the final answer
 * - `replyOptions`: fields merged into every reply
 */
export function createDeepModel({ clarify, steps, gaps = [], getFinding, report, replyOptions = {} }) {
  function selectReply(body) {
    const systemPrompt = body.system[0].text;
    if (clarify && systemPrompt.includes('"clarify"')) return JSON.stringify({ clarify });
    if (systemPrompt.startsWith('You plan')) return JSON.stringify({ steps });
    if (systemPrompt.startsWith('You review')) return JSON.stringify({ steps: gaps });

    const messagesJson = JSON.stringify(body.messages);
    const subQuestion = messagesJson.match(/Your part: (.*?)\\n/)?.[1];
    if (!subQuestion) return report;
    if (messagesJson.includes('tool_result')) return getFinding(subQuestion, messagesJson);
    return buildToolCall('web_search', { query: subQuestion });
  }
  return async (body) => ({ ...normalizeReply(await selectReply(body)), ...replyOptions });
}
