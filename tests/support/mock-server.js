// One loopback HTTP server that mocks every external service: model providers, search engines and web pages.

import assert from 'node:assert/strict';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

import { listenOnLoopback } from './http.js';
import { ANTHROPIC_ROUTES, MODEL_KEY } from './mock-anthropic.js';
import { createJudge } from './mock-judge.js';
import { buildArticle, handleArchiveLookup, handlePageRequest } from './mock-pages.js';
import { PROVIDER_ROUTES } from './mock-providers.js';
import { SEARCH_KEY, SEARCH_ROUTES } from './mock-search.js';
import { buildToolCall } from './model-replies.js';

export { buildArticle, buildToolCall, MODEL_KEY, SEARCH_KEY };

const DEFAULT_ROUTES = {
  ...ANTHROPIC_ROUTES,
  ...PROVIDER_ROUTES,
  ...SEARCH_ROUTES,
  'GET /wayback/available': handleArchiveLookup,
};

export class MockServer {
  /** Test-specific `(server, request, response)` handlers by `METHOD /path`. They override the default routes. */
  routes = {};
  /** The queue of model replies. See `setReplies`. */
  replies = [];
  /** The reply to every request to the judge, as in `setReplies`. A function receives a `JudgeRequest`. */
  judge = createJudge();
  /** Likewise, the reply to a request to correct contradicted sentences. */
  repair = '{}';
  /** See `setPage`. */
  pages = [];
  /** The results of every search, as URLs or `{url, title, snippet}`. Defaults to all of `pages`. */
  searchResults;
  /** The HTTP status of every authorized search. */
  searchStatus = 200;
  /** The capabilities that the Ollama mock reports for its model. */
  ollamaCapabilities = ['completion', 'tools'];
  ollamaContextTokens = 8192;
  /** The `code_challenge` of the latest OAuth authorization request. */
  pkceChallenge;

  /** The body of each model request, other than those of the next two lists. */
  modelRequests = [];
  /** A `JudgeRequest` for each request to the judge. */
  judgeRequests = [];
  repairRequests = [];
  /** `{engine, query, headers, params}` for each search. */
  searchRequests = [];
  /** `{path, headers}` for each request that matched no route. */
  pageRequests = [];
  /** The URLs looked up in the web archive. */
  archiveLookups = [];
  /** One message for each invalid model request. Any entry fails the test. */
  validationErrors = [];

  /** Starts a server that is closed when the test `t` ends. */
  static async start(t) {
    const server = new MockServer();
    const handlerErrors = [];
    const httpServer = createServer((request, response) => {
      server.#routeRequest(request, response).catch((error) => {
        if (error.code !== 'ECONNRESET') handlerErrors.push(error);
        response.destroy();
      });
    });
    server.host = await listenOnLoopback(t, httpServer);
    server.url = `http://${server.host}`;

    // A hook that throws skips the later cleanup hooks, so the nested call puts these assertions last.
    t.after(() => {
      t.after(() => {
        assert.ifError(handlerErrors[0]);
        assert.deepEqual(server.validationErrors, [], 'the mock model received an invalid request');
      });
    });
    return server;
  }

  /**
   * Sets the model's replies, one per request; the last one repeats. A reply is a string, an object, or a function from
   * the request body to either. All fields of the object are optional:
   *
   * - `thinking`, `text`, `calls` (`[[name, input]]`; a string input is sent as raw JSON): the content
   * - `textStream`: an async iterable of text chunks, instead of `text`
   * - `status`, `errorType`, `headers`: an HTTP error whose message is `text`
   * - `errorType` without `status`: an error event after the content
   * - `stopReason`: overrides the default `stop_reason`
   * - `isTruncated`: closes the stream after the content, without the final events
   * - `blockUntil`: a promise awaited between the content and the final events
   * - `delayMs`, `chunkDelayMs`: simulated latency before the reply and after each chunk
   * - `cost`: the price in USD that Chat Completions reports
   */
  setReplies(...replies) {
    this.replies = replies;
  }

  /** Adds or replaces the page `{title, snippet, body, status, headers, delayMs, blockUntil}`. Returns its URL. */
  setPage(path, page) {
    const url = new URL(path, this.url).href;
    const existingIndex = this.pages.findIndex((candidate) => candidate.url === url);
    this.pages[existingIndex === -1 ? this.pages.length : existingIndex] = { ...page, path, url };
    return url;
  }

  /** The environment variables that restrict Footnote to this server. Tavily is used without a key. */
  buildEnv({ hasModelKey = true, searchEngine = 'tavily' } = {}) {
    return {
      FOOTNOTE_ONLY_HOSTS: this.host,
      FOOTNOTE_LOCAL_PAGES: this.host,
      FOOTNOTE_SEARCH: searchEngine,
      FOOTNOTE_SEARCH_URL: this.url,
      FOOTNOTE_ARCHIVE_URL: this.url,
      FOOTNOTE_WEATHER_URL: this.url,
      HF_ENDPOINT: this.url,
      ANTHROPIC_BASE_URL: this.url,
      BRAVE_BASE_URL: this.url,
      TAVILY_BASE_URL: this.url,
      OLLAMA_BASE_URL: this.url,
      OPENROUTER_BASE_URL: `${this.url}/router/v1`,
      ...(hasModelKey && { ANTHROPIC_API_KEY: MODEL_KEY }),
      ...(searchEngine === 'brave' && { BRAVE_API_KEY: SEARCH_KEY }),
    };
  }

  /** The body of one model request as JSON text. A negative `index` counts from the end. */
  getModelRequestJson(index = -1) {
    return JSON.stringify(this.modelRequests.at(index));
  }

  /** The `tool_result` blocks of the latest model request. */
  getToolResults() {
    const blocks = this.modelRequests.at(-1).messages.flatMap((message) => message.content);
    return blocks.filter((block) => block.type === 'tool_result');
  }

  getRequestedPaths() {
    return this.pageRequests.map(({ path }) => path);
  }

  getSearchQueries() {
    return this.searchRequests.map(({ query }) => query);
  }

  async #routeRequest(rawRequest, response) {
    const url = new URL(this.url + rawRequest.url);
    const body = rawRequest.method === 'POST' ? await json(rawRequest) : undefined;
    const route = `${rawRequest.method} ${url.pathname}`;
    const handleRequest = this.routes[route] ?? DEFAULT_ROUTES[route] ?? handlePageRequest;
    return handleRequest(this, { url, headers: rawRequest.headers, body }, response);
  }
}
