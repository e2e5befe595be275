// Sorting and charting a table, and the exports that follow what is on screen.

import assert from 'node:assert/strict';
import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { SCREENSHOT_DIRECTORY } from '../support/app.js';
import { readZipText } from '../support/zip.js';
import { QUESTION, SEARCH_CALL, startApp } from './app-fixture.js';

const TABLE = `| Year | Passengers | Coldest day | Fare | Refit |
|---|--:|--:|--:|---|
| 1990 | about 15,000 | –5 °C | $4 | 3 March 1991 |
| 2010 | 950K | 2 °C | €6 | 1 December 2009 |
| 2024 | 1.2M | –12 °C | €8 | April 2024 |
| 2026 | 412,000 [1] | unknown | €9 | 9 January 2026 |`;

async function startAppWithTable(t) {
  const { app, desktop, server } = await startApp(t);
  server.setReplies(SEARCH_CALL, TABLE);
  await app.submitQuestion(QUESTION);
  await app.waitForTurnEnd();
  async function saveFile(fileName) {
    const path = join(desktop.homeDirectory, fileName);
    await desktop.submitFileDialog('Export', path);
    await app.waitForText('.toast', new RegExp(RegExp.escape(fileName)));
    return path;
  }
  return { app, desktop, saveFile };
}

async function saveChartScreenshot(app, name) {
  await app.evaluateInPage(() => document.querySelector('figure').scrollIntoView());
  await app.saveScreenshot(name);
}

test('sorts by value, and copies and saves the rows in that order', async (t) => {
  const { app, desktop, saveFile } = await startAppWithTable(t);
  await app.clickElement('[aria-label="Sort by Coldest day"]');
  await app.waitForTexts('td:first-child', ['2024', '1990', '2010', '2026']);
  await app.clickElement('[aria-label="Sort by Passengers"]');
  await app.waitForTexts('td:first-child', ['1990', '2026', '2010', '2024']);

  await app.clickButton('Copy');
  await app.waitForText('.toast', /Copied/);
  assert.match(await desktop.readClipboard(), /15,000[^]*412,000[^]*950K[^]*1\.2M/);
  await app.clickButton('Save as a spreadsheet');
  await app.clickButton('Excel workbook');
  const path = await saveFile('ferry.xlsx');
  const sheet = readZipText(path, 'xl/worksheets/sheet1.xml');
  assert.match(sheet, /<v>15000<[^]*<v>412000<[^]*<v>950000<[^]*<v>1200000</);
  await app.saveScreenshot('table-sorted');
  copyFileSync(path, join(SCREENSHOT_DIRECTORY, 'table.xlsx'));
});

test('charts amounts, refuses mixed units and dates, and saves a chart as a picture', async (t) => {
  const { app, saveFile } = await startAppWithTable(t);
  await app.clickButton('Chart');
  await app.waitForCount('[aria-label^="Line chart"] canvas', 2);
  await app.waitForTexts('.table-tools .note', [
    'Fare has no chart: it mixes units ($ and €).',
    'Refit has no chart: it holds years or dates, which are not amounts.',
  ]);
  await saveChartScreenshot(app, 'chart-light-line');
  assert.deepEqual(await app.findAccessibilityViolations(), []);

  await app.clickButton('Save as a picture');
  const lightPicture = readFileSync(await saveFile('light.png'));

  await app.clickButton('Settings');
  await app.clickElement('dialog label', 'Dark');
  await app.clickButton('Done');
  await saveChartScreenshot(app, 'chart-dark-line');
  await app.clickButton('Save as a picture');
  assert.ok(readFileSync(await saveFile('dark.png')).equals(lightPicture), 'the picture depends on the theme');
  await app.clickElement('[aria-label="Sort by Coldest day"]');
  await app.waitForCount('[aria-label^="Bar chart of Coldest day by Year. 2024: –12 °C; 1990"] canvas', 1);
  await saveChartScreenshot(app, 'chart-dark-bar');

  await app.clickButton('Save as a picture');
  const path = await saveFile('chart.png');
  assert.equal(readFileSync(path).readUInt32BE(16), 1920);
  copyFileSync(path, join(SCREENSHOT_DIRECTORY, 'chart-picture.png'));

  await app.clickButton('Export answer');
  await app.clickElement('dialog label', 'Word');
  await app.waitForCount('dialog img', 2);
  await app.saveScreenshot('chart-export');
  await app.clickElement('dialog .primary');
  const documentPath = await saveFile('ferry.docx');
  assert.match(
    readZipText(documentPath, 'word/document.xml'),
    /<\/w:tbl>[^]*descr="Bar chart of Passengers by Year\. 2024/,
  );
  copyFileSync(documentPath, join(SCREENSHOT_DIRECTORY, 'chart.docx'));
});
