// The shared setup of the window tests: a desktop session, mock pages about a ferry, and a running Footnote window.

import { App } from '../support/app.js';
import { Desktop } from '../support/desktop.js';
import { buildArticle, buildToolCall, MockServer } from '../support/mock-server.js';

export const QUESTION = 'How has the electric ferry to Skerry Island worked out?';
export const SEARCH_CALL = buildToolCall('web_search', { query: 'Skerry Island electric ferry results' });
export const ANSWER = `It has gone well on cost, and less well in winter. In its first year the ferry carried \
**412,000 passengers**, and energy cost 61% less than on the diesel boat that it replaced [1].

| | Diesel boat | Electric ferry |
| --- | ---: | ---: |
| Crossing time [1] | 35 min | 28 min |
| Cancelled sailings [2] | 41 | 67 |

## What went wrong

- Ice on the charging arm caused most of the cancellations [2].
- A heated cover is due to be fitted before next winter [2].`;

function addFerryPages(server) {
  const reportUrl = server.setPage(
    '/harbour/first-year',
    buildArticle(
      'The electric ferry’s first year in figures',
      [
        'The electric ferry to Skerry Island carried 412,000 passengers in its first year, the harbour board reports.',
        'Energy cost 61% less than on the diesel boat that it replaced, and the crossing now takes 28 minutes instead of 35.',
        'The batteries are charged for nine minutes at each end of the route, while cars and passengers come aboard.',
      ],
      { 'article:published_time': '2026-10-14' },
    ),
  );
  const newsUrl = server.setPage(
    '/gazette/winter-cancellations',
    buildArticle(
      'Islanders count the cost of a hard winter',
      [
        'The Skerry Island ferry cancelled 67 sailings last year, against 41 in the last year of the diesel boat.',
        'Ice on the charging arm caused most of the cancellations. A heated cover is due to be fitted before next winter.',
      ],
      { 'article:published_time': '2026-04-02' },
    ),
  );
  server.setPage(
    '/visit/getting-here',
    buildArticle('Getting to Skerry Island', [
      'The electric ferry leaves the mainland for Skerry Island every hour from six in the morning until ten at night.',
      'Bicycles travel free, and there is no need to book ahead unless you are bringing a car on a summer weekend.',
    ]),
  );
  server.setPage('/journal/battery-ferries', {
    title: 'Battery ferries in cold water',
    snippet: 'Operators of electric ferry routes in the north describe their first winters.',
    status: 403,
  });
  return { reportUrl, newsUrl };
}

/**
 * Launches the app with a model that searches and then replies with `ANSWER`. `env` overrides the mock server's
 * environment variables, and an undefined value removes one. `launchApp` launches it again with the same data.
 */
export async function startApp(t, { hasModelKey = true, hasKeychain = true, env = {} } = {}) {
  const desktop = await Desktop.start(t, { hasKeychain });
  const server = await MockServer.start(t);
  const pageUrls = addFerryPages(server);
  server.setReplies(SEARCH_CALL, ANSWER);
  const launchApp = () => App.launch(desktop, { ...server.buildEnv({ hasModelKey }), ...env });
  return { desktop, server, ...pageUrls, launchApp, app: await launchApp() };
}

/** `startApp`, followed by one completed turn for `QUESTION`. */
export async function startAppWithAnswer(t, options) {
  const fixture = await startApp(t, options);
  await fixture.app.submitQuestion(QUESTION);
  await fixture.app.waitForTurnEnd();
  return fixture;
}
