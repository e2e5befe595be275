// Benchmarks of the answer editor in the real window. They report timings and assert no threshold.

import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';

import { QUESTION, SEARCH_CALL } from '../cli/site-fixture.js';
import { finishEditing, moveCursorAfter, openEditor } from '../support/editor.js';
import { buildArticle } from '../support/mock-server.js';
import { startApp } from '../window/app-fixture.js';
import { measureTime } from './timing.js';

const SECTION_COUNT = 20;
const PARAGRAPHS_PER_SECTION = 7;
const SENTENCES_PER_PARAGRAPH = 5;
/** One sentence in this many has a figure that is in no source, and therefore a warning. */
const WARNING_INTERVAL = 20;
const TYPED_TEXT = ' and the harbour board met again to talk about the winter timetable'.repeat(3);
/** At least 120 words a minute. */
const KEY_INTERVAL_MS = 100;

const buildSentence = (number, count = 300 + number) =>
  `Sailing ${number} left the north quay with ${count} passengers and called at both piers`;

/** Returns a report of over 10,000 words with 700 citations, and the lines of its source. */
function buildReport() {
  const sourceLines = [];
  const buildCitedSentence = () => {
    const number = sourceLines.length + 1;
    sourceLines.push(`${buildSentence(number)}.`);
    return `${buildSentence(number, number % WARNING_INTERVAL === 0 ? 70_000 + number : undefined)} [1].`;
  };
  const buildParagraph = () => Array.from({ length: SENTENCES_PER_PARAGRAPH }, buildCitedSentence).join(' ');
  const table = `| Quay | Piers |\n|-|-|\n${'| North | Both [1] |\n'.repeat(5)}`;
  const buildSection = () => ['## Sailings', ...Array.from({ length: PARAGRAPHS_PER_SECTION }, buildParagraph), table];
  return { markdown: Array.from({ length: SECTION_COUNT }, buildSection).flat().join('\n\n'), sourceLines };
}

/**
 * Runs in the page. For each key, records the time from `keydown` until its change has been handled and laid out, and
 * until the next frame has been painted, which includes the wait for that frame.
 */
function recordKeyTimings() {
  window.keyTimings = [];
  let startTimeMs = 0;
  document.addEventListener('keydown', () => (startTimeMs = performance.now()), { capture: true });
  window.addEventListener('input', async () => {
    const keyTimeMs = startTimeMs;
    // ProseMirror handles the change in a mutation observer, which is a microtask.
    await Promise.resolve();
    document.querySelector('.ProseMirror').getBoundingClientRect();
    const handledMs = performance.now() - keyTimeMs;
    await new Promise(requestAnimationFrame);
    await new Promise((resolve) => setTimeout(resolve));
    window.keyTimings.push({ handledMs, paintedMs: performance.now() - keyTimeMs });
  });
}

/** The CPU time of the main thread of the web view on `desktop`. Unlike elapsed time, it excludes other processes. */
function readWebViewCpuMs(desktop) {
  const pids = execFileSync('pgrep', ['^WebKitWebP'], { encoding: 'utf8' }).trim().split('\n');
  const readProcFile = (pid, fileName) => readFileSync(`/proc/${pid}/${fileName}`, 'utf8');
  const isRunning = (pid) => !readProcFile(pid, 'stat').includes(') Z');
  const pid = pids.find((pid) => isRunning(pid) && readProcFile(pid, 'environ').includes(desktop.homeDirectory));
  return parseInt(readProcFile(pid, 'schedstat')) / 1e6;
}

function formatDistribution(durationsMs) {
  const sortedMs = durationsMs.toSorted((left, right) => left - right);
  const getQuantile = (fraction) => Math.round(sortedMs[Math.floor(fraction * (sortedMs.length - 1))]);
  return `median ${getQuantile(0.5)}, 95th percentile ${getQuantile(0.95)}, maximum ${getQuantile(1)} ms`;
}

test('measures typing in a report of 10,000 words', async (t) => {
  const { app, desktop, server } = await startApp(t, { env: { FOOTNOTE_CHECK: 'words' } });
  const { markdown, sourceLines } = buildReport();
  server.searchResults = [server.setPage('/sailings', buildArticle('Sailings', sourceLines))];
  server.setReplies(SEARCH_CALL, { textStream: [markdown] });
  await app.submitQuestion(QUESTION);
  await app.waitForTurnEnd();

  const { elapsedMs: openMs } = await measureTime(() => openEditor(app));
  await moveCursorAfter(app, 'Sailing 351 left the north quay');
  await app.evaluateInPage(recordKeyTimings);
  const initialCpuMs = readWebViewCpuMs(desktop);
  await desktop.runCommand('xdotool', 'type', '--delay', String(KEY_INTERVAL_MS), TYPED_TEXT);
  const cpuMsPerKey = (readWebViewCpuMs(desktop) - initialCpuMs) / TYPED_TEXT.length;
  const timings = await app.waitInPage(
    (count) => window.keyTimings.length >= count && window.keyTimings,
    TYPED_TEXT.length,
  );
  const { elapsedMs: saveMs } = await measureTime(() => finishEditing(app));

  t.diagnostic(`${markdown.match(/\b\w+\b(?!\])/g).length} words, ${timings.length} keys`);
  t.diagnostic(`handled and laid out: ${formatDistribution(timings.map(({ handledMs }) => handledMs))}`);
  t.diagnostic(`painted: ${formatDistribution(timings.map(({ paintedMs }) => paintedMs))}`);
  t.diagnostic(`CPU time, with painting and saving the draft: ${cpuMsPerKey.toFixed(1)} ms a key`);
  t.diagnostic(`opening ${openMs} ms, Done ${saveMs} ms`);
});
