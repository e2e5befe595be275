// Mock web pages and a mock of the Wayback Machine's availability API.

import { sendJson, simulateLatency } from './http.js';

const NOT_FOUND_PAGE = { status: 404, body: 'Not found' };

const escapeHtml = (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');

/** Builds a page for `MockServer.setPage`, with navigation and footer boilerplate. `paragraphs` are HTML. */
export function buildArticle(title, paragraphs, metadata = {}) {
  const metaTags = Object.entries(metadata).map(([name, value]) => `<meta property="${name}" content="${value}">`);
  const body = `<!doctype html>
<html lang="en">
<head><meta charset="utf-8"><title>${escapeHtml(title)}</title>${metaTags.join('')}</head>
<body>
<nav><a href="/">Home</a> <a href="/topics">All topics</a> <a href="/subscribe">Subscribe now</a></nav>
<main><article>
<h1>${escapeHtml(title)}</h1>
${paragraphs.map((paragraph) => `<p>${paragraph}</p>`).join('\n')}
</article></main>
<footer>All rights reserved. <a href="/cookies">Cookie settings</a></footer>
</body>
</html>`;
  return { title, snippet: paragraphs[0]?.replaceAll(/<[^>]*>/g, '').slice(0, 160), body };
}

export async function handlePageRequest(server, { url, headers }, response) {
  server.pageRequests.push({ path: url.pathname + url.search, headers });
  const page = server.pages.find((candidate) => candidate.url === url.href) ?? NOT_FOUND_PAGE;
  await simulateLatency(page.delayMs);
  await page.blockUntil;
  response.setHeader('content-type', 'text/html; charset=utf-8');
  response.writeHead(page.status ?? 200, page.headers);
  response.end(page.body);
}

/** Reports a snapshot of `URL` if the test has set a page at `/web/TIMESTAMPid_/URL`. */
export function handleArchiveLookup(server, { url }, response) {
  const requestedUrl = url.searchParams.get('url');
  server.archiveLookups.push(requestedUrl);
  const snapshot = server.pages.find(({ path }) => path.endsWith(`id_/${requestedUrl}`));
  const closest = snapshot && {
    available: true,
    status: '200',
    timestamp: snapshot.path.match(/\d{14}/)[0],
    url: snapshot.url.replace('id_/', '/'),
  };
  sendJson(response, 200, { url: requestedUrl, archived_snapshots: { closest } });
}
