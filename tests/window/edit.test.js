// Editing an answer in the window: text, tables, citations, reviews and recovery.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { KEYS, QUESTION_INPUT } from '../support/app.js';
import { EDITOR, finishEditing, moveCursorAfter, openEditor, selectText } from '../support/editor.js';
import { buildArticle, buildToolCall } from '../support/mock-server.js';
import { waitUntil } from '../support/wait.js';
import { QUESTION, SEARCH_CALL, startApp, startAppWithAnswer } from './app-fixture.js';

const listJudgedTexts = (server) => server.judgeRequests.flatMap(({ claims }) => claims.map(({ text }) => text));

async function loadFirstTurn(app) {
  const [conversationId] = await app.listConversationIds();
  const { value } = await app.invokeCommand('get_conversation', { conversationId });
  return value.turns[0];
}

test('edits a sentence, a cell and a list, checks only those, and restores the original', async (t) => {
  const { app, desktop, server } = await startAppWithAnswer(t);
  const [originalText] = await app.getTexts('.answer');
  server.judgeRequests.length = 0;
  await openEditor(app);
  await selectText(app, '61%');
  await desktop.typeText('71%');
  await app.waitForText(EDITOR, /71%/);
  await selectText(app, '28 min');
  await desktop.typeText('28 minutes');
  await app.waitForText(EDITOR, /28 minutes/);
  await moveCursorAfter(app, 'before next winter');
  await desktop.pressKeys('End', 'Return');
  await desktop.typeText('Bicycles travel free [3].');
  await app.waitForTexts(`${EDITOR} li:nth-child(3)`, ['Bicycles travel free[3].']);
  await selectText(app, 'What went wrong');
  await desktop.pressKeys('BackSpace');
  await app.waitForTexts(`${EDITOR} h2`, ['']);
  await desktop.pressKeys('ctrl+z');
  await app.waitForTexts(`${EDITOR} h2`, ['What went wrong']);
  await app.saveScreenshot('edit-editor');
  assert.deepEqual(await app.findAccessibilityViolations(), []);

  await finishEditing(app);
  await app.waitForText('.badge.severe', /71% not found/);
  assert.deepEqual(listJudgedTexts(server), [
    'In its first year the ferry carried 412,000 passengers, and energy cost 71% less than on the diesel boat that it replaced.',
    'Crossing time; Electric ferry: 28 minutes',
    'Bicycles travel free.',
  ]);
  await app.saveScreenshot('edit-checked');
  const countMatches = async (query) =>
    (await app.invokeCommand('list_conversations', { query, limit: 9 })).value.summaries.length;
  assert.equal(await countMatches('71'), 1);

  await app.clickButton('See or restore the original');
  await app.waitForText('dialog', /61% less/);
  assert.deepEqual(await app.findAccessibilityViolations(), []);
  await app.saveScreenshot('edit-original');
  await app.clickButton('Restore the original');
  await app.waitForTexts('.answer', [originalText]);
  await app.waitForCount('.edit-notice', 0);
  assert.equal(await countMatches('71'), 0);
  await app.clickElement('.toast button', 'Undo');
  await app.waitForText('.answer', /Bicycles travel free/);
  assert.equal(listJudgedTexts(server).length, 3);
});

test('moves a citation with its sentence, adds a table row, and saves before a follow-up', async (t) => {
  const { app, desktop, server } = await startAppWithAnswer(t);
  server.judgeRequests.length = 0;
  await openEditor(app);
  await moveCursorAfter(app, 'Ice on');
  await desktop.pressKeys('Home', 'shift+End', 'ctrl+x');
  await app.waitForTexts(`${EDITOR} li:first-child`, ['']);
  await moveCursorAfter(app, 'less well in winter. ');
  await desktop.pressKeys('ctrl+v');
  await app.waitForText(`${EDITOR} > p`, /winter\. Ice on the charging arm caused most of the cancellations\[2\]\./);
  await desktop.typeText(' ');
  await app.waitForText(`${EDITOR} > p`, /\]\. In its first/);
  await moveCursorAfter(app, '67');
  await app.clickElement('.editor button', 'Table');
  await app.clickButton('Add a row below');
  await desktop.pressKeys('Tab');
  await desktop.typeText('Crew');
  await app.waitForText(`${EDITOR} tr:nth-child(4)`, /^Crew$/);

  server.setReplies('You are welcome.');
  await app.submitQuestion('Thanks');
  await app.waitForTurnEnd(2);
  assert.match(server.getModelRequestJson(), /winter\. Ice on the charging arm caused most of the cancellations\[2\]/);
  assert.ok(!listJudgedTexts(server).some((text) => text.startsWith('Ice')), 'the moved sentence was judged again');
});

test('cites and quotes words that the model was never shown, in a long source', async (t) => {
  const { app, desktop, server } = await startApp(t);
  const buildLines = (firstNumber, length) =>
    Array.from({ length }, (_, index) => {
      const [clerk, boat, quay] = [7919, 104_729, 611_953].map((factor) =>
        ((firstNumber + index) * factor).toString(36),
      );
      return `Clerk ${clerk} logged the diesel that boat ${boat} saved at quay ${quay}, and calls at both piers.`;
    });
  const lines = [
    'The ferry saves 900,000 litres of diesel a year.',
    ...buildLines(1, 60),
    'Dogs ride free on the upper deck, and a kennel costs 37 crowns.',
    ...buildLines(61, 3500),
  ];
  const url = server.setPage('/fuel', buildArticle('Fuel report', lines));
  server.setReplies(buildToolCall('read_page', { url }), 'The ferry saves 900,000 litres of diesel [1].');
  await app.submitQuestion(`How much diesel is saved? ${url}`);
  await app.waitForTurnEnd();
  assert.doesNotMatch(server.getModelRequestJson(), /kennel/);

  await app.clickElement('.citation');
  await selectText(app, 'Dogs ride free on the upper deck', '.snapshot');
  await app.clickButton('Quote in the answer');
  await app.waitForTexts(`${EDITOR} blockquote`, ['Dogs ride free on the upper deck[1]']);
  await moveCursorAfter(app, 'diesel');
  await desktop.pressKeys('End');
  await desktop.typeText(' A kennel is 37 crowns.');
  await app.waitForText(EDITOR, /37 crowns\./);
  await selectText(app, 'a kennel costs 37 crowns', '.snapshot');
  await app.waitForText('.cite-selection', /After .*37 crowns/);
  await app.saveScreenshot('edit-cite');
  await app.clickButton('Cite these words');
  await app.waitForText(`${EDITOR} > p`, /37 crowns\[1\]\.$/);
  await desktop.typeText(' It says');
  await app.waitForText(EDITOR, /\. It says/);
  await selectText(app, 'calls at both piers', '.snapshot');
  await app.clickButton('Quote them');
  await app.waitForText(`${EDITOR} > p`, /It says “calls at both piers”\[1\]$/);
  await finishEditing(app);

  const { claims } = await loadFirstTurn(app);
  assert.deepEqual(
    claims.map(({ verdict }) => verdict),
    ['found', 'found', 'found', 'found'],
  );
  await app.clickElement('.claim', 'A kennel');
  await app.waitForText('.snapshot mark', /a kennel costs 37 crowns/);
});

test('clears a mark with a note, undoes that, and drops the review when the sentence changes', async (t) => {
  const { app, desktop, server } = await startApp(t);
  server.setReplies(SEARCH_CALL, 'The ferry carried 412,000 passengers [1]. It cost 77 million crowns [1].');
  await app.submitQuestion(QUESTION);
  await app.waitForTurnEnd();
  await app.clickElement('.badge.severe');
  await app.saveScreenshot('edit-marked');
  await app.clickButton('I checked this');
  await app.waitForTexts('.answer .badges', ['checked by you']);
  await app.clickButton('Mark it again');
  await app.waitForCount('.badge.severe', 1);
  await app.clickButton('I checked this');
  await app.clickButton('Add a note');
  await app.typeText('[aria-label="Note"]', `Invoice of 3 May${KEYS.enter}`);
  await app.waitForText('.claim-details', /Your note: Invoice of 3 May/);
  await app.waitForText('.claim-summary', /^1 of 2 statements matched .*; 1 checked by hand\.$/);
  assert.deepEqual(await app.findAccessibilityViolations(), []);
  await app.saveScreenshot('edit-reviewed');

  await openEditor(app);
  await desktop.typeText('Bicycles travel free [3]. ');
  await app.waitForText(EDITOR, /^Bicycles travel free\[3\]\. The/);
  await app.clickButton('Export conversation');
  await app.waitForText('dialog', /Export conversation/);
  await desktop.pressKeys('Escape');
  await app.waitForCount('dialog, .editor', 0);
  assert.equal((await loadFirstTurn(app)).claims[2].review.note, 'Invoice of 3 May');

  await openEditor(app);
  await selectText(app, 'crowns');
  await desktop.typeText('euros');
  await app.waitForText(EDITOR, /euros/);
  await finishEditing(app);
  await app.clickElement('.badge.severe');
  await app.clickButton('Correct it');
  await app.waitForText('.editor header', /Marked: .*77 million/);
  await app.saveScreenshot('edit-warning');
  await desktop.pressKeys('Left', 'Left', 'BackSpace');
  await app.waitForCount(`${EDITOR} .has-warning`, 0);
  await app.clickButton('Discard changes');
  await app.waitForText('.claim', /77 million euros/);
});

test('keeps typed text when switching conversations and after a crash, until Delete', async (t) => {
  const { app, desktop, launchApp } = await startAppWithAnswer(t);
  await openEditor(app);
  await desktop.typeText('Medlars ');
  await app.waitForText(EDITOR, /^Medlars It/);
  await app.clickButton('New question');
  await app.clickElement('nav li .name');
  await moveCursorAfter(app, 'Medlars ');
  await desktop.typeText('and quinc');
  await waitUntil(() => desktop.findFilesContaining('and quinc').length > 0);
  await app.killProcess();

  const restartedApp = await launchApp();
  await restartedApp.waitForText(EDITOR, /^Medlars and quincIt has/);
  await restartedApp.waitForText('.editor header', /unfinished changes were kept/);
  const conversationIds = await restartedApp.listConversationIds();
  await restartedApp.invokeCommand('delete_conversations', { conversationIds });
  assert.deepEqual(desktop.findFilesContaining('Medlars'), []);
});

test('writes no edit of a private conversation to the disk', async (t) => {
  const { app, desktop } = await startApp(t);
  await app.clickElement('label', 'Private');
  await app.submitQuestion(QUESTION);
  await app.waitForTurnEnd();
  await openEditor(app);
  await desktop.typeText('Medlars. ');
  await app.waitForText(EDITOR, /^Medlars\. It/);
  await finishEditing(app);
  await app.waitForText('.answer', /^Medlars\./);
  assert.deepEqual(desktop.findFilesContaining('Medlars'), []);
});

test('keeps code, quotations, links and formulas, and changes a formula', async (t) => {
  const { app, desktop, server, newsUrl } = await startApp(t);
  const linkUrl = `${server.url}/timetable`;
  const page = buildArticle('Fares', [`A ticket costs $5, and the <a href="${linkUrl}">timetable</a> changes in May.`]);
  server.searchResults = [server.setPage('/fares', page), newsUrl];
  const markdown = `A ticket costs $5 [1]. See the [timetable](${linkUrl}) and \`fare()\`, with $x^2$.

$$\\frac{a}{b}$$

> The timetable changes in May [1].

\`\`\`py
if fare:
    print("*")
\`\`\`

3. ***First***
   - Second

---`;
  server.setReplies(SEARCH_CALL, markdown);
  await app.submitQuestion(QUESTION);
  await app.waitForTurnEnd();
  const [conversationId] = await app.listConversationIds();
  const loadBlocks = async () =>
    (await app.invokeCommand('load_answer_content', { conversationId, turnIndex: 0 })).value.blocks;
  const originalBlocks = await loadBlocks();
  assert.match(JSON.stringify(originalBlocks), /"link".*"math".*"quote".*"py".*"rule"/);

  await openEditor(app);
  await app.clickElement(`${EDITOR} .editor-formula:not(.display)`);
  await app.typeText('[name="latex"]', '+1');
  await app.saveScreenshot('edit-formula');
  await desktop.pressKeys('Return');
  await app.waitForText(`${EDITOR} .editor-formula`, /1/);
  await finishEditing(app);
  assert.deepEqual(await loadBlocks(), JSON.parse(JSON.stringify(originalBlocks).replace('x^2', 'x^2+1')));
});

test('edits the report on a checked text without repeating its rulings', async (t) => {
  const { app, desktop, server } = await startApp(t);
  server.setReplies(
    SEARCH_CALL,
    '### The ferry carried 412,000 passengers\nSupported. The ferry carried 412,000 passengers in its first year [1].',
  );
  await app.clickElement('option', 'Check this text');
  await app.typeText(
    QUESTION_INPUT,
    'The ferry carried 412,000 passengers. Its captain won a medal for rowing in 1999.',
  );
  await app.clickElement('form button', 'Check');
  await app.waitForTurnEnd();
  const [originalText] = await app.getTexts('.answer');
  assert.match(originalText, /Supported[^]*medal/);
  await openEditor(app);
  await selectText(app, 'first year');
  await desktop.typeText('opening year');
  await app.waitForText(EDITOR, /opening year/);
  await finishEditing(app);
  await app.waitForTexts('.answer', [originalText.replace('first year', 'opening year')]);
});
