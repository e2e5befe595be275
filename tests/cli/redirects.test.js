// Pages that are reached through a refresh directive, a cookie or the web archive.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { assertIncludes } from '../support/assertions.js';
import { buildArticle } from '../support/mock-server.js';
import { CITED_FACT, FACT, QUESTION, SEARCH_CALL, startWithSite } from './site-fixture.js';

const REPORT_PAGE = buildArticle('Harvest report', [FACT]);

const buildRefreshPage = (directive) => ({
  body: `<html><head><meta HTTP-EQUIV="REFRESH" content="${directive}"/><title>Redirecting</title></head></html>`,
});

test('follows a DOI through a meta refresh, a Refresh header and redirects', async (t) => {
  const { server, cli, reportUrl } = await startWithSite(t);
  const url = server.setPage('/10.1000/pears', { status: 302, headers: { location: '/retrieve/pii/S1' } });
  server.setPage('/retrieve/pii/S1', buildRefreshPage("2; url='/retrieve/select?Redirect=a%2Fb&amp;key=7'"));
  server.setPage('/retrieve/select?Redirect=a%2Fb&key=7', { headers: { refresh: '0;url=/harvest' }, body: '' });
  assertIncludes((await cli.runTool('read_page', { url })).stdout, FACT, reportUrl);
});

test('applies the host rules to the target of a refresh, and ends a refresh loop', async (t) => {
  const { server, cli } = await startWithSite(t);
  const aliasHost = server.host.replace('127.0.0.1', 'localhost');
  cli.env.FOOTNOTE_ONLY_HOSTS += `,${aliasHost}`;
  const privateUrl = server.setPage('/private', buildRefreshPage(`0; url=http://${aliasHost}/harvest`));
  assert.match((await cli.runTool('read_page', { url: privateUrl })).stdout, /private network/);
  assert.deepEqual(server.getRequestedPaths(), ['/private']);

  server.setPage('/pong', buildRefreshPage('0; url=/ping'));
  const loopUrl = server.setPage('/ping', buildRefreshPage('0; url=/pong'));
  assert.match((await cli.runTool('read_page', { url: loopUrl })).stdout, /redirects in circles/);
});

test('reads a page that refreshes to itself', async (t) => {
  const { server, cli } = await startWithSite(t);
  const url = server.setPage('/live', { ...REPORT_PAGE, headers: { refresh: '5; url=/live', 'set-cookie': 'view=1' } });
  assertIncludes((await cli.runTool('read_page', { url })).stdout, FACT);
});

test('sends a cookie back within one page fetch and not in the next', async (t) => {
  const { server, cli, reportUrl } = await startWithSite(t);
  server.routes['GET /gate'] = (_server, { headers }, response) => {
    if (headers.cookie === 'seen=1') return response.writeHead(200).end(REPORT_PAGE.body);
    response.writeHead(302, { 'set-cookie': 'seen=1; Path=/; HttpOnly', location: '/gate' }).end();
  };
  const urls = [`${server.url}/gate`, reportUrl];
  server.setReplies(...urls.map((url) => ({ calls: [['read_page', { url }]] })), 'Done.');
  const { steps } = await cli.askQuestion(`Read ${urls.join(' and ')}`);
  assertIncludes(steps[0].output, FACT);
  assert.partialDeepStrictEqual(server.pageRequests, [{ path: '/harvest' }]);
  assert.equal(server.pageRequests[0].headers.cookie, undefined);
});

test('finds a capture that the archive lists only without the scheme, and reports its use', async (t) => {
  const { server, cli } = await startWithSite(t);
  const deadUrl = `${server.url}/gone`;
  server.searchResults = [`${server.url}/choir`, deadUrl];
  server.setPage(`/web/20260304050607id_/${server.host}/gone`, REPORT_PAGE);
  server.setReplies(SEARCH_CALL, CITED_FACT);
  const { claims, notices } = await cli.askQuestion(QUESTION);
  assert.equal(claims[0].verdict, 'found');
  assert.deepEqual(server.archiveLookups, [deadUrl, `${server.host}/gone`]);
  assert.match(notices[0], /^Source 2 is no longer online.*copy of 2026-03-04/);
});

test('does not take the archive’s rate limit for a missing copy', async (t) => {
  const { server, cli } = await startWithSite(t);
  server.searchResults = [`${server.url}/gone`];
  server.routes['GET /wayback/available'] = (_server, _request, response) =>
    response.writeHead(429).end('<html><body><h1>429 Too Many Requests</h1></body></html>');
  const { stdout } = await cli.runTool('web_search', { query: 'pears' });
  assert.match(stdout, /no longer exists\. The Wayback Machine may have a copy/);
});
