// Claim checking: rule-based verdicts, and the repair of missing figures.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { buildToolCall } from '../support/mock-server.js';
import { CITED_FACT, FACT, QUESTION, SEARCH_CALL, startWithSite } from './site-fixture.js';

const FALSE_CLAIM = FACT.replace('1,840', '2,840');

const getVerdicts = ({ claims }) => claims.map(({ verdict }) => verdict);
const getLastMessageJson = (server) => JSON.stringify(server.modelRequests.at(-1).messages.at(-1));

/** Asks `QUESTION`. The model searches and then sends `replies`. */
async function askWithReplies(t, ...replies) {
  const { server, cli } = await startWithSite(t);
  server.setReplies(SEARCH_CALL, ...replies);
  return { server, cli, result: await cli.askQuestion(QUESTION) };
}

test('attaches the evidence quote to a supported claim without an extra model call', async (t) => {
  const { server, result } = await askWithReplies(t, 'In 2026 the orchard picked about 1,800 tonnes of pears [2].');
  assert.deepEqual(getVerdicts(result), ['found']);
  assert.equal(result.claims[0].evidence[0].quote, FACT);
  assert.equal(server.modelRequests.length, 2);
});

test('requests one repair for an incorrect number and returns the repaired answer', async (t) => {
  const { server, result } = await askWithReplies(t, { text: `${FALSE_CLAIM} [2]`, thinking: 'Hm.' }, CITED_FACT);
  assert.match(getLastMessageJson(server), /does not have 2,840[^]*> The Lindmoor orchard picked 1,840/);
  assert.equal(result.answer, `${FACT}[2]`);
  assert.deepEqual(getVerdicts(result), ['found']);
  assert.partialDeepStrictEqual(result.repairs, [{ before: FALSE_CLAIM, after: FACT }]);
});

test('keeps the original answer when the repair has more incorrect numbers', async (t) => {
  const { result } = await askWithReplies(t, `${FALSE_CLAIM} [2]`, `${FALSE_CLAIM} [2] It has 7,300 trees [2].`);
  assert.deepEqual([result.answer, result.repairs], [`${FALSE_CLAIM}[2]`, []]);
});

test('suggests the matching source to the model but does not rewrite the citation', async (t) => {
  const { server, result } = await askWithReplies(t, `${FACT} [1]`);
  assert.match(getLastMessageJson(server), /may be from \[2\]/);
  assert.equal(result.answer, `${FACT}[1]`);
  assert.deepEqual(getVerdicts(result), ['not_found']);
  assert.equal(server.modelRequests.length, 3);
});

test('keeps the original answer with a warning when the repair call fails', async (t) => {
  const { result } = await askWithReplies(t, `${FALSE_CLAIM} [2]`, { status: 400, text: 'No.' });
  assert.partialDeepStrictEqual(result, { status: 'answered', answer: `${FALSE_CLAIM}[2]` });
  assert.deepEqual(result.claims[0].warning, { is_alarm: true, label: '2,840 tonnes not found in source' });
});

test('allows calculate calls during a repair', async (t) => {
  const answer = 'Half of that is 920 tonnes.';
  const { result } = await askWithReplies(t, answer, buildToolCall('calculate', { expression: '1840 / 2' }), answer);
  assert.deepEqual(getVerdicts(result), ['calculated']);
  assert.equal(result.claims[0].working[0].inputs[0].basis.evidence.quote, FACT);
});
