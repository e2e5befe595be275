// Asking a question: streaming, stopping, errors, the question input and scrolling.

import assert from 'node:assert/strict';
import { PassThrough } from 'node:stream';
import { test } from 'node:test';

import { KEYS, QUESTION_INPUT } from '../support/app.js';
import { NEVER_RESOLVES } from '../support/wait.js';
import { ANSWER, QUESTION, SEARCH_CALL, startApp, startAppWithAnswer } from './app-fixture.js';

test('streams an answer with an activity indicator and then lists its sources', async (t) => {
  const { app, server } = await startApp(t);
  const replyEnd = Promise.withResolvers();
  server.setReplies(SEARCH_CALL, { text: ANSWER, chunkDelayMs: 5, blockUntil: replyEnd.promise });

  await app.submitQuestion(QUESTION);
  await app.waitForText('.answer', /before next winter/);
  await app.waitForText('.activity');
  await app.waitForText('nav li', /Researching/);
  await app.waitForDraft('');

  replyEnd.resolve();
  await app.waitForTurnEnd();
  await app.waitForCount('.activity', 0);
  await app.waitForTexts('.answer strong', ['412,000 passengers']);
  assert.match(await app.waitForText('.answer p'), /that it replaced\[1\]\.$/);
  await app.waitForCount('.answer tbody tr', 2);
  await app.waitForTexts('[aria-label="Cited"] .number', ['1', '2']);
  await app.waitForText('[aria-label="Read but not cited"]', /Getting to Skerry Island[^]*snippet only/);
  await app.waitForText('[aria-label="Could not be read"]', /battery-ferries/);
});

test('answers with labeled quotes when no model key is set', async (t) => {
  const { app, server } = await startApp(t, { hasModelKey: false });
  await app.waitForText('main', /goes to the search engine Tavily/);

  await app.submitQuestion('How many passengers did the Skerry Island ferry carry?');
  await app.waitForTurnEnd();
  await app.waitForText('.answer blockquote', /carried 412,000 passengers in its first year/);
  await app.waitForText('article', /Word-for-word quotes/);
  await app.waitForText('.answer .citation');
  assert.deepEqual(server.modelRequests, []);
  await app.saveScreenshot('quotes');
});

test('submits an example question on click and labels an answer without sources', async (t) => {
  const { app, server } = await startApp(t);
  server.setReplies('The green fades and shows what was under it.');

  await app.clickButton('Why do leaves');
  await app.waitForText('article', /This answer uses no source/);
  assert.match(JSON.stringify(server.modelRequests[0].messages), /Why do leaves change colour/);
});

test('stops a streaming answer and accepts the next question', async (t) => {
  const { app, server } = await startApp(t);
  server.setReplies({ text: 'The first words of many.', blockUntil: NEVER_RESOLVES }, 'A whole answer.');
  await app.submitQuestion(QUESTION);
  await app.waitForText('.answer', /The first words/);

  await app.clickButton('Stop');
  await app.waitForText('article', /You stopped this answer/);
  await app.waitForText('nav li', /Stopped/);

  await app.clickButton('Ask again');
  await app.waitForText('article:nth-child(2) .answer', /A whole answer/);
});

test('shows the error of a failed turn and retries on Try again', async (t) => {
  const { app, server } = await startApp(t);
  server.setReplies({ status: 402 }, 'Now it works.');
  await app.submitQuestion(QUESTION);
  await app.waitForText('article [role="alert"]', /credit/);

  await app.clickButton('Try again');
  await app.waitForText('.answer', /Now it works/);
});

test('keeps the draft when the question is rejected', async (t) => {
  const { app, server } = await startApp(t);
  const oversizedQuestion = 'Far too many words. '.repeat(20_000);
  const setInputValue = (selector, text) => {
    Object.assign(document.querySelector(selector), { value: text }).dispatchEvent(new Event('input'));
  };
  await app.evaluateInPage(setInputValue, QUESTION_INPUT, oversizedQuestion);

  await app.clickButton('Ask');
  await app.waitForText('main [role="alert"]', /over 100,000 characters/);
  await app.waitForDraft(oversizedQuestion);
  assert.deepEqual(server.modelRequests, []);
});

test('submits on Enter, except with Shift or during IME composition', async (t) => {
  const { app, server } = await startApp(t);
  server.setReplies('Yes.');
  await app.typeText(QUESTION_INPUT, `東京${KEYS.shift}${KEYS.enter}${KEYS.releaseModifiers}`);
  const pressEnter = (selector, eventInit) =>
    document
      .querySelector(selector)
      .dispatchEvent(new KeyboardEvent('keydown', { key: 'Enter', bubbles: true, ...eventInit }));
  await app.evaluateInPage(pressEnter, QUESTION_INPUT, { isComposing: true });
  // WebKit reports the Enter that confirms a composition with key code 229 and without `isComposing`.
  await app.evaluateInPage(pressEnter, QUESTION_INPUT, { keyCode: 229 });

  await app.submitQuestion('大阪');
  await app.waitForTurnEnd();
  await app.waitForTexts('article h2', ['東京\n大阪']);
});

test('preserves a running turn and the draft when switching conversations', async (t) => {
  const { app, server } = await startAppWithAnswer(t);
  const replyEnd = Promise.withResolvers();
  server.setReplies({ text: 'Slow and steady.', blockUntil: replyEnd.promise }, 'Quick.');
  await app.submitQuestion('And in summer?');
  await app.waitForText('.answer', /Slow and steady/);
  await app.typeText(QUESTION_INPUT, 'What about');

  await app.clickButton('New question');
  await app.submitQuestion('Something else');
  await app.waitForTurnEnd();
  await app.waitForTexts('.answer', ['Quick.']);

  await app.clickElement('nav li button', 'How has the electric ferry');
  await app.waitForText('.activity');
  await app.waitForText('.answer', /Slow and steady/);
  await app.waitForDraft('What about');
  replyEnd.resolve();
  await app.waitForTurnEnd(2);
});

test('auto-scrolls a streaming answer only while the view is scrolled to the bottom', async (t) => {
  const { app, server } = await startApp(t);
  const textStream = new PassThrough({ objectMode: true });
  server.setReplies({ textStream });
  let paragraphCount = 0;
  async function streamParagraphs(count) {
    textStream.write('One more line.\n\n'.repeat(count));
    paragraphCount += count;
    await app.waitForCount('.answer p', paragraphCount);
    await app.waitForRender();
  }
  const getScrollPosition = () =>
    app.evaluateInPage(() => {
      const { scrollTop, scrollHeight, clientHeight } = document.querySelector('.transcript');
      return { scrollTop, distanceToBottom: scrollHeight - scrollTop - clientHeight };
    });
  async function scrollTranscript(scrollTop) {
    await app.evaluateInPage((y) => document.querySelector('.transcript').scrollTo(0, y), scrollTop);
    await app.waitForRender();
  }

  await app.submitQuestion(QUESTION);
  await streamParagraphs(60);
  const initialPosition = await getScrollPosition();
  assert.equal(initialPosition.scrollTop, 0);
  assert.ok(initialPosition.distanceToBottom > 200);

  await scrollTranscript(1e6);
  const bottomPosition = await getScrollPosition();
  await streamParagraphs(20);
  const autoScrolledPosition = await getScrollPosition();
  assert.ok(autoScrolledPosition.scrollTop > bottomPosition.scrollTop + 200);
  assert.ok(autoScrolledPosition.distanceToBottom <= 1);

  await scrollTranscript(100);
  const scrolledUpPosition = await getScrollPosition();
  await streamParagraphs(20);
  const finalPosition = await getScrollPosition();
  assert.equal(finalPosition.scrollTop, 100);
  assert.ok(finalPosition.distanceToBottom > scrolledUpPosition.distanceToBottom + 200);
});

test('names the search engine instead of the AI as the recipient when Quotes mode is selected', async (t) => {
  const { app } = await startApp(t);
  await app.waitForText('.privacy-note', /Your question goes to Anthropic/);
  await app.clickElement('option[value="quotes"]');
  await app.waitForText('.privacy-note', /Your question goes to the search engine/);
});
