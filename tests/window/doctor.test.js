// Settings > Test connections, with a real keychain.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { MODEL_KEY } from '../support/mock-server.js';
import { startApp } from './app-fixture.js';

const RESULT_NAMES = '[aria-label="Connection test results"] strong';

test('tests each connection, shows the next step of a failure and copies the report', async (t) => {
  const { app, desktop, server } = await startApp(t);
  server.setReplies('OK');
  await app.clickButton('Settings');
  await app.clickButton('Test connections');
  await app.waitForTexts(RESULT_NAMES, ['Keychain', 'Data folder', 'Proxy', 'AI', 'Tavily']);
  await app.waitForCount('[data-status="passed"]', 5);
  assert.equal(await desktop.readSecret('connection test'), null);

  server.setReplies({ status: 400, errorType: 'invalid_request_error', text: 'Your credit balance is too low.' });
  await app.clickButton('Test connections');
  await app.waitForText('[data-status="failed"]', /out of credit\.\s+Add credit/);
  await app.clickButton('Copy report');
  await app.waitForText('dialog', /Copied/);
  await app.saveScreenshot('test-connections');
  assert.deepEqual(await app.findAccessibilityViolations(), []);
  const reportText = await desktop.readClipboard();
  assert.match(reportText, /^OK +Keychain .*^FAILED +AI/ms);
  assert.ok(!reportText.includes(MODEL_KEY));
});

test('warns about a missing keychain when no key is saved', async (t) => {
  const { app } = await startApp(t, { hasModelKey: false, hasKeychain: false });
  await app.clickButton('Settings');
  await app.clickButton('Test connections');
  await app.waitForText('[data-status="warning"]', /Keychain.*no keychain running/s);
  await app.waitForText('dialog', /Footnote can answer questions/);
});
