// Search results: deduplication, slow pages, caching, pagination and the web archive.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { assertIncludes } from '../support/assertions.js';
import { Cli } from '../support/cli.js';
import { buildArticle, buildToolCall } from '../support/mock-server.js';
import { buildFillerLines, FACT, QUESTION, SEARCH_CALL, startWithSite } from './site-fixture.js';

/** Between the engine's minimum (600 ms) and maximum (4 s) wait for the pages of a search. */
const SLOW_PAGE_LATENCY_MS = 1500;

test('deduplicates copies of an article unless a copy adds content', async (t) => {
  const { server, cli } = await Cli.start(t);
  const paragraphs = [...buildFillerLines(12, 'growers'), FACT];
  const addition = 'A recount put the Lindmoor orchard pears of 2026 at 1,790 tonnes.';
  server.setPage('/wire', buildArticle('Pear crop up', paragraphs));
  const duplicateUrl = server.setPage('/duplicate', buildArticle('Good year', paragraphs));
  server.setPage('/update', buildArticle('Recount', [...paragraphs, addition]));
  server.setReplies(SEARCH_CALL, 'Done.');
  const { sources } = await cli.askQuestion(QUESTION);

  const titles = sources.map(({ title }) => title);
  assert.deepEqual(titles, ['Pear crop up', 'Recount']);
  const [{ content }] = server.getToolResults();
  const factCount = content.split(FACT).length - 1;
  assert.equal(factCount, 1);
  assertIncludes(content, `A copy of [1], so no second witness: ${duplicateUrl}`);
  assert.match(content, /mostly a copy of \[1\][^]*1,790 tonnes/);
});

test('waits for a slow page when the fast pages are irrelevant', async (t) => {
  const { server, cli } = await Cli.start(t);
  for (const topic of ['choir', 'band', 'guild']) {
    server.setPage(`/${topic}`, buildArticle(topic, buildFillerLines(5, topic)));
  }
  server.setPage('/harvest', {
    ...buildArticle('Harvest', [...buildFillerLines(3), FACT]),
    delayMs: SLOW_PAGE_LATENCY_MS,
  });
  const { stdout } = await cli.runTool('web_search', { query: 'Lindmoor orchard pears 2026' });
  assertIncludes(stdout, FACT);
});

test('serves a repeated search from the cache', async (t) => {
  const { server, cli } = await startWithSite(t);
  server.setReplies(SEARCH_CALL, SEARCH_CALL, 'Done.');
  const { steps } = await cli.askQuestion(QUESTION);
  assert.partialDeepStrictEqual(steps[1], { tool: 'web_search', is_error: false });
  assertIncludes(steps[1].output, FACT);
  assert.equal(server.searchRequests.length, 1);
  assert.equal(server.pageRequests.length, 2);
});

test('reuses snapshots in a follow-up and refetches with --refresh', async (t) => {
  const { server, cli, reportUrl } = await startWithSite(t);
  server.setReplies(SEARCH_CALL, 'Done.');
  const { conversation } = await cli.askQuestion(QUESTION);
  server.setPage('/harvest', buildArticle('Harvest report', [FACT.replace('1,840', '1,790')]));

  const calls = [
    ['search_sources', { query: 'pears' }],
    ['read_page', { url: reportUrl }],
  ];
  server.setReplies({ calls }, 'Done.');
  await cli.askQuestion('Again?', '--conversation', conversation);
  assertIncludes(JSON.stringify(server.getToolResults()), FACT);
  const { answer } = await cli.askQuestion(QUESTION, '--conversation', conversation, '--mode', 'quotes');
  assert.equal(answer, `> ${FACT}[2]`);
  assert.equal(server.searchRequests.length, 1);
  assert.equal(server.pageRequests.length, 2);

  server.setReplies(buildToolCall('read_page', { url: reportUrl }), 'Done.');
  await cli.askQuestion('And now?', '--conversation', conversation, '--refresh');
  assert.match(server.getToolResults()[0].content, /^\[2\][^]*1,790/);
});

test('paginates a long page with the part argument', async (t) => {
  const { server, cli } = await Cli.start(t);
  const url = server.setPage('/long', buildArticle('Long', [...buildFillerLines(500), FACT]));
  const readPart = async (part) => (await cli.runTool('read_page', { url, part })).stdout;
  assert.match(await readPart(1), /part 1 of 2; shown: passages, 6\d% of it\)\n> Long\n> Meeting 0 /);
  assertIncludes(await readPart(2), FACT);
  assert.match(await readPart(3), /The parts are 1 to 2/);
});

test('falls back to a labeled archive snapshot for a search result with HTTP 404', async (t) => {
  const { server, cli } = await Cli.start(t);
  const missingUrl = `${server.url}/harvest`;
  server.setPage(`/web/20260304101500id_/${missingUrl}`, buildArticle('Harvest report', [FACT]));
  server.searchResults = [{ url: missingUrl, title: 'Harvest report', snippet: 'Pears.' }];
  server.setReplies(SEARCH_CALL, `It picked 1,840 tonnes [1].`);
  const { conversation, sources } = await cli.askQuestion(QUESTION);
  assert.match(server.getToolResults()[0].content, /archived copy of 2026-03-04[^]*1,840/);
  assert.equal(sources[0].url, `${server.url}/web/20260304101500/${missingUrl}`);
  assert.match(await cli.exportConversation(conversation), /archived copy of 2026-03-04/);
  assert.deepEqual(server.archiveLookups, [missingUrl]);
});

test('sends the archive neither a typed URL nor a link in a page, in later turns too', async (t) => {
  const { server, cli } = await Cli.start(t);
  const [typedUrl, pageUrl, linkUrl] = ['share', 'page', 'link'].map((name) => `${server.url}/${name}`);
  server.setPage('/page', buildArticle('Harvest report', [`${FACT} See <a href="${linkUrl}">the details</a>.`]));
  const urls = [typedUrl, pageUrl, linkUrl];
  const setReplies = () => server.setReplies(...urls.map((url) => buildToolCall('read_page', { url })), 'Done.');
  setReplies();
  const { conversation, steps } = await cli.askQuestion(`Compare ${typedUrl} with ${pageUrl}`);
  assert.match(steps[0].output, /no longer exists/);
  assert.match(steps[2].output, /no longer exists/);
  setReplies();
  await cli.askQuestion('Try again.', '--conversation', conversation);
  assert.deepEqual(server.archiveLookups, []);
});
