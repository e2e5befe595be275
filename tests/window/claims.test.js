// Claim warnings, evidence highlighting, Double-check and check mode in the window.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { QUESTION_INPUT } from '../support/app.js';
import { createJudge } from '../support/mock-judge.js';
import { buildArticle, buildToolCall } from '../support/mock-server.js';
import { buildPdf } from '../support/pdf.js';
import { QUESTION, SEARCH_CALL, startApp } from './app-fixture.js';

const FARE_FACT = 'A season ticket for the ferry costs 640 crowns a year.';
const FUEL_FACT = 'The ferry saves 900,000 litres of diesel a year.';

const buildTimetable = (firstNumber, length) =>
  Array.from(
    { length },
    (_, index) => `Sailing ${firstNumber + index} leaves from the north quay and calls at both piers.`,
  );

/** Waits until the first highlight in the source viewer is inside the viewport. Resolves to its text. */
function waitForVisibleHighlight(app) {
  return app.waitInPage(() => {
    const highlight = document.querySelector('.snapshot [data-mark-index="0"]');
    const { left, top } = highlight?.getClientRects()[0] ?? { left: 0, top: 0 };
    return document.elementFromPoint(left + 2, top + 5) === highlight && highlight.innerText;
  });
}

test('scrolls to the evidence of a clicked claim in a long page and in a PDF', async (t) => {
  const { app, desktop, server } = await startApp(t);
  const fuelUrl = server.setPage(
    '/fuel',
    buildArticle('Fuel report', [...buildTimetable(0, 600), FUEL_FACT, ...buildTimetable(600, 300)]),
  );
  const body = buildPdf([
    buildTimetable(0, 40),
    buildTimetable(40, 40),
    [...buildTimetable(80, 20), FARE_FACT],
    buildTimetable(100, 40),
  ]);
  const faresUrl = server.setPage('/fares', { title: 'Fares', body, headers: { 'content-type': 'application/pdf' } });
  // A search stops waiting for its slower results, which under load would drop one of the two. `read_page` does not.
  server.setReplies(
    buildToolCall('read_page', { url: fuelUrl, question: 'ferry diesel' }),
    buildToolCall('read_page', { url: faresUrl, question: 'season ticket' }),
    'The ferry saves 900,000 litres of diesel. A season ticket costs 640 crowns [1][2].',
  );
  await app.submitQuestion(`What does the ferry save, and cost? ${fuelUrl} ${faresUrl}`);
  await app.waitForText('.claim-summary', /^2 of 2 statements matched to their sources\.$/);
  assert.deepEqual(await app.getTexts('.answer .has-warning'), []);

  await app.clickElement('.claim', 'The ferry saves');
  assert.equal(await waitForVisibleHighlight(app), FUEL_FACT);
  await app.saveScreenshot('claim-in-page');
  await app.clickButton('Show earlier text');
  await app.waitForText('.snapshot p', /^Sailing 300 /);

  await app.clickElement('.claim', 'A season ticket');
  await app.waitForText('.source-viewer', /Saved copy, page 3/);
  await app.clickElement('.source-viewer button', 'Text');
  assert.equal(await waitForVisibleHighlight(app), FARE_FACT);
  await app.saveScreenshot('claim-in-pdf');
  await app.clickButton('Open original');
  assert.deepEqual(await desktop.waitForOpenedUrls(), [`${faresUrl}#page=3`]);
});

test('narrows a citation that was clicked while streaming to its evidence', async (t) => {
  const { app, server } = await startApp(t);
  const url = server.setPage('/ferry', buildArticle('Ferry', [FUEL_FACT, ...buildTimetable(0, 60), FARE_FACT]));
  const streamEnd = Promise.withResolvers();
  server.setReplies(buildToolCall('read_page', { url }), {
    text: `${FUEL_FACT} [1]\n\n${FARE_FACT} [1]\n\nAsk me about other boats on this route.`,
    blockUntil: streamEnd.promise,
  });
  await app.submitQuestion(`What does the ferry save, and cost? ${url}`);
  await app.clickElement('.answer p:nth-of-type(2) .citation', '[');
  await app.waitForText('.source-viewer', /The answer could draw on/);
  streamEnd.resolve();
  await app.waitForTexts('.snapshot:not(.subtle) [data-mark-index="0"]', [FARE_FACT]);
  assert.equal(await waitForVisibleHighlight(app), FARE_FACT);
});

test('opens the evidence of the table cell whose citation was clicked', async (t) => {
  const { app, server } = await startApp(t, { env: { FOOTNOTE_CHECK: 'words' } });
  const url = server.setPage('/ferry', buildArticle('Ferry', [FUEL_FACT, ...buildTimetable(0, 9), FARE_FACT]));
  server.setReplies(
    buildToolCall('read_page', { url }),
    `| Boat | Diesel saved | Season ticket |
| --- | --- | --- |
| Ferry | 900,000 litres [1] | 640 crowns<br>a year [1] |

Ask me about other boats on this route.`,
  );
  await app.submitQuestion(`What does the ferry save, and cost? ${url}`);
  await app.waitForText(
    '.claim-summary',
    /^Meaning not checked\. By words and figures only, 2 of 2 statements matched/,
  );
  await app.waitForText('td:last-child', /640 crowns\s+a year/);
  await app.clickElement('td:last-child .citation', '[');
  assert.equal(await waitForVisibleHighlight(app), FARE_FACT);
});

test('labels unsupported claims and shows the operands of a calculation', async (t) => {
  const { app, server } = await startApp(t, { env: { FOOTNOTE_CHECK: 'words' } });
  server.setReplies(
    SEARCH_CALL,
    buildToolCall('calculate', { expression: '412000 / 365' }),
    `The ferry carried 512,000 passengers in its first year [1]. That is about 1,129 a day.

Ice on the charging arm did not cause the cancellations [2]. Its ticket income was $7.3 million.

| | Diesel boat | Electric ferry |
| --- | ---: | ---: |
| Crossing time [1] | 35 min | 21 min |`,
  );
  await app.submitQuestion(QUESTION);
  await app.waitForText(
    '.claim-summary',
    /^Meaning not checked\..* 2 of 6 .* \(1 calculated\); 2 figures not found; 1 with no source; 1 worth a look\.$/,
  );
  await app.waitForTexts('.answer .badge:not(.keyboard-target)', [
    '512,000 not found in source',
    'calculated',
    'worth a look',
    'no source cited',
    '21 min not found in source',
  ]);
  await app.waitInPage(() =>
    [...document.querySelectorAll('.answer p .badges')].every((badges) => {
      const lastLine = [...badges.previousElementSibling.getClientRects()].at(-1);
      return badges.querySelector('.badge').getBoundingClientRect().top < lastLine.bottom;
    }),
  );
  await app.clickButton('512,000 not found');
  await app.waitForText('.claim-details', /seems to give 412,000/);
  await app.saveScreenshot('claim-marks');

  await app.clickButton('calculated');
  await app.waitForText('.claim-details', /412000 \/ 365 = [^]*412000 is from source 1[^]*365 is part of the formula/);
  await app.clickButton('source 1');
  assert.match(await waitForVisibleHighlight(app), /carried 412,000 passengers/);
  await app.saveScreenshot('claim-calculated');
});

test('shows the answer while it is judged, and then its repair', async (t) => {
  const { app, server } = await startApp(t);
  const { promise: judgeRelease, resolve: releaseJudge } = Promise.withResolvers();
  const reason = 'The cover is only planned.';
  const judge = createJudge((text) => (text.includes('was fitted') ? { ruling: 'contradicted', reason } : undefined));
  server.judge = (request) => ({ text: judge(request), blockUntil: judgeRelease });
  server.repair = JSON.stringify({ sentence: 1, text: 'A heated cover is due to be fitted [2].' });
  server.setReplies(SEARCH_CALL, 'The ferry cancelled 67 sailings [2]. A heated cover was fitted [2].');
  await app.submitQuestion(QUESTION);
  await app.waitForText('.activity', /Checking the meaning/);
  await app.waitForText('.claim', /A heated cover was fitted/);
  await app.saveScreenshot('judge-running');

  releaseJudge();
  await app.waitForText('.repairs', /1 statement corrected[^]*cover was fitted[^]*is due to be[^]*only planned/);
  await app.waitForText(
    'article',
    /2 of 2 statements matched to their sources; 1 corrected after checking\. Meaning checked/,
  );
  await app.clickButton('See corrections');
  await app.waitForText('.repairs:focus', /1 statement corrected/);
  await app.clickElement('.badge', 'corrected');
  await app.waitForText('.claim-details', /It first said “A heated cover was fitted[^]*only planned/);
  assert.deepEqual(await app.findAccessibilityViolations(), []);
  await app.saveScreenshot('judge-repair');
});

test('says that the judge failed, and shows its reason after Double-check and a restart', async (t) => {
  const { app, desktop, server, launchApp } = await startApp(t);
  server.judge = { status: 400, text: 'No.' };
  await app.submitQuestion(QUESTION);
  await app.waitForText('article', /The meaning of this answer was not checked/);
  await app.waitForText('.unjudged', /^Meaning not checked\./);
  assert.deepEqual(await app.findAccessibilityViolations(), []);
  await app.saveScreenshot('judge-failed');

  server.judge = 'All of it looks right.';
  await app.clickButton('Double-check');
  await app.waitForText('.notice', /reply to the check could not be used/);

  const reason = 'The cover is only planned.';
  server.judge = createJudge((text) =>
    text.includes('cover') ? { ruling: 'no_evidence', reason } : { ruling: 'supported' },
  );
  await app.clickButton('Double-check');
  await app.waitForText('article', /Meaning checked/);
  assert.doesNotMatch((await app.getTexts('article'))[0], /not checked/);
  assert.deepEqual(await app.getTexts('.unjudged'), []);
  await desktop.waitForPreference('conversation');
  await app.killProcess();

  const relaunchedApp = await launchApp();
  await relaunchedApp.clickButton('not supported by source');
  await relaunchedApp.waitForText('.claim-details', new RegExp(RegExp.escape(reason)));
});

test('rates each claim of a pasted text in check mode', async (t) => {
  const { app, server } = await startApp(t);
  server.setReplies(
    SEARCH_CALL,
    `### The ferry carried 412,000 passengers\nSupported. It carried 412,000 passengers in its first year [1].
### No sailing was cancelled\nContradicted. The ferry cancelled 67 sailings last year [2].
### It is the quietest ferry in the north\nNo evidence. I looked for measurements of its noise and found none.`,
  );
  server.judge = createJudge((text) =>
    text.startsWith('No sailing') ? { ruling: 'contradicted', reason: 'It cancelled 67.' } : undefined,
  );
  await app.clickElement('option', 'Check this text');
  await app.typeText(
    QUESTION_INPUT,
    'Our ferry, the quietest in the north, carried 412,000 people and never missed a sailing.',
  );
  await app.clickElement('form button', 'Check');
  await app.waitForText('.answer', /1 supported, 1 contradicted, 1 without evidence[^]*✗ Contradicted/);
  await app.waitForText('.ruling[style*="--error"]', /^✗ Contradicted\. It cancelled 67\.$/);
  await app.waitForText('article', /Meaning checked by AI/);
  assert.deepEqual(await app.getTexts('.claim-summary'), []);
  await app.saveScreenshot('check-text');
});
