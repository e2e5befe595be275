// Benchmarks of single CLI features at a typical input size and at 10 times that. They assert no threshold.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { buildFillerLines, FACT, QUESTION, SEARCH_CALL } from '../cli/site-fixture.js';
import { Cli } from '../support/cli.js';
import { handleCreateMessage } from '../support/mock-anthropic.js';
import { buildArticle, buildToolCall } from '../support/mock-server.js';
import { measureTime } from './timing.js';

const LINES_PER_CLAIM = 20;
const EXPORT_FORMATS = ['md', 'html', 'docx', 'csv', 'json', 'ris', 'bib', 'apa'];

test('measures startup time and the engine’s overhead per step', async (t) => {
  const { server, cli } = await Cli.start(t);
  await cli.runCommand('history');
  const versionTiming = await measureTime(() => cli.runCommand('--version'));
  const historyTiming = await measureTime(() => cli.runCommand('history'));
  t.diagnostic(`startup ${versionTiming.elapsedMs} ms, with the history ${historyTiming.elapsedMs} ms`);

  for (const stepCount of [5, 50]) {
    // Overhead is the time from the end of one reply to the arrival of the next request.
    let overheadMs = 0;
    let replyEndTimeMs;
    server.routes['POST /v1/messages'] = async (...handlerArgs) => {
      if (replyEndTimeMs !== undefined) overheadMs += performance.now() - replyEndTimeMs;
      await handleCreateMessage(...handlerArgs);
      replyEndTimeMs = performance.now();
    };
    const calls = Array.from({ length: stepCount }, (_, index) =>
      buildToolCall('calculate', { expression: `${index} * 7` }),
    );
    server.setReplies(...calls, 'Done.');
    const { steps } = await cli.askQuestion('Count', '--max-steps', '60', '--budget', '10');
    assert.equal(steps.length, stepCount);
    t.diagnostic(`${stepCount} steps: ${(overheadMs / stepCount).toFixed(1)} ms per step`);
  }
});

test('measures ranking, replay and each export format by claim count', async (t) => {
  for (const claimCount of [30, 300]) {
    const { server, cli } = await Cli.start(t);
    const lines = buildFillerLines(claimCount * LINES_PER_CLAIM);
    server.setPage('/minutes', buildArticle('Minutes', [...lines, FACT]));
    const claims = lines.filter((_, index) => index % LINES_PER_CLAIM === 0).map((line) => `${line} [1]`);
    const table = '| Crop | Tonnes |\n| --- | --- |\n| Pears | 1,840 [1] |';
    server.setReplies(SEARCH_CALL, [...claims, table].join('\n\n'));
    const { conversation, steps } = await cli.askQuestion(QUESTION);

    const timings = [`search, fetch and rank ${steps[0].ms}`];
    async function measureCommand(label, ...args) {
      const { elapsedMs, result } = await measureTime(() => cli.runCommand(...args));
      assert.equal(result.code, 0, result.stderr);
      timings.push(`${label} ${elapsedMs}`);
    }
    await measureCommand('replay', 'replay', conversation);
    for (const format of EXPORT_FORMATS) {
      await measureCommand(format, 'export', conversation, '-o', 'out', '--format', format);
    }
    t.diagnostic(`${claimCount} claims: ${timings.join(', ')} ms`);
  }
});
