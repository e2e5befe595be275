// Small cost limits, and the failures that are shown with an answer whatever the model writes.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { assertIncludes } from '../support/assertions.js';
import { createDeepModel } from '../support/deep-model.js';
import { buildArticle, buildToolCall } from '../support/mock-server.js';
import { buildFillerLines, CITED_FACT, FACT, QUESTION, SEARCH_CALL, startWithSite } from './site-fixture.js';

const RETRY_IMMEDIATELY = { 'retry-after': '0' };
const SUB_QUESTIONS = ['pears', 'frost', 'prices', 'pickers'].map((question) => ({ question }));

test('answers and judges after one paid search of long pages within 5 cents', async (t) => {
  const { server, cli } = await startWithSite(t, { searchEngine: 'brave' });
  for (const topic of ['Lindmoor orchard', 'pear growers', 'orchard pickers', 'pear market']) {
    server.setPage(`/${topic.replace(' ', '-')}`, buildArticle(topic, buildFillerLines(200, topic)));
  }
  server.setReplies(SEARCH_CALL, { thinking: 'Compare the sources. '.repeat(100), text: CITED_FACT });
  const { status, usage, claims } = await cli.askQuestion(QUESTION, '--budget', '0.05');
  assert.equal(status, 'answered');
  assert.equal(claims[0].judgement.ruling, 'supported');
  assert.ok(usage.cost_usd <= 0.05, `cost_usd is ${usage.cost_usd}`);
});

test('writes an answer within any cost limit from 3 cents, however long the model keeps searching', async (t) => {
  const { server, cli } = await startWithSite(t, { searchEngine: 'brave' });
  server.setReplies(({ tool_choice, messages }) =>
    tool_choice ? 'Nothing is certain yet.' : buildToolCall('web_search', { query: `pears ${messages.length}` }),
  );
  for (const budgetUsd of [0.03, 0.04, 0.05, 0.07, 0.11]) {
    const { answer, error, usage } = await cli.askQuestion(QUESTION, '--budget', `${budgetUsd}`);
    assert.deepEqual([answer, error.code], ['Nothing is certain yet.', 'budget'], `limit ${budgetUsd}`);
    assert.ok(usage.cost_usd <= budgetUsd, `cost_usd is ${usage.cost_usd}, limit ${budgetUsd}`);
  }
});

test('queues Deep’s researchers when their reservations together exceed the cost limit', async (t) => {
  const { server, cli } = await startWithSite(t, { searchEngine: 'brave' });
  server.setReplies(createDeepModel({ steps: SUB_QUESTIONS, getFinding: () => CITED_FACT, report: CITED_FACT }));
  const { status, usage } = await cli.askQuestion(QUESTION, '--mode', 'deep', '--budget', '0.15');
  assert.equal(status, 'answered');
  assert.equal(server.searchRequests.length, SUB_QUESTIONS.length);
  assert.ok(usage.cost_usd <= 0.15, `cost_usd is ${usage.cost_usd}`);
});

test('names the cost limit when it truncates the answer', async (t) => {
  const { server, cli } = await startWithSite(t);
  server.setReplies(({ max_tokens }) => ({ text: 'Yes '.repeat(max_tokens - 10), stopReason: 'max_tokens' }));
  const result = await cli.askQuestion('Hi', '--budget', '0.02');
  assert.partialDeepStrictEqual(result, { status: 'partial', error: { code: 'budget' } });
});

for (const mode of ['quick', 'deep', 'explore', 'table', 'check']) {
  test(`reports a failed search in ${mode} mode although the model does not`, async (t) => {
    const { server, cli } = await startWithSite(t);
    server.searchStatus = 432;
    server.setReplies(({ tools, messages }) =>
      tools && !JSON.stringify(messages).includes('tool_result') ? SEARCH_CALL : 'Pears are popular.',
    );
    const { notices } = await cli.askQuestion(QUESTION, '--mode', mode);
    assert.equal(notices.filter((notice) => /^A web search failed.*Tavily has paused/.test(notice)).length, 1);
  });
}

test('reports a researcher’s truncated notes', async (t) => {
  const { server, cli } = await startWithSite(t);
  const getFinding = () => ({ text: CITED_FACT, stopReason: 'max_tokens' });
  server.setReplies(createDeepModel({ steps: SUB_QUESTIONS.slice(0, 1), getFinding, report: CITED_FACT }));
  assert.match((await cli.askQuestion(QUESTION, '--mode', 'deep')).notices.join(), /notes were cut off/);
});

test('reports a broken stream whose retries reach the cost limit', async (t) => {
  const { server, cli } = await startWithSite(t);
  server.setReplies(SEARCH_CALL, { text: `${CITED_FACT} ${'And so on. '.repeat(1000)}`, isTruncated: true });
  const { status, error, notices } = await cli.askQuestion(QUESTION, '--budget', '0.05');
  assert.deepEqual([status, error.code], ['partial', 'budget']);
  assert.match(notices[0], /^This answer is incomplete/);
});

test('keeps the longest text of a broken stream as incomplete, and resumes without searching again', async (t) => {
  const { server, cli } = await startWithSite(t);
  server.setReplies(
    SEARCH_CALL,
    { text: `${CITED_FACT} The harvest was`, isTruncated: true },
    { text: 'The', isTruncated: true },
    { status: 529, headers: RETRY_IMMEDIATELY },
  );
  const { status, answer, notices, claims, conversation } = await cli.askQuestion(QUESTION);
  assert.equal(status, 'interrupted');
  assertIncludes(answer, FACT, 'The harvest was');
  assert.equal(claims[0].verdict, 'found');
  assert.match(notices[0], /^This answer is incomplete/);
  assertIncludes(await cli.exportConversation(conversation), 'This answer is incomplete');

  server.setReplies(CITED_FACT);
  const resumedResult = await cli.askQuestion(QUESTION, '--conversation', conversation, '--resume');
  assert.deepEqual([resumedResult.status, resumedResult.notices], ['answered', []]);
  assert.equal(server.searchRequests.length, 1);
});
