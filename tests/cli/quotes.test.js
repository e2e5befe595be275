// Quotes mode, which answers without a model.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Cli } from '../support/cli.js';
import { buildArticle } from '../support/mock-server.js';
import { buildFillerLines, FACT, QUESTION, startWithSite } from './site-fixture.js';

const NO_MODEL_KEY = { hasModelKey: false };

test('quotes and cites the top-ranked sentence without any API key', async (t) => {
  const { server, cli, reportUrl } = await startWithSite(t, NO_MODEL_KEY);
  const { code, stdout } = await cli.runCommand('ask', QUESTION);
  assert.equal(code, 0);
  assert.equal(stdout, `Quoted word for word from the sources:\n\n> ${FACT}[2]\n\n[2] Harvest report ${reportUrl}\n`);
  assert.equal(server.searchRequests[0].headers['x-tavily-access-mode'], 'keyless');
  assert.deepEqual(server.modelRequests, []);
});

test('escapes brackets and Markdown syntax in a quote', async (t) => {
  const { server, cli } = await startWithSite(t, NO_MODEL_KEY);
  server.setPage('/harvest', buildArticle('Harvest report', ['Lindmoor orchard picked *many* pears in 2026 [1].']));
  const { answer } = await cli.askQuestion(QUESTION);
  assert.equal(answer, '> Lindmoor orchard picked \\*many\\* pears in 2026 \\[1\\].[2]');
});

test('reports that no passage matches when all pages are irrelevant', async (t) => {
  const { server, cli } = await Cli.start(t, NO_MODEL_KEY);
  server.setPage('/choir', buildArticle('Choir minutes', buildFillerLines(6)));
  assert.match((await cli.askQuestion(QUESTION)).answer, /found no passage/);
  assert.deepEqual(server.getRequestedPaths(), ['/choir']);
});

test('skips the search for an arithmetic question or a question with a URL', async (t) => {
  const { server, cli, reportUrl } = await startWithSite(t, NO_MODEL_KEY);
  assert.match((await cli.askQuestion('What is 847 * 293?')).answer, /= 248171$/);
  assert.ok((await cli.askQuestion(`How many pears? ${reportUrl}`)).answer.startsWith(`> ${FACT}[1]`));
  assert.match((await cli.askQuestion(reportUrl)).answer, /^> Harvest report/);
  assert.deepEqual(server.searchRequests, []);
});

test('fails the turn when the search is rate-limited', async (t) => {
  const { server, cli } = await Cli.start(t, NO_MODEL_KEY);
  server.searchStatus = 429;
  const result = await cli.askQuestion(QUESTION);
  assert.partialDeepStrictEqual(result, { status: 'failed', error: { code: 'rate_limited' } });
  assert.match(result.error.message, /free Tavily key/);
});
