// What the window shows when a service fails: a broken stream and a rejected key.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { KEYS } from '../support/app.js';
import { sendJson } from '../support/http.js';
import { buildToolCall, MODEL_KEY } from '../support/mock-server.js';
import { QUESTION, SEARCH_CALL, startApp } from './app-fixture.js';

const KEY_FORM = '[aria-label="Anthropic key"]';

test('keeps the text of a broken stream, marks it as incomplete and resumes', async (t) => {
  const { app, server } = await startApp(t);
  const overload = { status: 529, headers: { 'retry-after': '0' } };
  server.setReplies(SEARCH_CALL, { text: 'The ferry has been', isTruncated: true }, overload);
  await app.submitQuestion(QUESTION);
  await app.waitForText('.notice', /This answer is incomplete/);
  await app.waitForText('.answer', /The ferry has been/);
  await app.saveScreenshot('broken-stream');

  server.setReplies('The ferry has been a success.');
  await app.clickButton('Resume');
  await app.waitForText('main', /has been a success/);
  assert.equal(server.searchRequests.length, 1);
});

test('shows a saved key as rejected, also after a restart, until it is replaced', async (t) => {
  const { app, server, launchApp } = await startApp(t, { hasModelKey: false });
  await app.clickButton('Connect an AI');
  await app.waitForText('dialog', /approval page calls Footnote “localhost”/);
  await app.typeText('[aria-label="Key"] input', MODEL_KEY + KEYS.enter);
  await app.waitForText(KEY_FORM, /is saved/);
  await app.clickButton('Done');
  server.setReplies({ status: 401, text: 'invalid x-api-key' });
  await app.submitQuestion(QUESTION);
  await app.waitForText('.error-notice', /did not accept the key/);
  await app.killProcess();

  server.routes['GET /v1/models'] = (_server, _request, response) =>
    sendJson(response, 401, { type: 'error', error: { type: 'authentication_error', message: 'invalid x-api-key' } });
  const relaunchedApp = await launchApp();
  await relaunchedApp.clickButton('Settings');
  await relaunchedApp.waitForText(KEY_FORM, /no longer accepts this key/);
  await relaunchedApp.saveScreenshot('rejected-key');
  delete server.routes['GET /v1/models'];
  await relaunchedApp.typeText(`${KEY_FORM} input`, MODEL_KEY + KEYS.enter);
  await relaunchedApp.waitForText(KEY_FORM, /is saved/);
});

test('links to Open-Meteo and its licence under a weather answer', async (t) => {
  const { app, server } = await startApp(t);
  server.routes['GET /v1/search'] = (_server, _request, response) =>
    sendJson(response, 200, { results: [{ name: 'Tarn', latitude: 60, longitude: 2 }] });
  server.routes['GET /v1/forecast'] = (_server, _request, response) =>
    sendJson(response, 200, { current: { temperature_2m: 5, weather_code: 63, wind_speed_10m: 9 } });
  server.setReplies(buildToolCall('weather', { place: 'Tarn' }), 'The temperature in Tarn is 5 °C [1].');
  await app.submitQuestion('Weather in Tarn?');
  await app.waitForTurnEnd();
  await app.waitForCount('.notice a', 2);
  await app.saveScreenshot('weather');
});
