// Correcting a reference in the window, and looking up its DOI.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { sendJson } from '../support/http.js';
import { MockServer } from '../support/mock-server.js';
import { buildPaperPdf } from '../support/paper.js';
import { startApp, startAppWithAnswer } from './app-fixture.js';

const CROSSREF_WORK = {
  DOI: '10.5555/ol.45',
  type: 'proceedings-article',
  title: ['Frost and CO<sub>2</sub> in orchards'],
  author: [{ given: 'Ann B.', family: 'Lee' }, { name: 'Green Valley' }],
  issued: { 'date-parts': [[2022, 5]] },
  'container-title': ['Frost Workshop'],
  'updated-by': [{ type: 'retraction' }],
};

test('applies a corrected reference to every turn, rejects an invalid one, and restores the original', async (t) => {
  const { app, desktop, server } = await startAppWithAnswer(t);
  server.setReplies('It takes 28 minutes [1].');
  await app.submitQuestion('How long is the crossing?');
  await app.waitForTurnEnd(2);
  await app.clickButton('Check the references');
  await app.waitForText('dialog li', /first year in figures[^]*No author found/);
  await app.clickButton('Correct reference');
  await app.clickButton('Add an author');
  await app.typeText('[aria-label="Given names of author 1"]', 'Ann');
  await app.clickElement('dialog form button', 'Save');
  await app.waitForText('[role="alert"]', /“Ann” has no family name/);
  await app.typeText('[aria-label="Family name of author 1"]', 'Lee');
  await app.clickElement('dialog form button', 'Save');
  await app.waitForText('dialog li', /Ann Lee · 2026.*corrected by you/);
  await app.saveScreenshot('references');
  await app.clickButton('Done');

  await app.clickElement('article:first-child .actions button', 'Copy');
  await app.waitForText('.toast', /Copied/);
  assert.match(await desktop.readClipboard(), /Ann Lee/);

  await app.clickElement('.citation');
  await app.waitForText('.source-viewer', /By Ann Lee/);
  await app.saveScreenshot('reference-button');
  await app.clickButton('Correct reference');
  await app.clickButton('Restore the original');
  await app.waitForText('.source-viewer', /^(?![^]*Ann Lee)/);
});

test('sends the DOI of an attached paper only on request, and fills the form from the reply', async (t) => {
  const crossref = await MockServer.start(t);
  const requestedPaths = [];
  crossref.routes['GET /works/10.5555%2Fol.45'] = (_, { url }, response) => {
    requestedPaths.push(url.pathname + url.search);
    sendJson(response, 200, { message: CROSSREF_WORK });
  };
  const env = { CROSSREF_BASE_URL: crossref.url, FOOTNOTE_ONLY_HOSTS: crossref.host };
  const { app, desktop } = await startApp(t, { hasModelKey: false, env });
  await app.clickButton('Attach files');
  await desktop.submitFileDialog('Choose files', desktop.writeFile('download.pdf', buildPaperPdf()));
  await app.waitForText('[aria-label="To attach"]', /download\.pdf/);
  await app.clickElement('[role="switch"]');
  await app.submitQuestion('How much blossom did frost destroy?');
  await app.waitForTurnEnd();

  await app.clickButton('Check the references');
  await app.waitForText('dialog li', /Frost, CO2 and iPhone[^]*Ann Lee, Bo Dahl · 2021 · Orchard Letters/);
  await app.clickButton('Correct reference');
  await app.waitForText('dialog form', /sends this DOI/);
  assert.deepEqual(requestedPaths, []);
  await app.clickButton('Look up at Crossref');
  await app.waitForText('dialog [role="status"]', /lists this work as retracted/);
  assert.deepEqual(requestedPaths, ['/works/10.5555%2Fol.45']);
  await app.saveScreenshot('reference-form');
  assert.deepEqual(await app.findAccessibilityViolations(), []);
  await app.clickElement('dialog form button', 'Save');
  await app.waitForText('dialog li', /Retracted Frost and CO2[^]*Ann B\. Lee, Green Valley · 2022 .*Conference paper/);
  await app.clickButton('Done');
  await app.waitForText('article', /retracted/);
  await app.clickButton('Steps');
  await app.waitInPage(() => document.body.textContent.includes('The DOI 10.5555/ol.45'));
});
