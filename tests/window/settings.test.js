// The Settings dialog: API keys, the keychain, providers and limits.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { KEYS } from '../support/app.js';
import { OPENROUTER_KEY } from '../support/mock-providers.js';
import { MODEL_KEY, SEARCH_KEY } from '../support/mock-server.js';
import { waitUntil } from '../support/wait.js';
import { QUESTION, SEARCH_CALL, startApp } from './app-fixture.js';

const ANTHROPIC_KEY_FORM = '[aria-label="Anthropic key"]';
const GENERIC_KEY_FORM = '[aria-label="Key"]';

async function submitKey(app, key, formSelector = GENERIC_KEY_FORM) {
  await app.typeText(`${formSelector} input`, key + KEYS.enter);
}

test('rejects an invalid key and does not store it', async (t) => {
  const { app, desktop, server } = await startApp(t, { hasModelKey: false });
  await app.clickButton('Connect an AI');
  await submitKey(app, 'sk-ant-mistyped');

  await app.waitForText(`${GENERIC_KEY_FORM} [role="alert"]`, /key/);
  await app.saveScreenshot('wrong-key');
  assert.equal(await desktop.readSecret(`anthropic ${server.url}`), null);
  await app.clickButton('Done');
  await app.waitForText('main', /answers are quotes/);
});

test('validates a pasted key, stores it only in the keychain, uses it after a restart and removes it', async (t) => {
  const { app, desktop, server, launchApp } = await startApp(t, { hasModelKey: false });
  await app.clickButton('Connect an AI');
  await app.waitForCount('dialog input:focus', 1);
  await desktop.writeClipboard(` ${MODEL_KEY}\n`);
  await desktop.pressKeys('ctrl+v');
  await app.waitForText(ANTHROPIC_KEY_FORM, /is saved/);
  assert.equal(await desktop.readSecret(`anthropic ${server.url}`), MODEL_KEY);
  await app.killProcess();

  const relaunchedApp = await launchApp();
  await relaunchedApp.submitQuestion(QUESTION);
  await relaunchedApp.waitForTurnEnd();
  await relaunchedApp.waitForText('.answer', /It has gone well on cost/);
  assert.notDeepEqual(desktop.findFilesContaining('gone well on cost'), []);
  assert.deepEqual(desktop.findFilesContaining(MODEL_KEY), []);

  await relaunchedApp.clickButton('Settings');
  await relaunchedApp.clickButton('Remove key');
  await relaunchedApp.waitForText(`${GENERIC_KEY_FORM} button`, /Test and save/);
  assert.equal(await desktop.readSecret(`anthropic ${server.url}`), null);
});

test('moves a key from the question box to the keychain without sending or storing it', async (t) => {
  const { app, desktop, server } = await startApp(t, { hasModelKey: false });
  await app.typeText('textarea', `${MODEL_KEY} Unsent`);
  await waitUntil(() => desktop.findFilesContaining('"drafts"').length > 0);
  await app.clickButton('Ask');
  await app.waitForText('.error-notice', /not searched for, sent or stored/);
  await app.saveScreenshot('key-in-question');
  assert.deepEqual(desktop.findFilesContaining(MODEL_KEY), []);

  await app.clickButton('Put it in the keychain');
  await app.waitForDraft('Unsent');
  assert.equal(await desktop.readSecret(`anthropic ${server.url}`), MODEL_KEY);
  assert.deepEqual([server.searchRequests, await app.listConversationIds()], [[], []]);
});

test('adds “Remember that” to About me only after approval, and answers either way', async (t) => {
  const { app, server } = await startApp(t);
  server.setReplies('Noted.');
  await app.submitQuestion('Remember that I keep bees.');
  await app.clickButton('Don’t remember');
  await app.waitForTurnEnd();
  await app.submitQuestion('Remember that I grow pears.');
  await app.clickButton('Remember it');
  await app.waitForTurnEnd(2);
  assert.equal((await app.getSettingsView()).settings.about_me, 'I grow pears.');
  assert.equal(server.modelRequests.length, 2);
});

test('keeps a key in memory only when there is no keychain', async (t) => {
  const { app, desktop, launchApp } = await startApp(t, { hasModelKey: false, hasKeychain: false });
  await app.clickButton('Settings');
  await submitKey(app, MODEL_KEY);

  await app.waitForText(`${GENERIC_KEY_FORM} [role="alert"]`, /keychain/i);
  await app.clickButton('Keep the key until');
  await app.waitForText('dialog', /is kept until Footnote closes/);
  await app.clickButton('Done');
  await app.submitQuestion(QUESTION);
  await app.waitForText('.claim-summary');
  assert.deepEqual(desktop.findFilesContaining(MODEL_KEY), []);
  await app.killProcess();

  const relaunchedApp = await launchApp();
  assert.equal((await relaunchedApp.getSettingsView()).mode, 'quotes');
});

test('uses the selected model and search engine for the next question', async (t) => {
  const { app, server } = await startApp(t, { env: { FOOTNOTE_SEARCH: undefined } });
  await app.clickButton('Settings');
  const modelId = 'claude-haiku-5-5';
  await app.clickElement('dialog option', 'Claude Haiku');
  await waitUntil(async () => (await app.getSettingsView()).settings.model.id === modelId);
  await app.clickElement('summary', 'Advanced');
  await app.clickButton('Set up Brave');
  await submitKey(app, SEARCH_KEY, '[aria-label="Brave key"]');
  await app.waitForText('dialog', /Brave key is saved/);
  await app.saveScreenshot('settings-advanced');
  await app.clickButton('Done');

  await app.submitQuestion(QUESTION);
  await app.waitForTurnEnd();
  assert.equal(server.modelRequests[0].model, modelId);
  assert.deepEqual(server.searchRequests.map(({ engine }) => engine).slice(-2), ['brave', 'brave']);
});

test('offers Settings and then a retry when the key is rejected during a turn', async (t) => {
  const { app, server } = await startApp(t);
  server.setReplies({ status: 401 }, 'Now it works.');
  await app.submitQuestion(QUESTION);

  await app.clickButton('Open Settings');
  await app.clickButton('Done');
  await app.clickButton('Try again');
  await app.waitForText('.answer', /Now it works/);
});

test('obtains an OpenRouter key through OAuth and reports its costs', async (t) => {
  const { app, desktop, server } = await startApp(t, { hasModelKey: false });
  await app.clickButton('Connect an AI');
  await app.saveScreenshot('settings-connect');
  await app.clickButton('Sign in with OpenRouter');
  const [authorizeUrl] = await desktop.waitForOpenedUrls();
  const callbackUrl = new URL(new URL(authorizeUrl).searchParams.get('callback_url'));
  assert.equal((await fetch(`http://127.0.0.1:${callbackUrl.port}/callback?code=forged`)).status, 404);
  assert.match(await (await fetch(authorizeUrl)).text(), /close this tab/);
  await app.waitForText('dialog', /OpenRouter key is saved/);
  await app.clickButton('Done');

  server.setReplies({ text: 'Hello.', cost: 0.012 });
  await app.submitQuestion('Hi');
  await app.waitForText('.cost', /^\$0\.012$/);
  assert.partialDeepStrictEqual(server.modelRequests[0], {
    model: 'maker/small',
    authorization: `Bearer ${OPENROUTER_KEY}`,
  });
  await app.clickButton('Settings');
  await app.waitForText('dialog', /This month: \$0\.012/);
  await app.saveScreenshot('settings-spending');
});

test('detects a local model and answers with it', async (t) => {
  const { app, server } = await startApp(t, { hasModelKey: false });
  await app.clickButton('Connect an AI');
  await app.clickButton('Use a model on this computer');
  await app.waitForText('dialog option:checked', /tiny:1b/);
  await app.clickButton('Done');
  await app.submitQuestion(QUESTION);
  await app.waitForText('.claim-summary');
  assert.equal(server.modelRequests[0].path, '/api/chat');
});

test('shows a retry countdown and continues past the step limit on Keep going', async (t) => {
  const { app, server } = await startApp(t);
  await app.clickButton('Settings');
  await app.typeText('.limits label:nth-child(3) input', `${KEYS.backspace}${KEYS.tab}`);
  await waitUntil(async () => (await app.getSettingsView()).settings.caps.steps === 1);
  await app.clickButton('Done');
  server.setReplies({ status: 429, headers: { 'retry-after': '2' } }, SEARCH_CALL, 'So far so good.', 'And the rest.');
  const getActivityTexts = await app.recordTexts('.activity');
  await app.submitQuestion(QUESTION);
  await app.waitForText('.error-notice', /limit of steps/);
  assert.match((await getActivityTexts()).join('\n'), /Trying again in [12] s/);
  await app.saveScreenshot('step-limit');
  await app.clickButton('Keep going');
  await app.waitForText('.answer', /And the rest/);
});
