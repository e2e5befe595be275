// Consent in the window: the card, refusal, removal of an attachment, withdrawal, and Double-check.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { startApp } from './app-fixture.js';

const CARD_NAMES = '[aria-label="What would be sent"] li';
const CONVERSATION_ATTACHMENTS = '[aria-label="Attached to this conversation"] li';
const GRANTS = '[aria-label="Files that may be sent"] li';

async function attachFile({ app, desktop }, name, text) {
  await app.clickButton('Attach files');
  await desktop.submitFileDialog('Choose files', desktop.writeFile(name, text));
  await app.waitForText('[aria-label="To attach"]', new RegExp(name));
}

test('asks for each file, keeps a refusal, and supports removal and withdrawal', async (t) => {
  const fixture = await startApp(t);
  const { app, server } = fixture;
  server.setReplies('I cannot tell from what I have.');
  await attachFile(fixture, 'diary.txt', 'The spare key is under the medlar tree.');
  await app.submitQuestion('Where is the spare key?');
  await app.waitForText('.prompt h3', new RegExp(`Anthropic \\(${server.host}\\)`));
  await app.waitForTexts(CARD_NAMES, ['diary.txt']);
  assert.deepEqual(server.modelRequests, []);
  assert.deepEqual(await app.findAccessibilityViolations(), []);
  await app.saveScreenshot('consent-card');
  await app.clickButton('Don’t send');
  await app.waitForTurnEnd();
  await app.waitForText('article', /I cannot tell/);
  await app.waitForText('article', /Withheld from .*diary\.txt/);

  await attachFile(fixture, 'menu.txt', 'The soup of the day is parsnip.');
  await app.submitQuestion('Which soup is there?');
  await app.waitForTexts(CARD_NAMES, ['menu.txt']);
  await app.clickButton('Send');
  await app.waitForTurnEnd(2);
  assert.match(server.getModelRequestJson(), /parsnip/);
  await app.waitForTexts(CONVERSATION_ATTACHMENTS, ['diary.txt', 'menu.txt']);
  await app.saveScreenshot('consent-withheld');

  await app.clickElement('[aria-label="Remove diary.txt from this conversation"]');
  await app.waitForTexts(CONVERSATION_ATTACHMENTS, ['menu.txt']);
  await app.submitQuestion('Is the soup hot?');
  await app.waitForTurnEnd(3);
  assert.doesNotMatch((await app.getTexts('article')).at(-1), /Withheld/);

  await app.clickButton('Settings');
  await app.waitForText(GRANTS, new RegExp(`menu\\.txt to ${server.host}`));
  await app.evaluateInPage((selector) => document.querySelector(selector).scrollIntoView({ block: 'center' }), GRANTS);
  assert.deepEqual(await app.findAccessibilityViolations(), []);
  await app.saveScreenshot('consent-settings');
  await app.clickButton('Withdraw');
  await app.waitForCount(GRANTS, 0);
  await app.clickButton('Done');

  await app.submitQuestion('And tomorrow?');
  await app.waitForTexts(CARD_NAMES, ['menu.txt']);
  await app.clickButton('Don’t send');
  await app.waitForTurnEnd(4);
  assert.doesNotMatch(server.getModelRequestJson(), /parsnip|menu\.txt/);
  assert.doesNotMatch(JSON.stringify(server.modelRequests), /medlar|diary/);
});

test('sends only the attachments that stay checked on the card', async (t) => {
  const fixture = await startApp(t);
  const { app, server } = fixture;
  server.setReplies('I cannot tell from what I have.');
  await attachFile(fixture, 'diary.txt', 'The spare key is under the medlar tree.');
  await attachFile(fixture, 'menu.txt', 'The soup of the day is parsnip.');
  await app.submitQuestion('Where is the spare key, and which soup is there?');
  await app.waitForTexts(CARD_NAMES, ['diary.txt', 'menu.txt']);
  await app.clickElement('[aria-label="Send diary.txt"]');
  assert.deepEqual(await app.findAccessibilityViolations(), []);
  await app.saveScreenshot('consent-choice');
  await app.clickButton('Send');
  await app.waitForTurnEnd();
  await app.waitForText('article', /Withheld from Anthropic .*diary\.txt/);
  assert.match(server.getModelRequestJson(), /parsnip/);
  assert.doesNotMatch(JSON.stringify(server.modelRequests), /medlar|diary/);
});

test('asks for consent before a later double-check, and logs it under the turn that it judged', async (t) => {
  const fixture = await startApp(t, { env: { FOOTNOTE_CHECK: 'words' } });
  const { app, server } = fixture;
  server.setReplies('The soup of the day is parsnip [1].', 'You are welcome.');
  await attachFile(fixture, 'menu.txt', 'The soup of the day is parsnip.');
  await app.submitQuestion('Which soup is there?');
  await app.clickButton('Send');
  await app.waitForTurnEnd();
  await app.submitQuestion('Thank you');
  await app.waitForTurnEnd(2);
  await app.clickButton('Settings');
  await app.waitForCount(GRANTS, 1);
  await app.evaluateInPage((selector) => document.querySelector(selector).scrollIntoView({ block: 'center' }), GRANTS);
  await app.clickButton('Withdraw');
  await app.waitForCount(GRANTS, 0);
  await app.clickButton('Done');

  await app.clickButton('Double-check');
  await app.waitForTexts(CARD_NAMES, ['menu.txt']);
  assert.deepEqual(server.judgeRequests, []);
  await app.clickButton('Send');
  await app.waitForText('article', /Meaning checked/);

  const [conversationId] = await app.listConversationIds();
  const { value } = await app.invokeCommand('get_conversation', { conversationId });
  assert.deepEqual(
    value.turns.map(({ sent }) => JSON.stringify(sent).includes('to check them')),
    [true, false],
  );
});
