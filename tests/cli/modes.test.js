// Deep, Explore and table modes, and structured output with `--schema`.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { assertExcludes, assertIncludes } from '../support/assertions.js';
import { createDeepModel } from '../support/deep-model.js';
import { buildToolCall } from '../support/mock-server.js';
import { waitUntil } from '../support/wait.js';
import { CITED_FACT, FACT, QUESTION, SEARCH_CALL, startWithSite } from './site-fixture.js';

/** Returns the JSON text of the first model request that contains `text`. */
function findRequestJson(server, text) {
  return server.modelRequests.map((body) => JSON.stringify(body)).find((json) => json.includes(text));
}

test('Deep runs subagents concurrently, forwards findings, fills gaps and reports from notes', async (t) => {
  const { server, cli } = await startWithSite(t);
  const steps = [{ question: 'pears' }, { question: 'choir' }, { question: 'compare', after: [1] }];
  const noteCall = buildToolCall('take_note', {
    note: 'Tea followed the meetings.',
    source: 1,
    quote: 'followed by tea downstairs',
  });
  async function getFinding(subQuestion, messagesJson) {
    // Neither independent subagent can finish until both have searched, which requires concurrency.
    await waitUntil(() => server.searchRequests.length >= 2);
    if (subQuestion === 'choir' && !messagesJson.includes('Noted.')) return noteCall;
    return subQuestion === 'pears' ? CITED_FACT : 'Nothing more.';
  }
  server.setReplies(createDeepModel({ steps, gaps: [{ question: 'frost' }], getFinding, report: CITED_FACT }));
  const { status, claims } = await cli.askQuestion(QUESTION, '--mode', 'deep');

  assert.equal(status, 'answered');
  assert.partialDeepStrictEqual(claims[0], { verdict: 'found', judgement: { ruling: 'supported' } });
  assert.deepEqual(server.getSearchQueries().slice(2), ['compare', 'frost']);
  assert.equal(server.pageRequests.length, 2);
  assertIncludes(findRequestJson(server, 'Your part: compare'), `Known already: ${FACT}`);
  const reportRequestJson = findRequestJson(server, 'Write a report');
  assertIncludes(reportRequestJson, `> ${FACT}`, '> followed by tea');
  assertExcludes(reportRequestJson, 'Meeting 4');
});

test('Deep shares one cost limit between subagents and still writes the report', async (t) => {
  const { server, cli } = await startWithSite(t);
  const steps = ['a', 'b', 'c', 'd', 'e'].map((question) => ({ question }));
  const getFinding = (subQuestion, messagesJson) => ({
    text: 'Hm. '.repeat(800),
    ...buildToolCall('web_search', { query: `${subQuestion} ${messagesJson.length}` }),
  });
  server.setReplies(createDeepModel({ steps, getFinding, report: CITED_FACT }));
  const result = await cli.askQuestion(QUESTION, '--mode', 'deep', '--budget', '0.3');
  assert.partialDeepStrictEqual(result, { status: 'partial', error: { code: 'budget' }, answer: `${FACT}[2]` });
  assert.ok(result.usage.cost_usd > 0 && result.usage.cost_usd <= 0.3, `cost_usd is ${result.usage.cost_usd}`);
});

test('Explore tries the highest-scoring approach first and the next after a dead end', async (t) => {
  const { server, cli } = await startWithSite(t);
  const approaches = [4, 9, 6].map((score) => ({ approach: `Way ${score}`, score, why: 'Because.' }));
  server.setReplies(JSON.stringify({ approaches }), 'DEAD END: no records.', SEARCH_CALL, CITED_FACT);
  assert.equal((await cli.askQuestion(QUESTION, '--mode', 'explore')).answer, `${FACT}[2]`);
  assert.deepEqual(server.getModelRequestJson().match(/Way \d/g), ['Way 9', 'Way 6']);
});

test('table mode retries until the answer is a table with cited cells', async (t) => {
  const { server, cli } = await startWithSite(t);
  const formatTable = (cell) => `| Orchard | Tonnes |\n|---|---|\n| Lindmoor | ${cell} |`;
  server.setReplies(
    '{"columns": ["Orchard", "Tonnes"]}',
    SEARCH_CALL,
    'Plain words.',
    formatTable('1,840'),
    formatTable('1,840 [2]'),
  );
  const { claims } = await cli.askQuestion(QUESTION, '--mode', 'table');
  assert.equal(claims[0].verdict, 'found');
  assert.equal(server.modelRequests.length, 5);
});

test('--schema returns only valid data and does not fetch a remote $ref', async (t) => {
  const { server, cli } = await startWithSite(t);
  const schema = { type: 'object', properties: { tonnes: { type: 'integer' } }, required: ['tonnes'] };
  cli.writeFile('schema.json', `\ufeff${JSON.stringify(schema)}`);
  server.setReplies('{"tonnes": "many"}', 'Here [1]:\n```json\n{"tonnes": 1840}\n```');
  assert.deepEqual((await cli.askQuestion(QUESTION, '--schema', 'schema.json')).data, { tonnes: 1840 });

  server.setReplies('{}');
  const { data, error } = await cli.askQuestion(QUESTION, '--schema', 'schema.json');
  assert.equal(data, undefined);
  assert.equal(error.code, 'unfit_data');
  assert.equal(server.modelRequests.length, 5);

  cli.writeFile('remote.json', JSON.stringify({ $ref: `${server.url}/schema` }));
  assert.equal((await cli.askQuestion(QUESTION, '--schema', 'remote.json')).error.code, 'bad_input');
  assert.deepEqual(server.pageRequests, []);
});
