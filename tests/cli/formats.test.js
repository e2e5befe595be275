// File format detection and Office documents.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';

import { assertIncludes } from '../support/assertions.js';
import { Cli } from '../support/cli.js';
import { buildPdf } from '../support/pdf.js';

const SAMPLE_DIRECTORY_URL = new URL('../../src-tauri/crates/extraction/tests/files/', import.meta.url);

const readSample = (fileName) => readFileSync(new URL(fileName, SAMPLE_DIRECTORY_URL));

/** Resolves to `{text}` or `{error}`. */
async function extractFile(cli, fileName, body, contentType) {
  cli.writeFile(fileName, body);
  const row = { id: fileName, path: cli.resolvePath(fileName), content_type: contentType };
  const { stdout } = await cli.spawnMeasure('extract', [row]).completion;
  return JSON.parse(stdout);
}

test('detects a PDF regardless of its content type and of leading server output', async (t) => {
  const { cli } = await Cli.start(t);
  const pdfBytes = buildPdf([['The mill ground 41 tonnes of rye.']]);
  for (const [body, contentType] of [
    [pdfBytes, 'application/octet-stream'],
    [pdfBytes, 'text/html'],
    [Buffer.concat([Buffer.from('<b>Warning</b>: headers already sent\n'), pdfBytes]), 'text/html'],
  ]) {
    // Exact equality, because the sentence also occurs in the uncompressed PDF source.
    assert.equal((await extractFile(cli, 'download', body, contentType)).text, 'The mill ground 41 tonnes of rye.\n');
  }
});

test('extracts a downloaded workbook as a header row and data rows', async (t) => {
  const { server, cli } = await Cli.start(t);
  const headers = { 'content-type': 'application/octet-stream' };
  const url = server.setPage('/download', { body: readSample('budget.xlsx'), headers });
  const { stdout } = await cli.runTool('read_page', { url });
  assertIncludes(stdout, 'Item | Cost | Share | Due', 'Wheel | 0.3 | 15.5% | 2026-03-04');
});

test('detects Office formats by content instead of file extension', async (t) => {
  const { cli } = await Cli.start(t);
  assert.match((await extractFile(cli, 'jobs.xlsx', readSample('old.xls'))).text, /Kvarnhjul på ek \| 4-Mar-26/);
  assert.match((await extractFile(cli, 'mill.doc', readSample('mill.docx'))).text, /^2\. Stones\na\. Upper$/m);
});

test('reports specific errors for a truncated file and a zip bomb', async (t) => {
  const { cli } = await Cli.start(t);
  const workbook = readSample('budget.xlsx');
  assert.match((await extractFile(cli, 'truncated.xlsx', workbook.subarray(0, 2000))).error, /damaged/);

  // In a ZIP central directory record, the uncompressed size is 22 bytes before the file name.
  workbook.writeUInt32LE(3_000_000_000, workbook.lastIndexOf('xl/worksheets/sheet1.xml') - 22);
  assert.match((await extractFile(cli, 'bomb.xlsx', workbook)).error, /too large/);
});

test('gives Python the stored values of a workbook, and reports its hidden rows everywhere', async (t) => {
  const { server, cli } = await Cli.start(t);
  cli.writeFile('costs.ods', readSample('formats.ods'));
  const code = 'sum(row["Value"] for row in rows if row["Item"] in ("Rate", "Price", "Old price"))';
  const calls = [['run_python', { table: 'costs.ods', code }]];
  server.setReplies({ calls }, 'The price is $1,234.57 [1].');
  const { conversation, sources } = await cli.askQuestion('Price?', '--attach', 'costs.ods', '--no-web');
  assert.match(server.getToolResults()[0].content, /\n> 1234\.6424/);

  const omission = 'hidden rows on sheet 1 were left out';
  assert.ok(sources[0].omissions.includes(omission));
  assertIncludes((await cli.runCommand('export', conversation, '--format', 'md')).stdout, omission);
  assertIncludes(server.getModelRequestJson(0), omission);
});

test('finds a PDF that is attached to an e-mail in an attached directory', async (t) => {
  const { cli } = await Cli.start(t);
  const attachment = buildPdf([['The mill ground 41 tonnes of rye.']]).toString('base64');
  const headers = 'Subject: Report\r\nContent-Type: multipart/mixed; boundary=b\r\n\r\n';
  const partHeaders = 'Content-Type: application/pdf; name=rye.pdf\r\nContent-Transfer-Encoding: base64\r\n\r\n';
  cli.writeFile('mail/report.eml', `${headers}--b\r\n\r\nSee below.\r\n--b\r\n${partHeaders}${attachment}\r\n--b--`);
  const { answer } = await cli.askQuestion('tonnes of rye', '--mode', 'quotes', '--attach', 'mail', '--no-web');
  assertIncludes(answer, 'The mill ground 41 tonnes of rye.');
});
