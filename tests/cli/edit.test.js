// The `edit` command: what is checked again, what is kept, and who sees the edited text.

import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { assertExcludes, assertIncludes } from '../support/assertions.js';
import { createJudge } from '../support/mock-judge.js';
import { buildToolCall } from '../support/mock-server.js';
import { askAboutPrivateFile, PRIVATE_TEXTS, recallPrivateFile } from './recall-fixture.js';
import { CITED_FACT, QUESTION, SEARCH_CALL, startWithSite } from './site-fixture.js';

const ORIGINAL_SENTENCE = 'The board drank tea downstairs. [2]';
const FALSE_SENTENCE = 'The Lindmoor orchard sold its quinces abroad.';

async function startWithAnswer(t, answer = `${CITED_FACT} ${ORIGINAL_SENTENCE}`, ...flags) {
  const { server, cli } = await startWithSite(t);
  server.setReplies(SEARCH_CALL, answer);
  const { conversation } = await cli.askQuestion(QUESTION, ...flags);
  server.judgeRequests.length = 0;
  return { server, cli, conversation };
}

function runEdit(cli, conversation, markdown, ...flags) {
  cli.writeFile('edited.md', markdown);
  return cli.runCommand('edit', conversation, 'edited.md', ...flags);
}

/** Resolves to the claims of the edited answer. */
async function editAnswer(...args) {
  const { code, stdout, stderr } = await runEdit(...args);
  assert.equal(code, 0, stderr);
  return JSON.parse(stdout).claims;
}

const listJudgedTexts = (server) => server.judgeRequests.flatMap(({ claims }) => claims.map(({ text }) => text));

test('judges only the changed sentence, and does not repair it', async (t) => {
  const { server, cli, conversation } = await startWithAnswer(t);
  server.judge = createJudge(() => ({ ruling: 'contradicted', reason: 'It picked pears.' }));
  const claims = await editAnswer(cli, conversation, `${FALSE_SENTENCE} [2]\n\n- ${CITED_FACT}`);
  assert.deepEqual(listJudgedTexts(server), [FALSE_SENTENCE]);
  assert.deepEqual(server.repairRequests, []);
  assert.partialDeepStrictEqual(claims, [
    { text: FALSE_SENTENCE, is_edited: true, warning: { label: 'contradicted by source' } },
    { warning: null, judgement: { claim: 1, ruling: 'supported' } },
  ]);
  assert.equal(claims[1].is_edited, undefined);
});

test('judges a sentence again if its citation changed, and only the changed cell of a table', async (t) => {
  const buildTable = (year) => `| Orchard | Tonnes | Year |\n|-|-|-|\n| Lindmoor | 1,840 [2] | ${year} [2] |`;
  const { server, cli, conversation } = await startWithAnswer(t, `${ORIGINAL_SENTENCE}\n\n${buildTable(2026)}`);
  await editAnswer(cli, conversation, `The board drank tea downstairs. [1]\n\n${buildTable(2025)}`);
  assert.deepEqual(listJudgedTexts(server), ['The board drank tea downstairs.', 'Orchard: Lindmoor; Year: 2025']);
});

test('restores the original with its rulings and without a request', async (t) => {
  const { server, cli, conversation } = await startWithAnswer(t);
  const originalExport = await cli.exportConversation(conversation, '--format', 'md');
  await editAnswer(cli, conversation, `${FALSE_SENTENCE} [2]`);
  server.judgeRequests.length = 0;
  assert.equal((await cli.runCommand('edit', conversation, '--restore')).code, 0);
  assert.equal(await cli.exportConversation(conversation, '--format', 'md'), originalExport);
  assert.deepEqual(server.judgeRequests, []);
});

test('gives the edited text to follow-ups, recall, exports and replay, and deletes it', async (t) => {
  const { server, cli, conversation } = await startWithAnswer(t);
  server.setReplies('You are welcome.');
  await cli.askQuestion('Thanks', '--conversation', conversation);
  await editAnswer(cli, conversation, `${CITED_FACT} ${FALSE_SENTENCE}`, '--turn', '1');

  await cli.askQuestion('And then?', '--conversation', conversation);
  assertIncludes(server.getModelRequestJson(), 'quinces');
  assertExcludes(server.getModelRequestJson(), 'drank');
  assertIncludes((await cli.runTool('recall', { query: 'sold quinces abroad' })).stdout, '1,840');
  assertIncludes(await cli.exportConversation(conversation, '--format', 'html'), 'quinces');

  cli.writeFile('export.json', await cli.exportConversation(conversation, '--format', 'json'));
  for (const recording of [conversation, 'export.json']) {
    const result = await cli.runJsonCommand('replay', recording, '--turn', '1');
    assertIncludes(result.answer, 'quinces');
    assert.partialDeepStrictEqual(result, { is_rechecked: true, claims: [{ judgement: { ruling: 'supported' } }] });
    assert.deepEqual(result.differences, []);
  }

  cli.writeFile('edited.md', '');
  cli.writeFile('export.json', '');
  await cli.runCommand('delete', conversation);
  assert.equal(cli.readAllFiles().includes('quinces'), false);
});

test('keeps the edit if the judge fails', async (t) => {
  const { server, cli, conversation } = await startWithAnswer(t);
  server.judge = { status: 400, errorType: 'invalid_request_error', text: 'Unavailable' };
  const { code, stdout, stderr } = await runEdit(cli, conversation, `${CITED_FACT} It cost 77 crowns [2].`);
  assert.equal(code, 0);
  assert.notEqual(stderr, '');
  assert.partialDeepStrictEqual(JSON.parse(stdout).claims[1], { verdict: 'not_found', judgement: null });
});

test('sends no edited sentence about a private file without consent', async (t) => {
  const { server, cli } = await startWithSite(t);
  cli.writeFile('lease.txt', 'The tenant owes three months of rent.');
  cli.env.FOOTNOTE_PROVIDER = 'ollama';
  cli.env.FOOTNOTE_MODEL = 'local';
  server.setReplies(buildToolCall('search_sources', { query: 'rent' }), 'The tenant owes three months of rent [1].');
  const { conversation, status } = await cli.askQuestion('What is owed?', '--attach', 'lease.txt', '--no-web');
  assert.equal(status, 'answered');
  delete cli.env.FOOTNOTE_PROVIDER;
  delete cli.env.FOOTNOTE_MODEL;
  server.judgeRequests.length = 0;
  const claims = await editAnswer(cli, conversation, 'The tenant is three months behind [1].');
  assert.equal(claims[0].judgement, null);
  assert.deepEqual(server.judgeRequests, []);
});

test('redacts an edit and a draft when the conversation that they recalled from is deleted', async (t) => {
  const { server, cli } = await startWithSite(t);
  const sourceId = await askAboutPrivateFile(server, cli);
  const conversation = await recallPrivateFile(server, cli);
  const text = 'The tenant owes three months of rent under contract medlar-8802.';
  await editAnswer(cli, conversation, `Noted. ${text} [1]`);
  cli.writeFile('edited.md', '');
  const draftPath = `data/history/drafts/${conversation}/0.json`;
  const content = [{ type: 'text', text: `My words. ${text}` }];
  cli.writeFile(draftPath, JSON.stringify({ blocks: [{ type: 'paragraph', content }], passages: [] }));

  await cli.runCommand('delete', sourceId);
  for (const privateText of PRIVATE_TEXTS) assert.equal(cli.readAllFiles().includes(privateText), false, privateText);
  assertIncludes(cli.readFile(draftPath), 'My words. (deleted)');
});

test('edits an answer of Quotes mode without a model call', async (t) => {
  const { server, cli } = await startWithSite(t);
  const { conversation, answer } = await cli.askQuestion(QUESTION, '--mode', 'quotes');
  const claims = await editAnswer(cli, conversation, `${answer}\n\nThat is 99 tonnes more [2].`);
  assert.deepEqual(
    claims.filter(({ warning, is_edited: isEdited }) => warning || isEdited).map(({ text }) => text),
    ['That is 99 tonnes more.'],
  );
  assert.deepEqual(server.judgeRequests, []);
});

test('rejects bad input with its cause, and keeps the answer', async (t) => {
  const { cli, conversation } = await startWithAnswer(t);
  for (const [content, flags, expectedMessage] of [
    [' \n', [], /is empty/],
    ['a'.repeat(500_001), [], /at most 500000 bytes/],
    [Buffer.from([0xff, 0xfe, 0x41]), [], /edited\.md could not be read \(invalid utf-8/],
    [`My key is sk-ant-${'a1_B'.repeat(20)}`, [], /API key/],
    ['Text', ['--turn', '2'], /\S/],
  ]) {
    const { code, stderr } = await runEdit(cli, conversation, content, ...flags);
    assert.equal(code, 1, `expected a failure that matches ${expectedMessage}`);
    assert.match(stderr, expectedMessage);
  }
  assert.match((await cli.runCommand('edit', conversation, 'missing.md')).stderr, /missing\.md could not be read/);
  assertIncludes(await cli.exportConversation(conversation, '--format', 'md'), 'drank');
});

test('takes only the added sentence of a format 1 answer for edited', async (t) => {
  const { server, cli } = await startWithSite(t);
  // The mock rejects every request, the judge's too, while it has no reply.
  server.setReplies('Unused');
  cpSync(join(import.meta.dirname, '../fixtures/format-1/data'), cli.resolvePath('data'), { recursive: true });
  const [{ id }] = await cli.listConversations();
  const { answer } = await cli.runJsonCommand('replay', id, '--turn', '1');
  const claims = await editAnswer(cli, id, `${answer}\n\n${FALSE_SENTENCE}`, '--turn', '1');
  assert.ok(claims.length > 1);
  assert.deepEqual(
    claims.filter(({ is_edited: isEdited }) => isEdited).map(({ text }) => text),
    [FALSE_SENTENCE],
  );
});
