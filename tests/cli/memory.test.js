// Memory across conversations: recall, deletion, private conversations and the About me setting.

import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { test } from 'node:test';

import { assertExcludes, assertIncludes } from '../support/assertions.js';
import { Cli } from '../support/cli.js';
import { buildToolCall } from '../support/mock-server.js';
import { askAboutPrivateFile, PRIVATE_TEXTS, recallPrivateFile } from './recall-fixture.js';
import { CITED_FACT, FACT, QUESTION, SEARCH_CALL, startWithSite } from './site-fixture.js';

const SIMILAR_QUESTION = 'Tonnes of pears picked at Lindmoor in 2026?';

/** Asks `QUESTION` with `flags`. The word "Quince" occurs only in the answer and in no source. */
async function startWithFirstTurn(t, ...flags) {
  const { server, cli, reportUrl } = await startWithSite(t);
  server.setReplies(SEARCH_CALL, `${CITED_FACT} Quince next.`);
  return { server, cli, reportUrl, firstTurn: await cli.askQuestion(QUESTION, ...flags) };
}

test('automatically recalls the source of a similar question, without the earlier answer', async (t) => {
  const { server, cli, reportUrl } = await startWithFirstTurn(t);
  server.setReplies(`${FACT} [1]`);
  const { sources, claims, steps } = await cli.askQuestion(SIMILAR_QUESTION);
  assert.equal(sources[0].url, reportUrl);
  assert.deepEqual(sources[0].caveats, ['from earlier research']);
  assert.equal(claims[0].verdict, 'found');
  assert.match(steps[0].output, /read \d{4}-\d\d-\d\d/);
  assertExcludes(server.getModelRequestJson(), 'Quince');

  server.setReplies('Paris.');
  await cli.askQuestion('What is the capital of France?');
  assertExcludes(server.getModelRequestJson(), 'Lindmoor');
});

test('erases a deleted conversation from every file, including conversations that recalled it', async (t) => {
  const { server, cli, firstTurn } = await startWithFirstTurn(t);
  server.setReplies(buildToolCall('search_sources', { query: 'pears' }), 'It was 1,840 tonnes of pears [1].');
  const secondTurn = await cli.askQuestion(SIMILAR_QUESTION);
  const privateTexts = [FACT, QUESTION, 'Quince', 'choir'];
  assertIncludes(cli.readAllFiles(), ...privateTexts);

  assert.equal((await cli.runCommand('delete', firstTurn.conversation)).code, 0);
  assertExcludes(cli.readAllFiles(), ...privateTexts);
  assert.match((await cli.runTool('recall', { query: SIMILAR_QUESTION })).stdout, /^Nothing/);
  assert.match(await cli.exportConversation(secondTurn.conversation), /It was 1,840 tonnes[^]*\(deleted\)/);
});

test('erases the name and the text of a recalled file, also from a copy that a restore imported', async (t) => {
  const { server, cli } = await Cli.start(t);
  const { cli: otherCli } = await Cli.start(t);
  const sourceId = await askAboutPrivateFile(server, cli);
  const targetId = await recallPrivateFile(server, cli);
  const backupPath = otherCli.resolvePath('backup.zip');
  await cli.runCommand('backup', backupPath);
  await otherCli.runCommand('restore', backupPath);
  await otherCli.askQuestion('1 + 1', '--mode', 'quotes', '--conversation', targetId);
  await cli.askQuestion('2 + 2', '--mode', 'quotes', '--conversation', targetId);
  await otherCli.runCommand('backup', backupPath);
  assert.match((await cli.runCommand('restore', backupPath)).stderr, /added as a copy/);

  assert.equal((await cli.runCommand('delete', sourceId)).code, 0);
  assertExcludes(cli.readAllFiles(), ...PRIVATE_TEXTS);
  const { stdout, stderr } = await cli.runCommand('export', targetId);
  assert.match(stdout, /three months of rent[^]*\(deleted\)/);
  assert.equal(stderr, '');
  server.setReplies('Noted.');
  assert.equal((await cli.askQuestion('Thanks', '--conversation', targetId)).status, 'answered');
  // A redaction is not a divergence, so only the deleted conversation is restored.
  assert.equal((await cli.runCommand('restore', backupPath)).stderr, 'Conversations restored: 1\n');
});

test('erases a long recalled row that a request to the judge split into several lines', async (t) => {
  const { server, cli } = await Cli.start(t);
  const remarks = Array.from({ length: 52 }, (_, index) => `medlar-${index + 10}`).join(' ');
  cli.writeFile('rent.csv', `Tenant,Rent owed,Remarks\nThe tenant,three months,${remarks}\n`);
  server.setReplies('The tenant owes three months of rent [1].');
  const { conversation } = await cli.askQuestion('What rent does the tenant owe?', '--attach', 'rent.csv', '--no-web');
  rmSync(cli.resolvePath('rent.csv'));
  server.setReplies(buildToolCall('recall', { query: 'tenant owe rent' }), 'The tenant owes three months [1].');
  await cli.askQuestion('Did I look into arrears?');
  assertIncludes(server.judgeRequests.at(-1).prompt, 'medlar-10');

  await cli.runCommand('delete', conversation);
  assertExcludes(cli.readAllFiles(), 'medlar');
});

test('stores only the cost of a private conversation', async (t) => {
  const { cli, firstTurn } = await startWithFirstTurn(t, '--private');
  assert.equal(firstTurn.claims[0].verdict, 'found');
  assert.deepEqual(await cli.listConversations(), []);
  assertExcludes(cli.readAllFiles(), 'Lindmoor', 'private-');
  assertIncludes(cli.readAllFiles(), 'spent/');
});

test('appends “remember this” to About me, and omits it and recall when memory is disabled', async (t) => {
  const { server, cli } = await startWithFirstTurn(t);
  server.setReplies('Noted.');
  await cli.askQuestion('Remember this: I weigh fruit in stones.');
  assertIncludes(JSON.parse(cli.readFile('data/settings.json')).about_me, 'I weigh fruit in stones.');
  await cli.askQuestion(SIMILAR_QUESTION);
  assertIncludes(server.getModelRequestJson(), 'in stones', FACT);

  cli.writeSettings({ about_me: 'I weigh fruit in stones.', uses_memory: false });
  await cli.askQuestion(SIMILAR_QUESTION);
  assertExcludes(server.getModelRequestJson(), 'in stones', '1,840', '"recall"');
});
