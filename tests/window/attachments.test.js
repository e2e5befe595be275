// Attaching files, directories and pasted text in the window.

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';

import { buildArticle } from '../support/mock-server.js';
import { buildPdf } from '../support/pdf.js';
import { QUESTION, startApp, startAppWithAnswer } from './app-fixture.js';

const FARE_FACT = 'A season ticket for the ferry costs 640 crowns a year.';
const FARE_QUESTION = 'How much does a season ticket cost?';

const buildTimetablePage = (pageNumber) =>
  Array.from(
    { length: 30 },
    (_, index) => `Sailing ${pageNumber}.${index} leaves from the north quay and calls at both piers.`,
  );

test('quotes a PDF from the file dialog offline, highlights the matches and links to the page', async (t) => {
  const { app, desktop, server } = await startApp(t, { hasModelKey: false });
  const path = desktop.writeFile(
    'Fares 2027.pdf',
    buildPdf([buildTimetablePage(1), buildTimetablePage(2), [FARE_FACT]]),
  );
  await app.clickButton('Attach files');
  await desktop.submitFileDialog('Choose files', path);
  await app.waitForText('[aria-label="To attach"]', /Fares 2027\.pdf/);
  await app.clickElement('[role="switch"]');
  await app.waitForText('.privacy-note', /Nothing leaves this computer/);
  await app.saveScreenshot('attach-pending');
  await app.submitQuestion(FARE_QUESTION);
  await app.waitForTurnEnd();

  await app.waitForTexts('.answer mark', ['season ticket', 'costs']);
  await app.clickElement('.citation');
  await app.clickElement('.source-viewer button', 'Text');
  await app.waitForText('.source-viewer', /Saved copy, page 3[^]*Page 3[^]*640 crowns/);
  await app.saveScreenshot('attach-quoted');
  await app.clickButton('Open original');
  assert.deepEqual(await desktop.waitForOpenedUrls(), [path]);
  assert.deepEqual(server.searchRequests, []);
});

test('reads a dropped directory and lists its unreadable files', async (t) => {
  const { app, desktop, server } = await startApp(t);
  desktop.writeFile('Ferry papers/fares.txt', FARE_FACT);
  desktop.writeFile('Ferry papers/scan.pdf', buildPdf([null]));
  const isDropTargetVisible = async () => /Drop files/.test((await app.getTexts('.drop-target')).join());
  await desktop.dragAndDropFiles([join(desktop.homeDirectory, 'Ferry papers')], isDropTargetVisible);
  await app.waitForText('[aria-label="To attach"]', /Ferry papers/);
  server.setReplies('A season ticket costs 640 crowns a year [1].');
  await app.submitQuestion(FARE_QUESTION);
  await app.clickButton('Send');
  await app.waitForTurnEnd();

  await app.waitForText('article', /Not read: Ferry papers\/scan\.pdf/);
  await app.waitForText('.failed-source', /It is scanned/);
  await app.waitForCount('[aria-label="To attach"]', 0);
  await app.saveScreenshot('attach-directory');
});

test('shows progress while parsing a long PDF and can be stopped', async (t) => {
  const { app, desktop } = await startApp(t, { hasModelKey: false });
  const path = desktop.writeFile(
    'long.pdf',
    buildPdf(Array.from({ length: 4000 }, (_, pageIndex) => buildTimetablePage(pageIndex))),
  );
  await app.clickButton('Attach files');
  await desktop.submitFileDialog('Choose files', path);
  await app.waitForText('[aria-label="To attach"]');
  await app.submitQuestion(FARE_QUESTION);
  await app.waitForText('.activity', /Reading long\.pdf, page \d+ of 4000/);
  await app.clickButton('Stop');
  await app.waitForText('article', /You stopped/);
});

test('cites the pasted text of a blocked page as a pasted source', async (t) => {
  const { app, server } = await startAppWithAnswer(t);
  await app.clickButton('Paste the text');
  await app.typeText('.failed-source textarea', 'Battery ferries lose a fifth of their range in frost.');
  await app.saveScreenshot('attach-paste');
  await app.clickButton('Add to the question');
  await app.waitForDraft(QUESTION);

  server.setReplies('They lose a fifth of their range in frost [4].');
  await app.clickButton('Ask');
  await app.clickButton('Send');
  await app.waitForTurnEnd(2);
  await app.clickElement('.citation', '[4]');
  await app.waitForText('.source-viewer', /pasted by you[^]*lose a fifth/);
});

test('refetches on Check again and lists the changes', async (t) => {
  const { app, server } = await startAppWithAnswer(t, { hasModelKey: false });
  server.setPage(
    '/harbour/first-year',
    buildArticle('Update', ['The electric ferry to Skerry Island has worked out badly.']),
  );
  await app.clickButton('Retry');
  await app.clickButton('Check again');
  await app.waitForTurnEnd(2);
  await app.waitForText('article:last-child .answer', /worked out badly/);
  await app.waitForText('.changes', /New: .*worked out badly[^]*No longer used: .*412,000/);
  assert.equal(server.searchRequests.length, 2);
});

test('rejects an IPC request to attach a file that the user did not select', async (t) => {
  const { app, desktop } = await startApp(t);
  const url = pathToFileURL(desktop.writeFile('diary.txt', FARE_FACT)).href;
  const request = { question: FARE_QUESTION, attachments: [{ type: 'path', url }] };
  const { error } = await app.invokeCommand('ask_question', { request, onUpdate: '__CHANNEL__:1' });
  assert.match(error.message, /attach it again/);
});
