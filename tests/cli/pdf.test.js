// PDF extraction and the isolation of the parser subprocess.

import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { createReadStream, openSync, readdirSync, readFileSync } from 'node:fs';
import { text as readStreamText } from 'node:stream/consumers';
import { test } from 'node:test';

import { Cli, parseJsonLines } from '../support/cli.js';
import { buildPdf } from '../support/pdf.js';
import { waitUntil } from '../support/wait.js';

const LINUX_ONLY = { skip: process.platform !== 'linux' && 'requires /proc' };
const REPEATED_LINE = 'The same line again and again, to take some time.';

/** Starts `measure extract` on `bodies`. Neither the file names nor the content types identify the format. */
async function startExtraction(t, ...bodies) {
  const { cli } = await Cli.start(t);
  const rows = bodies.map((body, id) => {
    cli.writeFile(`${id}`, body);
    return { id, path: `${id}`, content_type: 'application/octet-stream' };
  });
  const { child, completion } = cli.spawnMeasure('extract', rows);
  return { child, waitForResults: async () => parseJsonLines((await completion).stdout) };
}

async function extractFiles(t, ...bodies) {
  const { waitForResults } = await startExtraction(t, ...bodies);
  return waitForResults();
}

const patchPdf = (body, search, replacement) =>
  Buffer.from(body.toString('latin1').replace(search, replacement), 'latin1');

/** Parsing this takes several seconds, during which a test can inspect the subprocess. */
const buildLargePdf = () => buildPdf(Array(3000).fill(Array(50).fill(REPEATED_LINE)));

/** Returns an empty string if the process has exited. */
function readProcFile(pid, fileName) {
  try {
    return readFileSync(`/proc/${pid}/${fileName}`, 'utf8');
  } catch {
    return '';
  }
}

/** Resolves to the pid of `parent`'s parser subprocess once it has started threads, which follows reading its input. */
function waitForParserPid(parent) {
  function isParser(pid) {
    const status = readProcFile(pid, 'status');
    return status.includes(`\nPPid:\t${parent.pid}\n`) && Number(status.match(/\nThreads:\t(\d+)/)[1]) > 1;
  }
  return waitUntil(() => readdirSync('/proc').map(Number).filter(Number.isInteger).find(isParser));
}

test('joins lines into paragraphs and removes end-of-line hyphens on every page', async (t) => {
  const firstPage = ['The growers brought in the whole har-', 'vest before the first frost.', '', 'Prices held.'];
  const [{ text }] = await extractFiles(t, buildPdf([firstPage, null, ['Café owners paid €4 a crate.']]));
  assert.deepEqual(text.split('\n'), [
    'The growers brought in the whole harvest before the first frost.',
    'Prices held.',
    'Café owners paid €4 a crate.',
    '',
  ]);
});

test('preserves the caption, the header row and the empty cells of a table', async (t) => {
  const rows = [
    ['Product', '2031', '2030'],
    ['Cider', '1,200', '950'],
    ['Perry', '', '410'],
    ['Returns', '(35)', '(20)'],
  ];
  const [{ text }] = await extractFiles(t, buildPdf([['Sales (in thousands)', ...rows]]));
  assert.deepEqual(text.split('\n'), ['Sales (in thousands)', ...rows.map((row) => row.join(' | ')), '']);
});

test('extracts text from a rotated page', async (t) => {
  const uprightPdf = buildPdf([['First line of the page', 'and its second.']]);
  const [{ text }] = await extractFiles(t, patchPdf(uprightPdf, '/MediaBox', '/Rotate 90 /MediaBox'));
  assert.equal(text, 'First line of the page and its second.\n');
});

test('reports a specific error for each unreadable PDF and continues with the next file', async (t) => {
  const hash = `<${createHash('sha256').update('secret').digest('hex')}>`;
  const encryptEntries = `/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O ${hash} /U ${hash} >> /ID [${hash} ${hash}]`;
  const cases = [
    { body: buildPdf([null, null]), expectedError: /scanned/ },
    { body: patchPdf(buildPdf([['Private.']]), '/Root', `${encryptEntries} /Root`), expectedError: /password/ },
    { body: buildPdf([['Lost.']]).subarray(0, 40), expectedError: /damaged/ },
    { body: patchPdf(buildPdf([['Lost.']]), '/Contents 6', '/Contents 9'), expectedError: /damaged/ },
    { body: buildPdf(Array(5001).fill([])), expectedError: /5,000 pages/ },
  ];
  const results = await extractFiles(t, ...cases.map(({ body }) => body), buildPdf([['Valid.']]));
  for (const [index, { expectedError }] of cases.entries()) assert.match(results[index].error, expectedError);
  assert.equal(results[cases.length].text, 'Valid.\n');
});

test('extracts all pages of a 500-page PDF', async (t) => {
  const lines = Array.from({ length: 500 }, (_, index) => `This is page ${index + 1}.`);
  const [{ text }] = await extractFiles(t, buildPdf(lines.map((line) => [line])));
  assert.equal(text, `${lines.join('\n')}\n`);
});

test('runs the parser without API keys and fails only one file when it crashes', LINUX_ONLY, async (t) => {
  const { child, waitForResults } = await startExtraction(t, buildLargePdf(), buildPdf([['Valid.']]));
  const parserPid = await waitForParserPid(child);
  assert.match(readProcFile(child.pid, 'environ'), /API_KEY/);
  assert.doesNotMatch(readProcFile(parserPid, 'environ'), /API_KEY|FOOTNOTE|HOME/);
  process.kill(parserPid, 'SIGKILL');
  const [crashResult, nextResult] = await waitForResults();
  assert.match(crashResult.error, /damaged/);
  assert.equal(nextResult.text, 'Valid.\n');
});

test('aborts the parser subprocess when its parent is killed', LINUX_ONLY, async (t) => {
  const { child } = await startExtraction(t, buildLargePdf());
  const parserPid = await waitForParserPid(child);
  // An orphaned parser would also exit after finishing the file. Its stdout shows which of the two happened.
  const parserStdout = createReadStream('', { fd: openSync(`/proc/${parserPid}/fd/1`, 'r') });
  child.kill('SIGKILL');
  const output = await readStreamText(parserStdout);
  assert.ok(!output.includes(REPEATED_LINE), 'the parser finished the file after its parent was killed');
  await waitUntil(() => !/\nState:\t[RSD]/.test(readProcFile(parserPid, 'status')));
});
