// The About me setting: which questions add to it, and that only the settings store it.

import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { assertExcludes, assertIncludes } from '../support/assertions.js';
import { CITED_FACT, QUESTION, SEARCH_CALL, startWithSite } from './site-fixture.js';

const ABOUT_ME = 'I weigh fruit in stones.';

test('saves “Remember this:” without a request, and leaves no copy after About me is cleared', async (t) => {
  const { server, cli } = await startWithSite(t);
  const { answer, status, conversation } = await cli.askQuestion(`Remember this: ${ABOUT_ME}`);
  assert.deepEqual([status, answer.trim()], ['answered', 'Added to About me, in Settings.']);
  assert.deepEqual([server.modelRequests, server.searchRequests], [[], []]);

  server.setReplies(SEARCH_CALL, CITED_FACT);
  await cli.askQuestion(QUESTION, '--conversation', conversation);
  server.setReplies(SEARCH_CALL, CITED_FACT);
  await cli.runCommand('replay', conversation, '--live-model');
  assert.equal(server.modelRequests.length, 4);
  server.setReplies('Done.');
  await cli.askQuestion(QUESTION, '--mode', 'deep');
  assertIncludes(JSON.stringify(server.modelRequests[4]), ABOUT_ME);
  for (const request of server.modelRequests.slice(0, 4)) assertIncludes(JSON.stringify(request), ABOUT_ME);

  assertExcludes(await cli.exportConversation(conversation, '--format', 'json'), 'in stones');
  cli.writeSettings({ about_me: '' });
  assertExcludes(cli.readAllFiles(), 'in stones');
});

test('declines any other request to remember without a terminal, and answers it', async (t) => {
  const { server, cli } = await startWithSite(t);
  cli.writeSettings({ about_me: '' });
  server.setReplies('Noted.');
  const { answer, notices } = await cli.askQuestion(`Remember that ${ABOUT_ME}`);
  assert.deepEqual([answer.trim(), notices], ['Noted.', []]);
  assertExcludes(cli.readFile('data/settings.json'), 'in stones');
});

test('rejects “Remember this:” in a private conversation without sending it', async (t) => {
  const { server, cli } = await startWithSite(t);
  const { error } = await cli.askQuestion(`Remember this: ${ABOUT_ME}`, '--private');
  assert.match(error.message, /not remembered/);
  assert.deepEqual(server.modelRequests, []);
  assertExcludes(cli.readAllFiles(), 'in stones');
});

test('removes the copies of About me from a format 1 history', async (t) => {
  const { cli } = await startWithSite(t);
  cpSync(join(import.meta.dirname, '../fixtures/format-1/data'), cli.env.FOOTNOTE_DATA_DIR, { recursive: true });
  cli.writeSettings({ about_me: '' });
  assertIncludes(cli.readAllFiles(), 'I grow pears');
  assert.equal((await cli.listConversations()).length, 1);
  assertExcludes(cli.readAllFiles(), 'I grow pears');
});
