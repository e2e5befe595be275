// Desktop integration: notifications, window geometry and text direction.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { waitUntil } from '../support/wait.js';
import { startApp } from './app-fixture.js';

test('sends a notification without the question text when the window is unfocused', async (t) => {
  const { app, desktop, server } = await startApp(t);
  const getNotificationLog = await desktop.monitorNotifications();
  const replyEnd = Promise.withResolvers();
  server.setReplies({ text: 'Hello.', blockUntil: replyEnd.promise });
  await app.submitQuestion('A private matter');
  await app.waitForText('.answer', /Hello/);
  await desktop.openOtherWindow();
  await app.waitInPage(() => !document.hasFocus());
  replyEnd.resolve();
  await waitUntil(() => getNotificationLog().includes('The research is finished.'));
  assert.doesNotMatch(getNotificationLog(), /private matter/);
});

test('restores the window size on the next launch', async (t) => {
  const { app, desktop, launchApp } = await startApp(t);
  const hasResizedWidth = () => innerWidth === 1000;
  assert.equal(await app.evaluateInPage(hasResizedWidth), false);
  await desktop.runCommand('xdotool', 'getwindowfocus', 'windowsize', '1000', '700');
  await app.waitInPage(hasResizedWidth);
  await desktop.pressKeys('ctrl+q');
  await waitUntil(() => desktop.findFilesContaining('"width": 1000').length > 0);
  await app.killProcess();

  const relaunchedApp = await launchApp();
  await relaunchedApp.waitInPage(hasResizedWidth);
});

test('sets the text direction of each block from its content', async (t) => {
  const { app, server } = await startApp(t);
  server.setReplies('تبحر العبّارة كل ساعة من الرصيف الشمالي.\n\n- أولاً\n- ثانياً\n\nThe ferry sails every hour.');
  await app.submitQuestion('متى تبحر العبّارة؟');
  await app.waitForTurnEnd();
  await app.saveScreenshot('right-to-left');
  const getDirections = () =>
    [...document.querySelectorAll('article h2, .answer > *')].map((element) => getComputedStyle(element).direction);
  assert.deepEqual(await app.evaluateInPage(getDirections), ['rtl', 'rtl', 'rtl', 'ltr']);
});
