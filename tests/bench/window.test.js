// Benchmarks of the real window. They report timings and assert no threshold. See docs/performance.md.

import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';

import { buildFillerLines, FACT, QUESTION, SEARCH_CALL } from '../cli/site-fixture.js';
import { QUESTION_INPUT } from '../support/app.js';
import { getBinaryPath } from '../support/binaries.js';
import { cloneConversation } from '../support/large-history.js';
import { buildArticle } from '../support/mock-server.js';
import { startApp, startAppWithAnswer } from '../window/app-fixture.js';
import { measureLatencyMs } from './timing.js';

// These durations define what is measured, so they are not waits for a condition.
/** Excluded from the idle sample: the scrollbar's fade-out animation uses CPU for several seconds after startup. */
const IDLE_WARMUP_MS = 7000;
const IDLE_SAMPLE_SECONDS = 4;
/** The simulated user's delay between clicking the search field and typing. */
const TYPING_DELAY_MS = 200;

const LINES_PER_CLAIM = 20;

/** Sums the proportional set size and CPU ticks (1/100 s) of the app's and WebKit's processes on `desktop`. */
function measureResourceUsage(desktop) {
  const candidatePids = execFileSync('pgrep', ['^(footnote|WebKit(WebP|Netw))'], { encoding: 'utf8' });
  let memoryKb = 0;
  let cpuTicks = 0;
  for (const pid of candidatePids.trim().split('\n')) {
    const readProcFile = (fileName) => readFileSync(`/proc/${pid}/${fileName}`, 'utf8');
    const stat = readProcFile('stat');
    const isZombie = stat.includes(') Z');
    if (isZombie || !readProcFile('environ').includes(desktop.homeDirectory)) continue;
    const [userTicks, systemTicks] = stat.split(' ').slice(13, 15).map(Number);
    cpuTicks += userTicks + systemTicks;
    memoryKb += Number(readProcFile('smaps_rollup').match(/^Pss:\s*(\d+)/m)[1]);
  }
  return { memoryMb: Math.round(memoryKb / 1024), cpuTicks };
}

/** Runs in the page. A key press is handled in the next frame, so the longest frame bounds the input latency. */
async function measureLongestFrameMs() {
  let longestFrameMs = 0;
  for (let frameIndex = 0; frameIndex < 20; frameIndex++) {
    const startTimeMs = performance.now();
    await new Promise(requestAnimationFrame);
    longestFrameMs = Math.max(longestFrameMs, performance.now() - startTimeMs);
  }
  return Math.round(longestFrameMs);
}

async function measureIdleState(app, desktop) {
  const readyMs = await app.waitInPage(() => Math.round(performance.getEntriesByName('ready')[0].startTime));
  await setTimeout(IDLE_WARMUP_MS);
  const initialUsage = measureResourceUsage(desktop);
  await setTimeout(IDLE_SAMPLE_SECONDS * 1000);
  const cpuPercent = (measureResourceUsage(desktop).cpuTicks - initialUsage.cpuTicks) / IDLE_SAMPLE_SECONDS;
  return `ready ${readyMs} ms, ${initialUsage.memoryMb} MB, idle CPU ${cpuPercent}%`;
}

async function measureInteractions(app, desktop, server) {
  const measureAction = (action, resultSelector) => app.evaluateInPage(measureLatencyMs, action, resultSelector);
  const openMs = await measureAction({ selector: 'nav li .name' }, '.answer p');
  await app.clickElement('nav input');
  await setTimeout(TYPING_DELAY_MS);
  const searchMs = await measureAction({ selector: 'nav input', inputText: 'zzzz' }, '.conversation-list > p');
  const { memoryMb } = measureResourceUsage(desktop);

  const text = `${'The ferry sails on the hour from the north quay. '.repeat(10)}\n\n`.repeat(200);
  server.setReplies({ text, chunkDelayMs: 1 });
  await app.submitQuestion('A long report');
  await app.waitForText('article:last-child .answer p:nth-child(100)');
  const frameMs = await app.evaluateInPage(measureLongestFrameMs);
  const stopMs = await measureAction({ selector: 'form button', textPrefix: 'Stop' }, 'article:last-child .actions');
  return `open ${openMs} ms, search ${searchMs} ms, then ${memoryMb} MB, longest frame ${frameMs} ms, Stop ${stopMs} ms`;
}

for (const { renderer, env } of [
  { renderer: 'software rendering', env: { WEBKIT_DISABLE_DMABUF_RENDERER: '1' } },
  { renderer: 'real or emulated GPU rendering', env: { WEBKIT_DISABLE_DMABUF_RENDERER: '0' } },
]) {
  test(`measures startup and interactions on a small and a large history with ${renderer}`, async (t) => {
    const { app: initialApp, desktop, server, launchApp } = await startAppWithAnswer(t, { env });
    const [conversationId] = await initialApp.listConversationIds();
    await initialApp.clickButton('New question');
    await desktop.waitForPreference('conversation', null);
    await initialApp.killProcess();

    for (const cloneCount of [0, 10_000]) {
      if (cloneCount > 0) {
        cloneConversation(desktop.dataDirectory, conversationId, cloneCount);
        const cliEnv = { ...desktop.env, ...server.buildEnv() };
        execFileSync(getBinaryPath('footnote-cli'), ['delete', conversationId], { env: cliEnv });
        // The first search builds the search index.
        execFileSync(getBinaryPath('footnote-cli'), ['tool', 'recall', '{"query":"pears"}'], { env: cliEnv });
      }
      const app = await launchApp();
      t.diagnostic(`${cloneCount} conversations: ${await measureIdleState(app, desktop)}`);
      if (cloneCount > 0) t.diagnostic(await measureInteractions(app, desktop, server));
      await app.killProcess();
    }
  });
}

test('measures the latency of answer actions by claim count', async (t) => {
  for (const claimCount of [30, 300]) {
    const { app, server } = await startApp(t);
    const lines = buildFillerLines(claimCount * LINES_PER_CLAIM);
    server.searchResults = [server.setPage('/minutes', buildArticle('Minutes', [...lines, FACT]))];
    const claims = lines.filter((_, index) => index % LINES_PER_CLAIM === 0).map((line) => `${line} [1]`);
    server.setReplies(SEARCH_CALL, claims.join('\n\n'));
    await app.typeText(QUESTION_INPUT, QUESTION);

    const timings = [];
    for (const [label, action, resultSelector] of [
      ['ask', { selector: 'form button', textPrefix: 'Ask' }, '.actions'],
      ['citation', { selector: '.citation' }, '.snapshot mark'],
      ['trace', { selector: '.actions button', textPrefix: 'Steps' }, '.step'],
      ['copy', { selector: '.actions button', textPrefix: 'Copy' }, '.toast'],
    ]) {
      timings.push(`${label} ${await app.evaluateInPage(measureLatencyMs, action, resultSelector)}`);
    }
    t.diagnostic(`${claimCount} claims: ${timings.join(', ')} ms`);
    await app.killProcess();
  }
});
