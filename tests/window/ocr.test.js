// A scan in the window: the offer of the download, the progress of OCR, and the label of its quotes.

import { cpSync, mkdtempDisposableSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';

import { buildScannedPage, getOcrModelsDirectory } from '../support/ocr.js';
import { buildPdf } from '../support/pdf.js';
import { startApp } from './app-fixture.js';

const STATUS = '[aria-label="Text recognition"]';

test('offers the download for a scan, reads it without another attachment, and labels its quote', async (t) => {
  const modelsDirectory = mkdtempDisposableSync(join(tmpdir(), 'footnote-models-'));
  t.after(() => modelsDirectory.remove());
  const env = { FOOTNOTE_MODELS_DIR: modelsDirectory.path, HF_ENDPOINT: 'http://127.0.0.1:1' };
  const { app, desktop } = await startApp(t, { hasModelKey: false, env });
  const lines = ['Bicycles travel free.', 'Dogs pay half.', 'A season ticket for the ferry costs 640 crowns a year.'];
  const path = desktop.writeFile('Fares.pdf', buildPdf(lines.map((line) => buildScannedPage([line], 2))));
  await app.clickButton('Attach files');
  await desktop.submitFileDialog('Choose files', path);
  await app.waitForText('[aria-label="To attach"]', /Fares\.pdf/);
  await app.clickElement('[role="switch"]');
  await app.submitQuestion('How much does a season ticket cost?');
  await app.waitForTurnEnd();

  await app.waitForText(STATUS, /A file has scanned pages/);
  await app.saveScreenshot('ocr-offer');
  await app.clickButton('Download (31 MB)');
  await app.waitForText(`${STATUS} [role="alert"]`, /The download did not finish/);
  // The test models have other digests than those on Hugging Face, so they are copied instead.
  cpSync(getOcrModelsDirectory(), modelsDirectory.path, { recursive: true });
  await app.waitForText(STATUS, /Recognising text: page \d of 3/);
  await app.saveScreenshot('ocr-progress');
  await app.clickButton('Stop');
  await app.clickButton('Continue reading');
  await app.clickButton('Ask again');
  await app.waitForText('.answer', /640 crowns/);
  await app.clickElement('.citation');
  await app.waitForText('.source-viewer', /Recognised text/);
  await app.waitForCount('.page-view[aria-busy="false"] img[alt="Page 3"] + mark', 1);
  await app.saveScreenshot('ocr-quote');
});
