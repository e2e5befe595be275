// Onboarding, report controls, retry options, the conversation list and keyboard shortcuts.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { KEYS } from '../support/app.js';
import { assertExcludes, assertIncludes } from '../support/assertions.js';
import { cloneConversation } from '../support/large-history.js';
import { MODEL_KEY } from '../support/mock-server.js';
import { QUESTION, SEARCH_CALL, startApp, startAppWithAnswer } from './app-fixture.js';

const CONVERSATION_MENU_BUTTON = 'nav [aria-haspopup]';

test('answers the built-in help question offline, and again after a model is connected', async (t) => {
  const { app, server } = await startApp(t, { hasModelKey: false });
  await app.clickButton('How do I check');
  await app.waitForText('.answer blockquote:first-child', /click it: the source opens/);
  assert.deepEqual(server.searchRequests, []);
  assert.deepEqual(server.pageRequests, []);
  server.setReplies('Click the sentence.');
  await app.clickButton('Connect and answer this');
  await app.typeText('[aria-label="Key"] input', MODEL_KEY + KEYS.enter);
  await app.waitForText('dialog', /is saved/);
  await app.clickButton('Done');
  await app.waitForText('.answer', /^Click the sentence/);
});

test('renders a table of contents, a sortable and chartable table, and follow-ups from one reply', async (t) => {
  const { app, server } = await startApp(t);
  const table = '| Year | Fares |\n|---|--:|\n| 2024 | $900,000 |\n| 2025 | $1.2 million |\n| 2026 | $85,000 |';
  server.setReplies(
    `## One\n\n${table}\n\n## Two\n\n## Three\n\n## Four\n\nThe end.\n\nNEXT: Why so low? | And 2027?`,
    'Ice.',
  );
  await app.submitQuestion(QUESTION);
  await app.waitForTurnEnd();
  await app.waitForTexts('[aria-label="Contents"] li', ['One', 'Two', 'Three', 'Four']);
  await app.clickElement('[aria-label="Sort by Fares"]');
  await app.waitForTexts('td:first-child', ['2026', '2024', '2025']);
  await app.clickButton('Chart');
  await app.waitForCount('figure [aria-label^="Bar chart of Fares"] canvas', 1);
  await app.saveScreenshot('report');
  assert.deepEqual(await app.findAccessibilityViolations(), []);
  assert.equal(server.modelRequests.length, 1);
  assert.doesNotMatch(await app.waitForText('.answer'), /NEXT/);
  await app.clickButton('Why so low?');
  await app.waitForText('.answer', /^Ice/);
});

test('retries without a source or with another model, and prefills a question from selected text', async (t) => {
  const { app, server } = await startAppWithAnswer(t);
  server.setReplies(SEARCH_CALL, 'It carried 412,000 passengers [1].');
  await app.clickButton('Retry');
  await app.waitForText('button', /Claude Haiku/);
  await app.clickButton('2. Islanders');
  await app.waitForTurnEnd(2);
  const searchOutput = server.getToolResults().at(-1).content;
  assertIncludes(searchOutput, 'first year in figures');
  assertExcludes(searchOutput, 'Islanders');
  await app.clickButton('Retry');
  await app.clickButton('Claude Haiku');
  await app.waitForTurnEnd(3);
  assert.equal(server.modelRequests.at(-1).model, 'claude-haiku-5-5');
  await app.evaluateInPage(() => getSelection().selectAllChildren(document.querySelector('.answer strong')));
  await app.clickButton('Ask about the selected');
  await app.waitForDraft('About “412,000 passengers”: ');
});

test('renames, pins and searches conversations, and shares an attachment within a project', async (t) => {
  const { app, desktop, server } = await startApp(t, { hasModelKey: false });
  const path = desktop.writeFile(
    'fares.txt',
    'A season ticket costs 640 crowns. Dogs travel at half price on weekdays.',
  );
  await app.clickButton('Attach files');
  await desktop.submitFileDialog('Choose files', path);
  await app.waitForText('[aria-label="To attach"]');
  await app.clickElement('[role="switch"]');
  await app.submitQuestion('Season ticket?');
  await app.waitForTurnEnd();
  await app.clickElement(CONVERSATION_MENU_BUTTON);
  await app.clickButton('Rename');
  await app.waitForText('nav:has([aria-label="Name"]:focus)');
  await desktop.typeText('Fares');
  await desktop.pressKeys('Return');
  await app.waitForText('.conversation-list', /Fares/);
  await app.clickElement(CONVERSATION_MENU_BUTTON);
  await app.saveScreenshot('history-menu');
  await app.clickButton('A new project');
  await app.typeText('[aria-label="Project name"]', `Island${KEYS.enter}`);
  await app.clickElement('[aria-label="Add fares.txt to the project"]');
  await app.waitForText('.toast', /Every conversation in the project/);
  await app.clickElement('[aria-label="New question in Island"]');
  await app.clickElement('[role="switch"]');
  await app.submitQuestion('Dogs?');
  await app.waitForText('.answer', /half price/);
  await app.waitForTurnEnd();
  await app.waitForCount('nav li', 2);
  await app.clickElement(CONVERSATION_MENU_BUTTON);
  await app.clickButton('Pin');
  await app.waitForText('.conversation-list', /Pinned\s+Fares\s+Island\s+Dogs/);
  await app.saveScreenshot('history');
  await app.typeText('[aria-label="Search the history"]', 'weekd');
  await app.waitForTexts('nav li', ['Dogs?']);
  assert.deepEqual(await app.findAccessibilityViolations(), []);
  assert.deepEqual(server.searchRequests, []);
});

test('paginates a long conversation list and searches all of it', async (t) => {
  const { app: initialApp, desktop, launchApp, server } = await startAppWithAnswer(t);
  const [conversationId] = await initialApp.listConversationIds();
  await initialApp.killProcess();
  cloneConversation(desktop.dataDirectory, conversationId, 59);
  const app = await launchApp();
  await app.waitForCount('nav li', 40);
  await app.clickButton('Show older');
  await app.waitForCount('nav li', 60);
  assert.deepEqual(await app.getTexts('.conversation-list > button'), []);
  await app.typeText('[aria-label="Search the history"]', 'heated diesel gone');
  await app.waitForCount('nav li', 1);

  // The search above saved the index, so it is stale for this answer and must be updated after the restart.
  server.setReplies('Quinces ripen in October.');
  await app.clickButton('New question');
  await app.submitQuestion('When?');
  await app.waitForTurnEnd();
  await app.killProcess();
  const relaunchedApp = await launchApp();
  await relaunchedApp.typeText('[aria-label="Search the history"]', 'quince');
  await relaunchedApp.waitForTexts('nav li', ['When?']);
});

test('handles the find, help and zoom shortcuts, and keeps the history reachable in a narrow window', async (t) => {
  const { app, desktop } = await startAppWithAnswer(t);
  await desktop.pressKeys('ctrl+f');
  await app.typeText('search input', 'carried 412');
  await app.waitForText('search', /1 of 1/);
  await desktop.pressKeys('F1');
  await app.waitForText('dialog', /Checking an answer/);
  await app.saveScreenshot('guide');
  assert.deepEqual(await app.findAccessibilityViolations(), []);
  await app.clickButton('Done');
  await desktop.pressKeys(...Array(6).fill('ctrl+equal'));
  await app.waitInPage(() => innerWidth < 880);
  await app.saveScreenshot('narrow');
  await app.clickElement('[aria-label="Show the history"]');
  await app.waitForText('nav li', /electric ferry/);
});
