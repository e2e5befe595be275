// Deep, Explore and table modes, approval prompts, semantic recall and deletion in the window.

import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { KEYS } from '../support/app.js';
import { assertExcludes } from '../support/assertions.js';
import { createDeepModel } from '../support/deep-model.js';
import { loadEmbeddingModel } from '../support/embedding-model.js';
import { buildToolCall } from '../support/mock-server.js';
import { NEVER_RESOLVES, waitUntil } from '../support/wait.js';
import { QUESTION, SEARCH_CALL, startApp, startAppWithAnswer } from './app-fixture.js';

const MODEL_INSTALL_TIMEOUT_MS = 300_000;
const PASSENGER_CLAIM = 'The ferry carried 412,000 passengers in its first year [1].';

test('Deep supports clarification, plan editing, live notes, guidance and Answer now', async (t) => {
  const { app, server } = await startApp(t);
  const steps = ['Passengers', 'Colour of the hull', 'Winter'].map((question) => ({ question }));
  const getFinding = (subQuestion) => (subQuestion === 'Passengers' ? PASSENGER_CLAIM : { blockUntil: NEVER_RESOLVES });
  server.setReplies(
    createDeepModel({
      clarify: 'For whom?',
      steps,
      getFinding,
      report: `${PASSENGER_CLAIM}\n\n## What could not be found\n\nI found nothing on winter.`,
    }),
  );
  await app.clickElement('option', 'Deep');
  await app.submitQuestion(QUESTION);
  await app.typeText('[aria-label="Your reply"]', `Islanders${KEYS.enter}`);
  await app.clickElement('[aria-label="Keep step 2"]');
  await app.typeText('[aria-label="step 3"]', ' ice');
  await app.clickButton('Add a step');
  await app.typeText('[aria-label="step 4"]', 'Fares');
  await app.waitForText('.prompt', /Estimated cost: \$0\.\d+\. It stops at your cap of \$1\.00/);
  await app.saveScreenshot('deep-plan');
  await app.clickButton('Start the research');

  await app.waitForText('.plan', /1 of 3 steps done, 1 note[^]*Winter ice[^]*Fares[^]*412,000 passengers/);
  await waitUntil(() => server.searchRequests.length === 3);
  await app.submitQuestion('Keep it short');
  await app.saveScreenshot('deep-running');
  await app.clickButton('Answer now');
  await app.waitForText('article', /Meaning checked[^]*What could not be found/);
  await app.saveScreenshot('deep-report');
  assert.deepEqual(server.getSearchQueries().sort(), ['Fares', 'Passengers', 'Winter ice']);
  assert.match(server.getModelRequestJson(), /For whom\? Islanders[^]*Keep it short/);
});

test('Explore shows each approach with its score and outcome', async (t) => {
  const { app, server } = await startApp(t);
  const approaches = [
    ['Ask the crew', 3],
    ['Read the accounts', 8],
    ['Read the news', 6],
  ].map(([approach, score]) => ({ approach, score, why: 'It is public.' }));
  server.setReplies(JSON.stringify({ approaches }), 'DEAD END: none are published.', SEARCH_CALL, PASSENGER_CLAIM);
  await app.clickElement('option', 'Explore');
  await app.submitQuestion(QUESTION);
  await app.waitForText('.claim-summary');
  await app.waitForText(
    '.plan',
    /Read the accounts\s+8 of 10\. It is public\. It led nowhere: none are published\.\s+Read the news/,
  );
  await app.saveScreenshot('explore');
});

test('table mode uses the edited columns and links each cell to its source', async (t) => {
  const { app, server } = await startApp(t);
  const table = '| Boat | Cancelled sailings |\n|---|--:|\n| Diesel | 41 [2] |\n| Ferry | 67 [2] |';
  server.setReplies('{"columns": ["Boat", "Colour", "Cancelled"]}', SEARCH_CALL, table);
  await app.clickElement('option', 'As a table');
  await app.submitQuestion(QUESTION);
  await app.clickElement('[aria-label="Keep column 2"]');
  await app.typeText('[aria-label="column 3"]', ` sailings${KEYS.enter}`);
  await app.waitForTurnEnd();
  await app.clickElement('td .citation');
  await app.waitForText('.snapshot mark', /cancelled 67 sailings/);
  assert.equal(server.modelRequests.length, 3);
  const researchRequestJson = server.getModelRequestJson(1);
  assert.match(researchRequestJson, /columns: \[\W+Boat\W+Cancelled sailings\W+\]/);
  assertExcludes(researchRequestJson, 'Colour');
});

test('requires approval to send attachments to the model and to write files', async (t) => {
  const { app, desktop, server } = await startApp(t);
  const directory = join(desktop.homeDirectory, 'Papers');
  desktop.writeFile('Papers/notes.txt', 'My own notes.');
  const buildWriteCall = (path) => buildToolCall('write_file', { path, content: 'Summary.' });
  server.setReplies(buildWriteCall('notes.txt'), buildWriteCall('summary.md'), 'Saved.');
  await app.clickElement('[aria-label="Attach a folder"]');
  await desktop.submitFileDialog('Choose a folder', directory);
  await app.waitForText('[aria-label="To attach"]');
  await app.submitQuestion('Save a summary of my notes');
  await app.waitForText('.prompt', /Send text from (this|these) to Anthropic[^]*Papers/);
  await app.clickButton('Send');
  await app.waitForText('.prompt', /Replace this file\?[^]*notes\.txt/);
  await app.saveScreenshot('approval');
  await app.clickButton('Don’t save');
  await app.waitForText('.prompt', /Save this new file\?[^]*summary\.md/);
  assert.ok(!existsSync(join(directory, 'summary.md')));
  await app.clickButton('Save');
  await app.waitForTurnEnd();
  assert.equal(readFileSync(join(directory, 'notes.txt'), 'utf8'), 'My own notes.');
  assert.equal(readFileSync(join(directory, 'summary.md'), 'utf8'), 'Summary.');

  // The approval is stored, so this turn completes without a prompt.
  await app.submitQuestion('Thanks');
  await app.waitForTurnEnd(2);
});

test('recalls earlier research by semantic similarity with the real embedding model', async (t) => {
  const modelFiles = await loadEmbeddingModel();
  if (!modelFiles) return t.skip('the embedding model cannot be downloaded from Hugging Face');
  // The stand-in judge names one line for each claim, and only a claim's evidence is remembered.
  const { app, server } = await startAppWithAnswer(t, { env: { FOOTNOTE_CHECK: 'words' } });
  const query = 'battery-powered vessel ridership';
  const countMatches = async () => (await app.invokeCommand('search_memories', { query, limit: 1 })).value.length;
  assert.equal(await countMatches(), 0);
  server.searchResults = server.pages.map(({ url }) => url);
  for (const { hubPath, body } of modelFiles) server.setPage(hubPath, { body });
  await app.clickButton('Settings');
  await app.clickButton('Recall by meaning too');
  await waitUntil(
    async () => (await app.getSettingsView()).has_embedding_model && countMatches(),
    MODEL_INSTALL_TIMEOUT_MS,
  );
  await app.clickElement('summary', 'What Footnote remembers');
  await app.waitForText('.memory-record', /412,000 passengers/);
  await app.saveScreenshot('memory');
  await app.clickButton('Done');

  await app.clickButton('New question');
  server.setReplies(buildToolCall('recall', { query }), PASSENGER_CLAIM);
  await app.submitQuestion('How popular is that boat?');
  await app.waitForText('.claim-summary', /1 of 1 statement matched/);
  await app.waitForText('.source', /first year in figures[^]*from earlier research/);
});

test('offers Undo after Delete and then erases the text from every file', async (t) => {
  const { app, desktop } = await startAppWithAnswer(t);
  await app.clickElement('[aria-label="Delete conversation"]');
  await app.clickButton('Undo');
  await app.clickButton(QUESTION);
  await app.waitForText('.answer', /412,000/);
  assert.notDeepEqual(desktop.findFilesContaining('Skerry'), []);

  await app.clickElement('[aria-label="Delete conversation"]');
  await app.waitForText('nav', /will be kept here/);
  await waitUntil(() => desktop.findFilesContaining('Skerry').length === 0);
});
