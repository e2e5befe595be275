// Benchmarks of the time from a click on a citation until its page or grid is drawn. They assert no threshold.
// `FOOTNOTE_BENCH_FILES` adds real files, as a list of paths in the form of `PATH`.

import { readFileSync } from 'node:fs';
import { basename, delimiter } from 'node:path';
import { test } from 'node:test';

import { buildFillerLines, FACT, QUESTION } from '../cli/site-fixture.js';
import { buildScannedPage, getOcrModelsDirectory } from '../support/ocr.js';
import { buildPdf } from '../support/pdf.js';
import { buildWorkbook } from '../support/workbook.js';
import { startApp } from '../window/app-fixture.js';
import { measureLatencyMs } from './timing.js';

const CLICK_COUNT = 5;
const LINES_PER_PAGE = 50;
const DRAWN_SELECTOR = ':is(.page-view, .grid-view)[aria-busy="false"]';

function buildReport(pageCount) {
  const lines = buildFillerLines(LINES_PER_PAGE);
  return buildPdf(
    Array.from({ length: pageCount }, (_, index) => (index === pageCount / 2 ? lines.with(30, FACT) : lines)),
  );
}

function buildLedger(rowCount) {
  const buildRow = (_, index) => [`Entry ${index}`, index === rowCount / 2 ? FACT : 'Routine', index / 7, index % 97];
  return [['Entry', 'Note', 'Amount', 'Account'], ...Array.from({ length: rowCount }, buildRow)];
}

const FILE_BUILDERS = {
  '10 pages.pdf': () => buildReport(10),
  '1000 pages.pdf': () => buildReport(1000),
  'scan.pdf': () => buildPdf([buildScannedPage([FACT], 2)]),
  '100000 rows.xlsx': () => buildWorkbook('Ledger', buildLedger(100_000)),
  '100000 rows.csv': () =>
    buildLedger(100_000)
      .map((cells) => `"${cells.join('","')}"\n`)
      .join(''),
};
const realPaths = process.env.FOOTNOTE_BENCH_FILES?.split(delimiter) ?? [];
const cases = [
  ...Object.entries(FILE_BUILDERS).map(([name, buildFile]) => ({ name, buildFile, question: QUESTION })),
  ...realPaths.map((path) => ({
    name: basename(path),
    buildFile: () => readFileSync(path),
    question: 'Summarize this',
  })),
];

for (const { name, buildFile, question } of cases) {
  test(`from a click to the page or grid: ${name}`, async (t) => {
    const { app, desktop } = await startApp(t, {
      hasModelKey: false,
      env: { FOOTNOTE_MODELS_DIR: getOcrModelsDirectory() },
    });
    await app.clickButton('Attach files');
    await desktop.submitFileDialog('Choose files', desktop.writeFile(name, buildFile()));
    await app.waitForText('[aria-label="To attach"]');
    await app.clickElement('[role="switch"]');
    await app.submitQuestion(question);
    await app.waitForTurnEnd();

    const timesMs = [];
    for (let index = 0; index < CLICK_COUNT; index++) {
      timesMs.push(await app.evaluateInPage(measureLatencyMs, { selector: '.citation' }, DRAWN_SELECTOR));
      await app.clickButton('All sources');
    }
    const medianMs = timesMs.toSorted((left, right) => left - right)[Math.floor(CLICK_COUNT / 2)];
    t.diagnostic(`first click ${timesMs[0]} ms, median of ${CLICK_COUNT} ${medianMs} ms`);
  });
}
