// Checks contrast and accessibility on every screen in both themes, and saves screenshots to tests/screenshots.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { KEYS } from '../support/app.js';
import { MODEL_KEY } from '../support/mock-server.js';
import { waitUntil } from '../support/wait.js';
import { ANSWER, QUESTION, SEARCH_CALL, startApp } from './app-fixture.js';

/** Runs in the page. Returns each text whose contrast ratio with its background is below WCAG AA's 4.5. */
function findLowContrastTexts() {
  const linearizeChannel = (value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
  function computeLuminance(color) {
    const [red, green, blue] = color.match(/[\d.]+/g).map((channel) => linearizeChannel(channel / 255));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  }
  function findBackgroundColor(element) {
    const color = getComputedStyle(element).backgroundColor;
    return color === 'rgba(0, 0, 0, 0)' ? findBackgroundColor(element.parentElement) : color;
  }
  function computeContrastRatio(element) {
    const luminances = [getComputedStyle(element).color, findBackgroundColor(element)].map(computeLuminance);
    return (Math.max(...luminances) + 0.05) / (Math.min(...luminances) + 0.05);
  }
  const hasOwnText = (element) => [...element.childNodes].some((child) => child instanceof Text && child.data.trim());
  return [...document.body.querySelectorAll(':not(option)')]
    .filter((element) => hasOwnText(element) && computeContrastRatio(element) < 4.5)
    .map((element) => element.textContent);
}

for (const theme of ['Light', 'Dark']) {
  test(`meets WCAG AA contrast and axe rules on every screen in the ${theme.toLowerCase()} theme`, async (t) => {
    const { app, server } = await startApp(t, { hasModelKey: false, env: { FOOTNOTE_SEARCH: undefined } });
    async function auditScreen(screenName) {
      await app.saveScreenshot(`${theme.toLowerCase()}-${screenName}`);
      assert.deepEqual(await app.evaluateInPage(findLowContrastTexts), [], screenName);
      assert.deepEqual(await app.findAccessibilityViolations(), [], screenName);
    }

    await app.clickButton('Settings');
    await app.clickElement('dialog label', theme);
    await app.clickButton('Done');
    await waitUntil(async () => (await app.isDarkTheme()) === (theme === 'Dark'));
    await auditScreen('empty');

    await app.clickButton('Connect an AI');
    await app.typeText('[aria-label="Key"] input', MODEL_KEY + KEYS.enter);
    await app.waitForText('dialog', /is saved/);
    await auditScreen('settings');
    await app.clickButton('Done');

    server.setReplies({ status: 402 });
    await app.submitQuestion('When does the first boat leave?');
    await app.waitForTurnEnd();
    await auditScreen('failed');

    const replyEnd = Promise.withResolvers();
    server.setReplies(SEARCH_CALL, {
      text: `${ANSWER}\n- It cost 9 million crowns [2].`,
      blockUntil: replyEnd.promise,
    });
    await app.clickButton('New question');
    await app.submitQuestion(QUESTION);
    await app.waitForText('.answer', /before next winter/);
    await auditScreen('busy');

    replyEnd.resolve();
    await app.waitForTurnEnd();
    await app.clickElement('.answer > p .citation');
    await app.waitForText('.snapshot mark');
    await auditScreen('answer');

    await app.clickElement('article button', 'Steps');
    await app.clickElement('li:nth-child(2) summary');
    await app.waitForText('.step pre');
    await auditScreen('trace');
  });
}
