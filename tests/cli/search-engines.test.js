// The search engine chain: request parameters, fallback, rate limiting, scholarly search and site filters.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { assertIncludes } from '../support/assertions.js';
import { parseJsonLines } from '../support/cli.js';
import { sendJson } from '../support/http.js';
import { buildToolCall, SEARCH_KEY } from '../support/mock-server.js';
import { buildPdf } from '../support/pdf.js';
import { CITED_FACT, FACT, QUESTION, SEARCH_CALL, startWithSite } from './site-fixture.js';

const ENGINE_IDS = ['serper', 'serpapi', 'searxng', 'duckduckgo', 'wikipedia', 'openalex', 'crossref', 'arxiv'];
const CAPTCHA_PAGE = '<form id="challenge-form"></form>';
const WIKIPEDIA_RESULTS = { query: { search: [{ title: 'Pear', snippet: FACT }] } };
const WIKIPEDIA_REQUESTS_PER_MINUTE = 10;

/**
 * Points each engine at `/<engine id>` on the mock server. `mockEngineRoute` sets the response of one route, and records
 * its requests in `engineRequests` as `{engine, params}`.
 */
async function startWithEngines(t, settings = {}) {
  const { server, cli, reportUrl } = await startWithSite(t);
  delete cli.env.FOOTNOTE_SEARCH;
  for (const id of ENGINE_IDS) cli.env[`${id.toUpperCase()}_BASE_URL`] = `${server.url}/${id}`;
  cli.writeSettings(settings);

  const engineRequests = [];
  function mockEngineRoute(route, responseBody, status = 200, headers = {}) {
    server.routes[route] = (_server, { url, body }, response) => {
      const params = { ...Object.fromEntries(url.searchParams), ...body };
      engineRequests.push({ engine: url.pathname.split('/')[1], params });
      if (typeof responseBody === 'string') response.writeHead(status, headers).end(responseBody);
      else sendJson(response, status, responseBody, headers);
    };
  }
  return { server, cli, reportUrl, mockEngineRoute, engineRequests };
}

test('maps query, recency and locale to the parameters of each engine', async (t) => {
  const { cli, reportUrl, mockEngineRoute, engineRequests } = await startWithEngines(t);
  mockEngineRoute('POST /serper/search', { organic: [{ link: reportUrl }] });
  mockEngineRoute('GET /serpapi/search.json', { organic_results: [{ link: reportUrl }] });
  mockEngineRoute('GET /searxng/search', { results: [{ url: reportUrl }] });
  mockEngineRoute('GET /duckduckgo/html/', `<a class="result__a" href="${reportUrl}">Harvest</a>`);
  Object.assign(cli.env, { SERPER_API_KEY: 'serper-key', SERPAPI_API_KEY: 'serpapi-key' });
  for (const [engine, params] of Object.entries({
    serper: { q: 'pears', hl: 'de', gl: 'at', tbs: 'qdr:w' },
    serpapi: { q: 'pears', tbs: 'qdr:w', api_key: 'serpapi-key' },
    searxng: { q: 'pears', language: 'de-AT', time_range: 'week' },
    duckduckgo: { q: 'pears', kl: 'at-de', df: 'w' },
  })) {
    cli.writeSettings({ engines: [engine] });
    const { stdout } = await cli.runTool('web_search', { query: 'pears', recency: 'week', locale: 'de-AT' });
    assertIncludes(stdout, FACT);
    assert.partialDeepStrictEqual(engineRequests.at(-1), { engine, params });
  }
});

test('falls back from exhausted and blocked engines, and skips them afterwards', async (t) => {
  const { server, cli, mockEngineRoute, engineRequests } = await startWithEngines(t);
  server.searchStatus = 432;
  mockEngineRoute('GET /duckduckgo/html/', CAPTCHA_PAGE, 202);
  mockEngineRoute('GET /wikipedia/w/api.php', WIKIPEDIA_RESULTS);
  server.setReplies(SEARCH_CALL, buildToolCall('web_search', { query: 'pears again' }), `${FACT} [1]`);
  const { claims, notices } = await cli.askQuestion(QUESTION);

  assert.equal(claims[0].verdict, 'found');
  assert.equal(server.searchRequests.length, 1);
  const engines = engineRequests.map(({ engine }) => engine);
  assert.deepEqual(engines, ['duckduckgo', 'wikipedia', 'wikipedia']);
  assert.match(notices[0], /^Searched with Wikipedia instead\. Tavily has paused/);
});

const buildSearchCalls = (count) => ({
  calls: Array.from({ length: count }, (_, index) => ['web_search', { query: `pears ${index}` }]),
});

function buildBraveError(status, code, detail) {
  const meta = { plan: 'Free', rate_limit: 1, rate_current: 1, quota_limit: 2000, quota_current: 15 };
  return { type: 'ErrorResponse', error: { status, code, detail, meta } };
}

test('retries Brave’s per-second limit instead of falling back', async (t) => {
  const { server, cli } = await startWithEngines(t, { engines: ['brave', 'tavily'] });
  cli.env.BRAVE_API_KEY = SEARCH_KEY;
  server.routes['GET /res/v1/web/search'] = (_server, _request, response) => {
    delete server.routes['GET /res/v1/web/search'];
    sendJson(response, 429, buildBraveError(429, 'RATE_LIMITED', 'Request rate limit exceeded for plan'));
  };
  server.setReplies(SEARCH_CALL, CITED_FACT);
  assert.deepEqual((await cli.askQuestion(QUESTION)).notices, []);
  assert.partialDeepStrictEqual(server.searchRequests, [{ engine: 'brave' }]);
});

test('distinguishes Brave’s spent quota, invalid key and invalid parameter', async (t) => {
  const { cli, mockEngineRoute } = await startWithEngines(t, { engines: ['brave'] });
  cli.env.BRAVE_API_KEY = SEARCH_KEY;
  for (const [status, code, expected] of [
    [429, 'QUOTA_LIMITED', /used up its searches/],
    [422, 'SUBSCRIPTION_TOKEN_INVALID', /did not accept the search key/],
    [422, 'VALIDATION', /could not search just now/],
  ]) {
    mockEngineRoute('GET /res/v1/web/search', buildBraveError(status, code, 'Refused.'), status);
    assert.match((await cli.runTool('web_search', { query: 'pears' })).stdout, expected);
  }
});

test('waits out a short keyless limit of Tavily, and sends nothing during a long one', async (t) => {
  const buildLimitError = (retry_after_seconds) => ({
    error: { code: 'rate_limited', message: 'Keyless limit reached.', window: 'hour', retry_after_seconds },
  });
  const { server, cli, mockEngineRoute, engineRequests } = await startWithEngines(t, { engines: ['tavily'] });
  server.routes['POST /search'] = (_server, _request, response) => {
    delete server.routes['POST /search'];
    sendJson(response, 429, buildLimitError(1));
  };
  assertIncludes((await cli.runTool('web_search', { query: 'pears' })).stdout, FACT);

  mockEngineRoute('POST /search', buildLimitError(1800), 429);
  server.setReplies(SEARCH_CALL, buildToolCall('web_search', { query: 'pears again' }), 'Unknown.');
  assert.match((await cli.askQuestion(QUESTION)).notices[0], /Tavily has paused/);
  assert.equal(engineRequests.length, 1);
});

test('sends Tavily no more domains than it accepts', async (t) => {
  const listSites = (name) => Array.from({ length: 400 }, (_, index) => `${name}${index}.example`);
  const sites = { only: listSites('good'), never: listSites('bad') };
  const { server, cli } = await startWithEngines(t, { engines: ['tavily'], sites });
  await cli.runTool('web_search', { query: 'pears' });
  const { include_domains, exclude_domains } = server.searchRequests[0].params;
  assert.deepEqual([include_domains.length, exclude_domains.length], [300, 150]);
});

test('sends Wikipedia ten searches a minute, and the rest to the next engine', async (t) => {
  const { server, cli, mockEngineRoute, engineRequests } = await startWithEngines(t, {
    engines: ['wikipedia', 'tavily'],
  });
  mockEngineRoute('GET /wikipedia/w/api.php', WIKIPEDIA_RESULTS);
  server.setReplies(buildSearchCalls(WIKIPEDIA_REQUESTS_PER_MINUTE + 2), 'Done.');
  await cli.askQuestion(QUESTION);
  assert.deepEqual([engineRequests.length, server.searchRequests.length], [WIKIPEDIA_REQUESTS_PER_MINUTE, 2]);
});

test('obeys Wikipedia’s Retry-After when no other engine remains', async (t) => {
  const { server, cli, mockEngineRoute } = await startWithEngines(t, { engines: ['wikipedia'] });
  server.routes['GET /wikipedia/w/api.php'] = (_server, _request, response) => {
    mockEngineRoute('GET /wikipedia/w/api.php', WIKIPEDIA_RESULTS);
    response.writeHead(429, { 'retry-after': '2' }).end('You are making too many requests to the API.');
  };
  const { stdout, stderr } = await cli.runCommand('ask', QUESTION, '--mode', 'quotes');
  assertIncludes(stdout, FACT);
  assert.match(stderr, /in 2 s/);
});

test('gives Wikipedia the key terms of a question, within 300 characters', async (t) => {
  const { cli, mockEngineRoute, engineRequests } = await startWithEngines(t, { engines: ['wikipedia'] });
  mockEngineRoute('GET /wikipedia/w/api.php', WIKIPEDIA_RESULTS);
  await cli.askQuestion(QUESTION, '--mode', 'quotes');
  assert.partialDeepStrictEqual(engineRequests[0].params, {
    srsearch: 'tonnes pears Lindmoor orchard pick 2026',
    srqdprofile: 'perfield_builder_relaxed',
  });
  await cli.runTool('web_search', { query: '梨'.repeat(400) });
  assert.equal(engineRequests[1].params.srsearch.length, 300);
});

test('uses DuckDuckGo’s irregular region codes', async (t) => {
  const { cli, mockEngineRoute, engineRequests } = await startWithEngines(t, { engines: ['duckduckgo'] });
  mockEngineRoute('GET /duckduckgo/html/', '<div class="no-results"></div>');
  for (const locale of ['ja-JP', 'nb-NO', 'zh-Hant-TW', 'en-GB'])
    await cli.runTool('web_search', { query: 'a', locale });
  const regionCodes = engineRequests.map(({ params }) => params.kl);
  assert.deepEqual(regionCodes, ['jp-jp', 'no-no', 'tw-tzh', 'uk-en']);
});

test('sends nothing to a blocking engine, even if it is the only one', async (t) => {
  const { server, cli, mockEngineRoute, engineRequests } = await startWithEngines(t, { engines: ['duckduckgo'] });
  mockEngineRoute('GET /duckduckgo/html/', CAPTCHA_PAGE, 202);
  server.setReplies(SEARCH_CALL, buildSearchCalls(3), 'Unknown.');
  const { steps } = await cli.askQuestion(QUESTION);
  assert.equal(steps.filter(({ output }) => output.includes('DuckDuckGo is blocking')).length, 4);
  assert.equal(engineRequests.length, 1);
});

test('reports the fallback engine again when its results come from the cache', async (t) => {
  const { server, cli, mockEngineRoute, engineRequests } = await startWithEngines(t, {
    engines: ['tavily', 'wikipedia'],
    uses_memory: false,
  });
  server.searchStatus = 432;
  mockEngineRoute('GET /wikipedia/w/api.php', WIKIPEDIA_RESULTS);
  const { stdout } = await cli.spawnChat([QUESTION, QUESTION], '--mode', 'quotes').completion;
  const firstNotices = parseJsonLines(stdout).map(({ notices }) => notices[0].split('.')[0]);
  assert.deepEqual(firstNotices, Array(2).fill('Searched with Wikipedia instead'));
  assert.equal(engineRequests.length, 1);
});

test('reports a blocked engine as an error instead of an empty result', async (t) => {
  const { cli, mockEngineRoute } = await startWithEngines(t, { engines: ['duckduckgo', 'wikipedia'] });
  mockEngineRoute('GET /duckduckgo/html/', CAPTCHA_PAGE, 202);
  mockEngineRoute('GET /wikipedia/w/api.php', { query: { search: [] } });
  const { code, stdout } = await cli.runTool('web_search', { query: 'pears' });
  assert.equal(code, 1);
  assert.match(stdout, /DuckDuckGo is blocking/);
});

test('fetches open-access papers and labels abstracts, preprints and retractions', async (t) => {
  const { server, cli, mockEngineRoute } = await startWithEngines(t);
  const pdfUrl = server.setPage('/paper.pdf', { body: buildPdf([[FACT]]) });
  const results = [
    { display_name: 'Open', type: 'preprint', is_retracted: true, best_oa_location: { pdf_url: pdfUrl } },
    {
      display_name: 'Closed',
      doi: `${server.url}/closed`,
      abstract_inverted_index: { ripen: [1], Pears: [0], 'late.': [2] },
    },
  ];
  mockEngineRoute('GET /openalex/works', { results });
  server.setReplies(buildToolCall('web_search', { query: 'pears', kind: 'scholarly' }), `${FACT} [1]`);
  const { sources, steps, notices } = await cli.askQuestion(QUESTION);

  const caveatsBySource = sources.map(({ caveats }) => caveats);
  assert.deepEqual(caveatsBySource, [['retracted', 'preprint'], ['abstract only']]);
  assert.match(steps[0].output, /retracted; preprint[^]*1,840[^]*abstract only[^]*> Pears ripen late\./);
  assert.deepEqual(server.getRequestedPaths(), ['/paper.pdf']);
  assert.equal(notices.length, 1);
});

test('does not fetch, follow a redirect to, or cite a site excluded by the site filter', async (t) => {
  const { server, cli, reportUrl } = await startWithEngines(t, { engines: ['tavily'] });
  server.setReplies(SEARCH_CALL, CITED_FACT);
  const { conversation } = await cli.askQuestion(QUESTION);
  server.pageRequests.length = 0;

  const aliasHost = server.host.replace('127.0.0.1', 'localhost');
  cli.env.FOOTNOTE_ONLY_HOSTS += `,${aliasHost}`;
  cli.env.FOOTNOTE_LOCAL_PAGES += `,${aliasHost}`;
  server.setPage('/redirect', { status: 302, headers: { location: reportUrl } });
  server.searchResults = [reportUrl, { url: `http://${aliasHost}/redirect`, snippet: FACT }];
  for (const sites of [{ never: ['127.0.0.1'] }, { only: ['localhost'] }]) {
    cli.writeSettings({ engines: ['tavily'], sites });
    server.setReplies({ calls: [...SEARCH_CALL.calls, ['read_page', { url: reportUrl }]] }, CITED_FACT);
    const { sources, claims } = await cli.askQuestion('Again?', '--conversation', conversation, '--refresh');
    assert.deepEqual(sources, []);
    assert.equal(claims[0].verdict, 'uncited');
  }
  assert.deepEqual(server.getRequestedPaths(), ['/redirect', '/redirect']);
});
