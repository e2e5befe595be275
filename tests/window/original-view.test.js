// The rendered page of a cited PDF, the grid of a cited sheet, and the lifetime of the stored original.

import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { test } from 'node:test';

import { KEYS } from '../support/app.js';
import { createJudge } from '../support/mock-judge.js';
import { buildToolCall } from '../support/mock-server.js';
import { buildPhoto, getOcrModelsDirectory } from '../support/ocr.js';
import { buildPdf } from '../support/pdf.js';
import { waitUntil } from '../support/wait.js';
import { buildWorkbook } from '../support/workbook.js';
import { startApp } from './app-fixture.js';

const FARE_FACT = 'A season ticket for the ferry costs 640 crowns a year.';
const FARE_QUESTION = 'How much does a season ticket cost?';
const FARE_ANSWER = 'A season ticket for the ferry costs 640 crowns a year [1].';
/** Occurs in the bytes of every generated PDF, and in no text that is extracted from one. */
const PDF_MARKER = '/WinAnsiEncoding';
const PAGE_HEIGHT_PT = 792;
/** 480 pixels at 200 dpi. */
const PHOTO_HEIGHT_PT = 172.8;

const buildTimetable = (lineCount) =>
  Array.from(
    { length: lineCount },
    (_, index) => `Sailing ${index} leaves from the north quay and calls at both piers.`,
  );

/** `FARE_FACT` is on page 2 of 3, in line `lineIndex`. */
const buildFarePdf = (lineIndex) =>
  buildPdf([buildTimetable(30), [...buildTimetable(lineIndex - 1), '', FARE_FACT], buildTimetable(9)]);

/** The distance of a line's baseline from the top of a generated page. */
const getBaselinePt = (lineIndex) => 54 + 13 * lineIndex;

const listStoredOriginals = (desktop) =>
  desktop.findFilesContaining(PDF_MARKER).filter((path) => !path.startsWith('Papers/'));

async function waitForPage(app, pageNumber) {
  await app.waitForCount(`.page-view[aria-busy="false"] img[alt="Page ${pageNumber}"]`, 1);
}

/** Whether the center of the first match of `selector` is on the screen, and nothing covers it. */
function isInView(selector) {
  const element = document.querySelector(selector);
  const { x, y, width, height } = element.getBoundingClientRect();
  return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
}

/** `baseline` is a fraction of the page's height. */
async function assertHighlightedBaseline(app, pageNumber, baseline) {
  await waitForPage(app, pageNumber);
  await app.waitForCount('.page-view mark', 1);
  await app.waitInPage(isInView, '.page-view mark');
  const [top, height] = await app.evaluateInPage(() => {
    const { offsetTop, offsetHeight, offsetParent } = document.querySelector('.page-view mark');
    return [offsetTop, offsetHeight].map((pixels) => pixels / offsetParent.offsetHeight);
  });
  assert.ok(top < baseline && baseline < top + height, `baseline ${baseline} is outside ${top} + ${height}`);
}

const assertHighlightedLine = (app, lineIndex) =>
  assertHighlightedBaseline(app, 2, getBaselinePt(lineIndex) / PAGE_HEIGHT_PT);

async function attachFile({ app, desktop }, path) {
  await app.clickButton('Attach files');
  await desktop.submitFileDialog('Choose files', path);
  await app.waitForText('[aria-label="To attach"]');
}

/** Asks about `body`, which the mock server serves at `path`, and clicks the citation of `answer`. */
async function citeDownload({ app, server }, path, body, question, answer) {
  const url = server.setPage(path, { body, headers: { 'content-type': 'application/octet-stream' } });
  server.setReplies(buildToolCall('read_page', { url }), answer);
  await app.submitQuestion(`${question} See ${url}`);
  await app.waitForTurnEnd();
  await app.clickElement('.citation');
}

test('shows the cited page of a web PDF, and pages, zooms and switches to its text', async (t) => {
  const fixture = await startApp(t);
  const { app } = fixture;
  await citeDownload(fixture, '/files/fares%202027.pdf', buildFarePdf(48), FARE_QUESTION, FARE_ANSWER);
  await assertHighlightedLine(app, 48);
  await app.waitForTexts('.source-viewer .title', ['fares 2027.pdf']);
  assert.doesNotMatch(await app.waitForText('.source-viewer'), /Your file/);
  assert.deepEqual(await app.findAccessibilityViolations(), []);
  await app.saveScreenshot('original-page');

  await app.clickElement('[aria-label="Next page"]');
  await waitForPage(app, 3);
  await app.waitForCount('.page-view mark, [aria-label="Next page"]:enabled', 0);
  await app.typeText('input[aria-label="Page"]', `${KEYS.backspace}1${KEYS.enter}`);
  await waitForPage(app, 1);
  await app.clickButton('Back to quote');
  await assertHighlightedLine(app, 48);

  const getImageWidth = () => document.querySelector('.page-view img').naturalWidth;
  const initialWidth = await app.evaluateInPage(getImageWidth);
  for (let step = 0; step < 2; step++) await app.clickElement('[aria-label="Zoom in"]');
  await waitUntil(async () => (await app.evaluateInPage(getImageWidth)) > initialWidth);

  await app.clickElement('.source-viewer button', 'Text');
  await app.waitForTexts('.snapshot mark', [FARE_FACT]);
  await app.waitForTexts(':focus', ['Text']);
});

test('shows the cited version of a file that changed and was removed, until its conversation is deleted', async (t) => {
  const fixture = await startApp(t, { hasModelKey: false });
  const { app, desktop } = fixture;
  const path = desktop.writeFile('Papers/fares.pdf', buildFarePdf(10));
  await attachFile(fixture, path);
  await app.clickElement('[role="switch"]');
  await app.submitQuestion(FARE_QUESTION);
  await app.waitForTurnEnd();
  desktop.writeFile('Papers/fares.pdf', buildFarePdf(40));
  await app.submitQuestion(FARE_QUESTION);
  await app.waitForTurnEnd(2);
  rmSync(path);

  await app.clickElement('article:nth-child(2) .citation');
  await assertHighlightedLine(app, 40);
  await app.clickElement('article:nth-child(1) .citation');
  await assertHighlightedLine(app, 10);

  const storedPaths = listStoredOriginals(desktop);
  assert.equal(storedPaths.length, 2);
  storedPaths.forEach((storedPath) => desktop.writeFile(storedPath, `%PDF ${PDF_MARKER}`));
  await app.clickElement('article:nth-child(2) .citation');
  await app.waitForTexts('.snapshot mark', [FARE_FACT]);

  await app.invokeCommand('delete_conversations', { conversationIds: await app.listConversationIds() });
  assert.deepEqual(listStoredOriginals(desktop), []);
});

test('shows a page in a private conversation without writing the file to disk', async (t) => {
  const fixture = await startApp(t);
  await fixture.app.clickElement('label', 'Private');
  await citeDownload(fixture, '/fares.pdf', buildFarePdf(10), FARE_QUESTION, FARE_ANSWER);
  await assertHighlightedLine(fixture.app, 10);
  assert.deepEqual(listStoredOriginals(fixture.desktop), []);
});

test('highlights the recognized words of a photo', async (t) => {
  const fixture = await startApp(t, { hasModelKey: false, env: { FOOTNOTE_MODELS_DIR: getOcrModelsDirectory() } });
  const { app, desktop } = fixture;
  const photo = buildPhoto(['Bicycles travel free.', '', FARE_FACT, '', 'Dogs pay half.']);
  // Unlike a saved conversation, a private one waits for the recognition however long it takes.
  await app.clickElement('label', 'Private');
  await attachFile(fixture, desktop.writeFile('Notice.jpg', photo));
  await app.clickElement('[role="switch"]');
  await app.submitQuestion(FARE_QUESTION);
  await app.waitForTurnEnd();
  await app.clickElement('.citation');
  await assertHighlightedBaseline(app, 1, getBaselinePt(2) / PHOTO_HEIGHT_PT);
  await app.saveScreenshot('original-photo');
});

test('shows the grid around a cited cell with its headers, address and sheet name', async (t) => {
  const fixture = await startApp(t);
  const { app } = fixture;
  const years = Array.from({ length: 14 }, (_, index) => 2013 + index);
  const rows = Array.from({ length: 400 }, (_, index) => [
    index === 250 ? 'Skerry Island' : `Berth ${index}`,
    ...years.map((year) => year * 30 + index * 31),
  ]);
  const header = ['Berth', ...years.map((year) => `Calls in ${year}`)];
  const workbook = buildWorkbook('Harbour calls', [header, ...rows], { hiddenRowNumbers: [5, 251] });
  fixture.server.judge = createJudge(() => ({ quote: 'Skerry Island' }));
  const answer = 'Skerry Island had 68,470 calls in 2024 [1].';
  await citeDownload(fixture, '/calls.xlsx', workbook, 'How many calls did Skerry Island have?', answer);

  await app.waitForTexts('.grid-view .cited', ['68470']);
  await app.waitForText('.grid-caption', /^Sheet Harbour calls$/);
  const neighborSelector = 'tr:has(+ [data-highlight-index]) > .address, [data-highlight-index] > .address';
  await app.waitForTexts(neighborSelector, ['250', '252']);
  await app.waitForTexts('.grid-view thead tr > :nth-child(14)', ['M', 'Calls in 2024']);
  for (const selector of ['.cited', 'thead tr + tr > :nth-child(14)', '[data-highlight-index] > :nth-child(2)']) {
    await app.waitInPage(isInView, `.grid-view ${selector}`);
  }
  assert.deepEqual(await app.findAccessibilityViolations(), []);
  await app.saveScreenshot('original-grid');

  await app.clickElement('[aria-label="Later rows"]');
  await app.waitForText('.row-range', /^Rows 282–341 of 401$/);
  await app.clickButton('Back to quote');
  await app.waitForCount('.grid-view .cited', 1);
});
