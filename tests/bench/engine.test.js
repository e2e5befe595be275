// Benchmarks of Deep mode and of a large history. They report timings and assert no threshold. See docs/performance.md.

import assert from 'node:assert/strict';
import { basename } from 'node:path';
import { test } from 'node:test';

import { CITED_FACT, QUESTION, SEARCH_CALL, startWithSite } from '../cli/site-fixture.js';
import { createDeepModel } from '../support/deep-model.js';
import { loadEmbeddingModel } from '../support/embedding-model.js';
import { cloneConversation } from '../support/large-history.js';
import { buildToolCall } from '../support/mock-server.js';
import { measureTime } from './timing.js';

test('measures a Deep turn by sub-question count', async (t) => {
  for (const stepCount of [1, 3, 5]) {
    const { server, cli } = await startWithSite(t);
    const steps = Array.from({ length: stepCount }, (_, index) => ({ question: `pears ${index}` }));
    const replyOptions = { delayMs: 800, chunkDelayMs: 50 };
    server.setReplies(createDeepModel({ steps, getFinding: () => CITED_FACT, report: CITED_FACT, replyOptions }));
    const { elapsedMs, result } = await measureTime(() => cli.askQuestion(QUESTION, '--mode', 'deep'));
    assert.equal(result.status, 'answered');
    t.diagnostic(`${stepCount} sub-questions: ${elapsedMs} ms, ${result.usage.input_tokens} input tokens`);
  }
});

test('measures history operations by conversation count', async (t) => {
  for (const conversationCount of [1000, 10_000]) {
    const { server, cli } = await startWithSite(t);
    cli.timeoutMs = 600_000;
    server.setReplies(SEARCH_CALL, CITED_FACT);
    const { conversation } = await cli.askQuestion(QUESTION);
    cloneConversation(cli.env.FOOTNOTE_DATA_DIR, conversation, conversationCount);
    for (const { hubPath, body } of (await loadEmbeddingModel()) ?? []) {
      cli.writeFile(`data/recall-model/${basename(hubPath).replace('_quantized', '')}`, body);
    }
    await cli.runCommand('delete', conversation);
    // The first search builds the search index.
    await cli.runTool('recall', { query: 'pears' });

    const listTiming = await measureTime(() => cli.listConversations());
    assert.equal(listTiming.result.length, conversationCount);
    const backupTiming = await measureTime(() => cli.runCommand('backup', 'backup.zip'));
    const recallCalls = ['fruit harvest', 'when the choir met'].map((query) => buildToolCall('recall', { query }));
    server.setReplies(...recallCalls, 'Done.');
    const askTiming = await measureTime(() => cli.askQuestion('Hello'));
    const deleteTiming = await measureTime(() => cli.runCommand('delete', listTiming.result[0].id));

    const recallTimesMs = askTiming.result.steps.map(({ ms }) => ms);
    t.diagnostic(
      `${conversationCount} conversations: list ${listTiming.elapsedMs}, recall ${recallTimesMs}, ` +
        `ask ${askTiming.elapsedMs}, delete ${deleteTiming.elapsedMs}, backup ${backupTiming.elapsedMs} ms`,
    );
  }
});
