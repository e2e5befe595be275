// State across restarts and crashes, single-instance handling, and backups.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { QUESTION_INPUT } from '../support/app.js';
import { getBinaryPath } from '../support/binaries.js';
import { buildToolCall } from '../support/mock-server.js';
import { NEVER_RESOLVES, waitUntil } from '../support/wait.js';
import { QUESTION, startApp, startAppWithAnswer } from './app-fixture.js';

test('restores the open conversation after a restart and accepts a follow-up', async (t) => {
  const { app, desktop, server, launchApp } = await startAppWithAnswer(t);
  const expectedText = await app.waitForText('article');
  await desktop.waitForPreference('conversation');
  await app.killProcess();

  const relaunchedApp = await launchApp();
  await relaunchedApp.waitForTexts('article', [expectedText]);

  server.setReplies(buildToolCall('calculate', { expression: '412000 * 15 / 100' }), 'That is 61,800 passengers [1].');
  await relaunchedApp.submitQuestion('What is 15% of that?');
  await relaunchedApp.waitForTurnEnd(2);
  assert.match(JSON.stringify(server.modelRequests.at(-1).messages), /412,000 passengers[^]*15% of that[^]*61,?800/);
  await relaunchedApp.clickElement('.citation', '[1]');
  await relaunchedApp.waitForText('.snapshot', /carried 412,000 passengers/);
  await relaunchedApp.waitForCount('nav li', 1);
});

test('marks a turn as interrupted after a crash and resumes it', async (t) => {
  const { app, server, launchApp } = await startApp(t);
  server.setReplies({ text: 'Half an', blockUntil: NEVER_RESOLVES }, 'A whole answer.');
  await app.submitQuestion(QUESTION);
  await app.waitForText('.answer', /Half an/);
  await app.killProcess();

  const relaunchedApp = await launchApp();
  await relaunchedApp.waitForText('nav li', /Interrupted/);
  await relaunchedApp.clickElement('nav li button');
  await relaunchedApp.clickButton('Resume');
  await relaunchedApp.waitForText('.answer', /A whole answer/);
});

test('restores the theme and the side pane state, even from a corrupt preferences file', async (t) => {
  const { app, desktop, launchApp } = await startAppWithAnswer(t);
  assert.equal(await app.isDarkTheme(), false);
  await app.clickElement('[aria-label="Hide"]');
  await app.clickButton('Settings');
  await app.clickElement('dialog label', 'Dark');
  await desktop.waitForPreference('theme', 'dark');
  await app.killProcess();

  async function assertPreferencesRestored() {
    const relaunchedApp = await launchApp();
    await relaunchedApp.waitForText('header button', /Show sources/);
    assert.equal(await relaunchedApp.isDarkTheme(), true);
    await relaunchedApp.killProcess();
  }
  await assertPreferencesRestored();
  writeFileSync(desktop.preferencesPath, '{"theme": "da');
  await assertPreferencesRestored();
});

test('falls back to the defaults for invalid preference values', async (t) => {
  const { app, desktop, launchApp } = await startApp(t);
  await app.killProcess();
  writeFileSync(desktop.preferencesPath, '{"theme": 7, "sidePane": [], "conversation": "long gone"}');

  const relaunchedApp = await launchApp();
  await relaunchedApp.waitForText('h1', /What would you like to find out/);
  assert.deepEqual(await relaunchedApp.getTexts('.toast'), []);
  assert.equal(await relaunchedApp.isDarkTheme(), false);
});

test('focuses the existing window and exits on a second launch', async (t) => {
  const { app, desktop, server } = await startAppWithAnswer(t);
  await desktop.openOtherWindow();
  await app.waitInPage(() => !document.hasFocus());
  const [exitCode] = await once(
    desktop.spawnProcess(getBinaryPath('footnote'), [], { env: server.buildEnv() }),
    'exit',
  );
  assert.equal(exitCode, 0);
  await app.waitInPage(() => document.hasFocus());
  await app.waitForText('.answer', /412,000/);
});

test('reports that the CLI has locked the history and starts after the lock is released', async (t) => {
  const { app, desktop, server, launchApp } = await startAppWithAnswer(t);
  await app.killProcess();
  server.setReplies({ blockUntil: NEVER_RESOLVES });
  const cliProcess = desktop.spawnProcess(getBinaryPath('footnote-cli'), ['ask', 'Wait'], { env: server.buildEnv() });
  await waitUntil(() => server.modelRequests.length === 3);
  const relaunchedApp = await launchApp();
  await relaunchedApp.waitForText('main [role="alert"]', /already using the history/);
  await relaunchedApp.saveScreenshot('cannot-start');
  await desktop.killProcessGroup(cliProcess);
  await relaunchedApp.clickButton('Try again');
  await relaunchedApp.waitForText('nav li', /electric ferry/);
});

test('restores the draft, rebuilds a corrupt database and reports the rebuild', async (t) => {
  const { app, desktop, launchApp } = await startAppWithAnswer(t);
  await app.typeText(QUESTION_INPUT, 'And in sum');
  await waitUntil(() => readFileSync(desktop.preferencesPath, 'utf8').includes('And in sum'));
  await app.killProcess();
  writeFileSync(join(desktop.dataDirectory, 'history/sled-0/db'), '');
  const relaunchedApp = await launchApp();
  await relaunchedApp.waitForText('.toast', /rebuilt it from its recovery copy/);
  await relaunchedApp.waitForText('.answer', /412,000/);
  await relaunchedApp.waitForDraft('And in sum');
});

test('lists outgoing requests in the trace and restores a deleted conversation from a backup', async (t) => {
  const { app, desktop } = await startAppWithAnswer(t);
  await app.clickElement('article button', 'Steps');
  await app.clickElement('summary', 'What left this computer');
  await app.waitForText(
    '.egress-log',
    /127\.0\.0\.1[^]*This conversation[^]*The search “Skerry[^]*A request for .*first-year/,
  );
  const backupPath = join(desktop.homeDirectory, 'backup.zip');
  await app.clickButton('Settings');
  await app.clickButton('Back up');
  await desktop.submitFileDialog('Back up', backupPath);
  await app.waitForText('dialog', /Saved as/);
  await app.invokeCommand('delete_conversations', { conversationIds: await app.listConversationIds() });
  assert.deepEqual(await app.listConversationIds(), []);
  await app.clickButton('Restore');
  await desktop.submitFileDialog('Restore', backupPath);
  await app.waitForText('dialog', /1 conversation restored/);
  assert.equal((await app.listConversationIds()).length, 1);
});
