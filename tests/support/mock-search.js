// Mocks of the Tavily and Brave search APIs. Both return the same results for every query.

import { sendJson } from './http.js';

export const SEARCH_KEY = 'tvly-mock-93ab57c6e1f4';

function listResults(server) {
  return (server.searchResults ?? server.pages).map((entry) => {
    if (typeof entry !== 'string') return entry;
    return server.pages.find(({ url }) => url === entry) ?? { url: entry, title: entry };
  });
}

function handleTavilySearch(server, { headers, body }, response) {
  server.searchRequests.push({ engine: 'tavily', query: body.query, headers, params: body });
  const isAuthorized = headers.authorization
    ? headers.authorization === `Bearer ${SEARCH_KEY}`
    : headers['x-tavily-access-mode'] === 'keyless';
  const status = isAuthorized ? server.searchStatus : 401;
  if (status !== 200) return sendJson(response, status, { detail: { error: `The search failed with ${status}.` } });

  const results = listResults(server).map(({ url, title = '', snippet = '' }) => ({ url, title, content: snippet }));
  sendJson(response, 200, { query: body.query, results });
}

function handleBraveSearch(server, { headers, url }, response) {
  const params = Object.fromEntries(url.searchParams);
  server.searchRequests.push({ engine: 'brave', query: params.q, headers, params });
  const status = headers['x-subscription-token'] === SEARCH_KEY ? server.searchStatus : 422;
  if (status !== 200) {
    const code = status === 422 ? 'SUBSCRIPTION_TOKEN_INVALID' : 'SEARCH_FAILED';
    return sendJson(response, status, { type: 'ErrorResponse', error: { status, code } });
  }

  const results = listResults(server).map(({ url, title = '', snippet }) => ({ url, title, description: snippet }));
  sendJson(response, 200, { type: 'search', web: results.length ? { results } : undefined });
}

export const SEARCH_ROUTES = {
  'POST /search': handleTavilySearch,
  'GET /res/v1/web/search': handleBraveSearch,
};
