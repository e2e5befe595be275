// Saving, copying and printing from the window.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { SCREENSHOT_DIRECTORY } from '../support/app.js';
import { assertExcludes, assertIncludes } from '../support/assertions.js';
import { getBinaryPath } from '../support/binaries.js';
import { MODEL_KEY } from '../support/mock-server.js';
import { QUESTION, startAppWithAnswer } from './app-fixture.js';

/** Asserts that `markdown` has footnotes, and that its references and definitions use the same labels. */
function assertFootnotesResolve(markdown) {
  const collectLabels = (pattern) => new Set(markdown.matchAll(pattern).map((match) => match[1]));
  const definitionLabels = collectLabels(/^\[\^([^\]]+)\]:/gm);
  assert.notEqual(definitionLabels.size, 0);
  assert.deepEqual(collectLabels(/(?<!^)\[\^([^\]]+)\]/gm), definitionLabels);
}

/** Opens the export dialog, selects the radio buttons with `labels`, and waits for the preview. */
async function selectExport(app, buttonLabel, ...labels) {
  await app.clickButton(buttonLabel);
  for (const label of labels) await app.clickElement('dialog label', label);
  await app.waitForCount('dialog .primary:enabled', 1);
}

/** Completes the native file dialog with `fileName` in the home directory. Resolves to the file's path. */
async function saveExport(app, desktop, fileName) {
  const path = join(desktop.homeDirectory, fileName);
  await desktop.submitFileDialog('Export', path);
  await app.waitForText('.toast', new RegExp(`Saved as .*${RegExp.escape(fileName)}`));
  return path;
}

test('saves a conversation or a single answer through the native file dialog', async (t) => {
  const { app, desktop, server, reportUrl, newsUrl } = await startAppWithAnswer(t);
  server.setReplies('It takes 28 minutes [1].');
  await app.submitQuestion('How long is the crossing?');
  await app.waitForTurnEnd(2);

  async function exportMarkdown(buttonLabel, fileName) {
    await selectExport(app, buttonLabel, 'With evidence', 'Markdown');
    await app.clickButton('Save…');
    const markdown = readFileSync(await saveExport(app, desktop, fileName), 'utf8');
    assertFootnotesResolve(markdown);
    return markdown;
  }

  const conversationMarkdown = await exportMarkdown('Export conversation', 'conversation.md');
  assertIncludes(conversationMarkdown, QUESTION, newsUrl, 'It takes 28 minutes', reportUrl);
  const answerMarkdown = await exportMarkdown('Export answer', 'answer.md');
  assertIncludes(answerMarkdown, 'It takes 28 minutes', reportUrl);
  assertExcludes(answerMarkdown, QUESTION, newsUrl);
});

test('copies the answer as HTML and as text without escapes, its Markdown, and references as APA', async (t) => {
  const { app, desktop, server, reportUrl } = await startAppWithAnswer(t);
  server.setReplies(String.raw`It carried **412,000 passengers** [1][2]. Try $y = \frac{a}{b}$ on a $5 ticket!`);
  await app.submitQuestion('How many?');
  await app.waitForTurnEnd(2);
  await app.clickButton('Copy');
  await app.waitForText('.toast', /Copied/);

  const text = await desktop.readClipboard();
  assertIncludes(text, '412,000 passengers[1, 2]. Try y = (a/b) on a $5 ticket!', reportUrl);
  assertExcludes(text, '\\');
  const html = await desktop.runCommand('xclip', '-selection', 'clipboard', '-out', '-target', 'text/html');
  assertIncludes(html, '<strong>412,000 passengers</strong>', '1</a>, <a', `<a href="${reportUrl}"`);

  async function copyFromDialog(...labels) {
    await app.clickElement('.toast [aria-label="Dismiss"]');
    await selectExport(app, 'Export answer', ...labels);
    await app.clickElement('dialog button', 'Copy');
    await app.waitForText('.toast', /Copied/);
    return desktop.readClipboard();
  }
  assertFootnotesResolve(await copyFromDialog('With evidence', 'Markdown'));
  assert.match(await copyFromDialog('References and data', 'APA'), /Islanders count the cost.*2026, April 2/);
});

test('previews a document to hand in with its open warnings, and saves it under its title and extension', async (t) => {
  const { app, desktop, server } = await startAppWithAnswer(t);
  server.setReplies('The ferry carried 412,000 passengers in its first year [1]. It cost 9 million kroner [1].');
  await app.submitQuestion('Write a short memo on the ferry’s first year.');
  await app.waitForTurnEnd(2);

  await selectExport(app, 'Export answer');
  await app.waitForText('[aria-label="Preview"]', /^Memo on the ferry’s first year[^]*2026\)\.[^]*References/);
  await app.waitForText('[aria-label="Open warnings"]', /1 open warning[^]*It cost 9 million kroner\. not /);
  await app.typeText('dialog input.field', ', draft 2');
  await app.clickElement('dialog label', 'MLA');
  await app.waitForText('[aria-label="Preview"]', /^Memo on the ferry’s first year, draft 2[^]*Works Cited/);
  await app.clickElement('dialog button', 'Check the references');
  await app.waitForText('dialog li', /first year in figures/);
  await app.clickElement('dialog[open] button', 'Done');
  await app.waitForCount('dialog[open]', 1);
  await app.saveScreenshot('export-dialog');
  assert.deepEqual(await app.findAccessibilityViolations(), []);

  await app.clickButton('Save…');
  await desktop.submitFileDialog('Export', join(desktop.homeDirectory, 'memo'));
  await app.waitForText('.toast', /Saved as .*memo\.docx/);
  const path = join(desktop.homeDirectory, 'memo.docx');
  const text = await desktop.runCommand('pandoc', '--standalone', '--to=plain', path);
  assertIncludes(text, 'draft 2', 'Works Cited');
  assertExcludes(text, 'source', 'Write a short');

  const [conversationId] = await app.listConversationIds();
  await app.invokeCommand('review_claim', { conversationId, turnIndex: 1, claimIndex: 1, note: 'See the budget' });
  await selectExport(app, 'Export answer');
  await app.waitForText('[aria-label="Preview"]', /draft 2[^]*Works Cited/);
  await app.waitForCount('[aria-label="Open warnings"]', 0);
  await app.clickElement('dialog label', 'With evidence');
  await app.waitForText('[aria-label="Preview"] .footnotes', /Checked by the author.*: See the budget/);
});

test('renders formulas as MathML without links, and leaves prices and invalid LaTeX as text', async (t) => {
  const { app, server } = await startAppWithAnswer(t);
  server.setReplies(String.raw`With $A = P(1 + \frac{r}{n})^{nt}$, $5 becomes $9.

$$\sigma = \sqrt{\frac{1}{N} \sum_{i=1}^{N} (x_i - \mu)^2}$$

Consider $\eqref{a} \text{<img src=y>}$ and $\nosuch{x}$.`);
  await app.submitQuestion('Which formulas apply?');
  await app.waitForTurnEnd(2);
  await app.waitForCount('.formula:has(> math)', 3);
  await app.waitForTexts('.formula > code', [String.raw`\nosuch{x}`]);
  await app.waitForCount('.formula:has(mfrac)', 2);
  await app.waitForCount('.formula:has(a, img, [href])', 0);
  await app.waitForText('.answer', /\$5 becomes \$9\./);
  await app.saveScreenshot('formulas');
});

test('saves DOCX and CSV files and prints the answer with its footnotes', async (t) => {
  const { app, desktop, newsUrl } = await startAppWithAnswer(t);
  const saveAndConvertToText = async (fileName) =>
    desktop.runCommand('pandoc', '--wrap=none', '--to=plain', await saveExport(app, desktop, fileName));

  await selectExport(app, 'Export answer', 'With evidence', 'Word');
  await app.clickButton('Save…');
  assert.match(await saveAndConvertToText('ferry.docx'), /\[1\] The electric ferry’s first year in figures/);
  await app.clickButton('Save as a spreadsheet');
  await app.clickButton('CSV');
  assert.match(await saveAndConvertToText('ferry.csv'), /Crossing time +35 min +28 min/);

  await selectExport(app, 'Export answer', 'With evidence', 'PDF or print');
  await app.clickButton('Print…');
  const pdfPath = await desktop.printToFile();
  mkdirSync(SCREENSHOT_DIRECTORY, { recursive: true });
  copyFileSync(pdfPath, join(SCREENSHOT_DIRECTORY, 'printed.pdf'));
  const text = await desktop.runCommand('pdftotext', pdfPath, '-');
  assertIncludes(text, newsUrl, '412,000');
  assertExcludes(text, 'New question');
});

test('previews a problem report, which the CLI can replay while the window is open', async (t) => {
  const { app, desktop, server } = await startAppWithAnswer(t);
  await app.clickButton('Steps');
  await app.clickButton('Save a problem report');
  await app.waitForText('dialog', /How has the electric ferry[^]*4 web pages[^]*keys are not in it/);
  await app.saveScreenshot('problem-report');
  assert.deepEqual(await app.findAccessibilityViolations(), []);
  await app.clickButton('Save as a file');
  const path = await saveExport(app, desktop, 'report.json');
  assertExcludes(readFileSync(path, 'utf8'), MODEL_KEY);
  const env = { ...desktop.env, ...server.buildEnv() };
  assert.match(
    execFileSync(getBinaryPath('footnote-cli'), ['replay', path], { env, encoding: 'utf8' }),
    /412,000[^]*same result/,
  );
});
