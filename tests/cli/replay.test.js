// `footnote-cli replay` and `history --turns`.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { createDeepModel } from '../support/deep-model.js';
import { buildToolCall } from '../support/mock-server.js';
import { CITED_FACT, QUESTION, SEARCH_CALL, startWithSite } from './site-fixture.js';

/** Asks `QUESTION`, leaving `laterReplies` queued for the following turns. */
async function recordFirstTurn(t, ...laterReplies) {
  const { server, cli } = await startWithSite(t);
  server.setReplies(SEARCH_CALL, CITED_FACT, ...laterReplies);
  const firstTurn = await cli.askQuestion(QUESTION);
  const { conversation } = firstTurn;
  const exportTrace = (...flags) => cli.exportConversation(conversation, '--format', 'json', ...flags);
  return { server, cli, firstTurn, conversation, exportTrace };
}

test('replays a stored turn and its exported trace identically without network requests', async (t) => {
  const { server, cli, firstTurn, conversation, exportTrace } = await recordFirstTurn(t);
  cli.writeFile('trace.json', await exportTrace());
  const countRequests = () => server.modelRequests.length + server.searchRequests.length + server.pageRequests.length;
  const initialRequestCount = countRequests();
  for (const target of [conversation, 'trace.json']) {
    const replay = await cli.runJsonCommand('replay', target);
    for (const field of ['answer', 'claims', 'steps']) assert.deepEqual(replay[field], firstTurn[field]);
    assert.equal(replay.is_rechecked, true);
    assert.deepEqual(replay.differences, []);
  }
  assert.equal(countRequests(), initialRequestCount);
});

test('requires citations when replaying a resumed turn that called no tool', async (t) => {
  const { cli, conversation } = await recordFirstTurn(t, 'The orchard lies beside the old mill on the river.');
  const resumedTurn = await cli.askQuestion(QUESTION, '--conversation', conversation, '--resume');
  const { claims, differences } = await cli.runJsonCommand('replay', conversation);
  assert.equal(resumedTurn.claims[0].verdict, 'uncited');
  assert.deepEqual(claims, resumedTurn.claims);
  assert.deepEqual(differences, []);
});

test('recomputes verdicts, so a modified snapshot changes the result', async (t) => {
  const { cli, exportTrace } = await recordFirstTurn(t);
  const trace = JSON.parse(await exportTrace());
  for (const snapshot of Object.values(trace.copies)) snapshot.text = snapshot.text.replace('1,840', '2,950');
  cli.writeFile('trace.json', JSON.stringify(trace));
  const { claims, differences } = await cli.runJsonCommand('replay', 'trace.json');
  assert.equal(claims[0].verdict, 'not_found');
  const differenceLabels = differences.map((difference) => difference.what);
  assert.deepEqual(differenceLabels, ['Claim 1']);
});

test('replays a single follow-up turn that cites a source of an earlier turn', async (t) => {
  const followUpAnswer = 'The orchard picked 1,840 tonnes of pears [2].';
  const { cli, firstTurn, conversation, exportTrace } = await recordFirstTurn(t, followUpAnswer);
  const secondTurn = await cli.askQuestion('Once more?', '--conversation', conversation);
  cli.writeFile('trace.json', await exportTrace('--turn', '2'));
  const { answer, claims } = await cli.runJsonCommand('replay', 'trace.json');
  assert.equal(answer, secondTurn.answer);
  assert.equal(claims[0].verdict, 'found');
  assert.equal((await cli.runJsonCommand('replay', conversation, '--turn', '1')).answer, firstTurn.answer);
});

test('replays a failed repair, a Deep turn and a Quotes turn without differences', async (t) => {
  const { server, cli } = await startWithSite(t);
  const deepModel = createDeepModel({
    steps: [{ question: 'pears' }],
    getFinding: () => CITED_FACT,
    report: CITED_FACT,
  });
  for (const [mode, replies] of Object.entries({
    quick: [SEARCH_CALL, 'It picked 77 tonnes [2].', { text: 'It', stopReason: 'max_tokens' }],
    deep: [deepModel],
    quotes: [],
  })) {
    server.setReplies(...replies);
    const { conversation, answer } = await cli.askQuestion(QUESTION, '--mode', mode, '--refresh');
    assert.match(answer, /tonnes/);
    const replay = await cli.runJsonCommand('replay', conversation);
    assert.partialDeepStrictEqual(replay, { answer, is_rechecked: mode !== 'quotes' });
    assert.deepEqual(replay.differences, []);
  }
});

test('--live-model resends the recorded context, runs no tool and lists the differences', async (t) => {
  const { server, cli, conversation } = await recordFirstTurn(t);
  server.setReplies(buildToolCall('web_search', { query: 'other words' }), CITED_FACT);
  const { live: liveReplay } = await cli.runJsonCommand('replay', conversation, '--live-model');
  const contexts = server.modelRequests.map(({ system, tools, messages }) => ({ system, tools, messages }));
  assert.deepEqual(contexts.slice(2), contexts.slice(0, 2));
  assert.equal(server.searchRequests.length, 1);
  assert.equal(liveReplay.calls, 2);
  assert.equal(liveReplay.differences.length, 1);
  assert.match(liveReplay.differences[0].now, /other words/);
  assert.ok(liveReplay.usage.cost_usd > 0);

  cli.env.FOOTNOTE_MODEL = 'claude-haiku-5-5';
  await cli.runJsonCommand('replay', conversation, '--live-model');
  assert.match(JSON.stringify(server.modelRequests.at(-1).messages), /Calls web_search.*Tool result.*1,840/);
  assert.equal((await cli.listConversations()).length, 1);
});

test('rejects a trace file that is malformed, corrupt, too new or empty', async (t) => {
  const { cli, exportTrace } = await recordFirstTurn(t);
  const trace = JSON.parse(await exportTrace());
  const corruptTrace = structuredClone(trace);
  corruptTrace.copies[1].text = 'x';
  for (const [content, expectedError] of [
    [[1], /cannot be replayed/],
    [corruptTrace, /sources are damaged/],
    [{ format: 2 }, /newer Footnote/],
    [{ ...trace, turns: [] }, /not in this conversation/],
  ]) {
    cli.writeFile('invalid.json', JSON.stringify(content));
    const { code, stderr } = await cli.runCommand('replay', 'invalid.json');
    assert.equal(code, 1);
    assert.match(stderr, expectedError);
  }
});

test('history --turns lists the tools, duration and usage of each turn', async (t) => {
  const { cli, firstTurn, conversation } = await recordFirstTurn(t);
  await cli.askQuestion('Again?', '--conversation', conversation);
  const [{ turns }] = await cli.listConversations('--turns');
  const toolsByTurn = turns.map(({ tools }) => tools);
  assert.deepEqual(toolsByTurn, [['web_search'], []]);
  assert.equal(turns[0].question, QUESTION);
  assert.deepEqual(turns[0].usage, firstTurn.usage);
  assert.ok(turns[0].ms > 0);
});
