// The source viewer, the trace and the web view’s security restrictions.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { KEYS } from '../support/app.js';
import { QUESTION, SEARCH_CALL, startApp, startAppWithAnswer } from './app-fixture.js';

test('opens a citation at its highlighted passage and links to it with a text fragment', async (t) => {
  const { app, desktop, newsUrl } = await startAppWithAnswer(t);
  await app.clickElement('[aria-label="Hide"]');
  await app.waitForCount('aside', 0);

  await app.clickElement('.citation', '[2]');
  await app.waitForText('.snapshot mark', /^A heated cover is due to be fitted before next winter\.$/);
  await app.waitForText(
    '.source-viewer',
    /Islanders count the cost[^]*127\.0\.0\.1 · published 2 Apr 2026 · read \d+ \w+ \d{4}/,
  );

  await app.clickButton('Open original');
  assert.deepEqual(await desktop.waitForOpenedUrls(), [
    `${newsUrl}#:~:text=A%20heated%20cover%20is%20due,be%20fitted%20before%20next%20winter.`,
  ]);
  await app.clickButton('All sources');
  await app.clickButton('3');
  await app.waitForText('.source-viewer', /could draw on all of it[^]*Bicycles travel free/);
});

test('moves keyboard focus from a citation to its source and back', async (t) => {
  const { app } = await startAppWithAnswer(t);
  await app.typeText('.answer > p .citation', KEYS.enter);
  await app.waitForText('.source-viewer:focus', /first year in figures/);

  await app.typeText(':focus', KEYS.escape);
  await app.waitForTexts('.citation:focus', ['[1]']);
  await app.waitForText('[role="tooltip"]', /Energy cost 61% less[^]*127\.0\.0\.1 · published 14 Oct 2026/);
  await app.saveScreenshot('citation-preview');
});

test('hides the trace by default and expands each step on demand', async (t) => {
  const { app } = await startAppWithAnswer(t);
  assert.deepEqual(await app.getTexts('.step'), []);

  await app.clickElement('article button', 'Steps');
  await app.waitForText('aside', /4 steps in [^]*Cost: \$[^]*Searched Tavily for .*Read 3 pages; 1 could not be read/);
  await app.clickElement('li:nth-child(2) summary');
  await app.waitForText(
    '.step[open]',
    /\d m?s[^]*web_search[^]*Input[^]*"query": "Skerry[^]*Output[^]*412,000 passengers/,
  );
  await app.clickElement('li:nth-child(1) summary');
  await app.waitForText('.step[open]', /Model call[^]*\d tokens in, \d+ out[^]*Input[^]*electric ferry/);
});

test('updates the trace while a turn is running', async (t) => {
  const { app, server } = await startApp(t);
  const replyEnd = Promise.withResolvers();
  server.setReplies(SEARCH_CALL, { text: 'Nearly there.', blockUntil: replyEnd.promise });
  await app.submitQuestion(QUESTION);
  await app.clickButton('Steps');
  await app.waitForText('li:nth-child(3) .step', /Running/);

  replyEnd.resolve();
  await app.waitForText('li:nth-child(3) .step', /\d m?s/);
});

test('renders HTML from the model as text and loads no resources', async (t) => {
  const { app, server } = await startApp(t);
  const html = `<img src="${server.url}/pixel.png" onerror="document.title = 'ran'"> and <b>bold</b>`;
  server.setReplies(
    `Look: ${html}\n\n<script>document.title = 'ran'</script>\n\n![picture](${server.url}/picture.png)`,
  );
  await app.submitQuestion(QUESTION);
  await app.waitForTurnEnd();

  await app.waitForText('.answer', /<img src=.*<b>bold<\/b>[^]*<script>/);
  assert.deepEqual(await app.getTexts('.answer :is(img, b, script, a)'), []);
  assert.equal(await app.evaluateInPage(() => document.title), 'Footnote');
  assert.deepEqual(server.pageRequests, []);
});

test('blocks navigation, fetch, non-HTTP URLs and plugin commands in the web view', async (t) => {
  const { app, desktop, server, reportUrl } = await startApp(t);
  await app.evaluateInPage((url) => location.assign(url), reportUrl);
  const fetchUrl = (url) => fetch(url, { mode: 'no-cors' }).then(() => 'loaded', String);
  assert.match(await app.evaluateInPage(fetchUrl, reportUrl), /TypeError/);

  const openFileResult = await app.invokeCommand('open_url', { url: `file://${desktop.homeDirectory}` });
  assert.equal(openFileResult.error.code, 'bad_input');
  const readClipboardResult = await app.invokeCommand('plugin:clipboard-manager|read_text');
  assert.match(readClipboardResult.error, /not allowed/);

  await app.waitForText('h1', /What would you like to find out/);
  assert.deepEqual(server.pageRequests, []);
  assert.deepEqual(desktop.readOpenedUrls(), []);
});
