// Sources with bibliographic metadata, for the tests and the benchmark of documents to hand in.

import { buildArticle } from '../support/mock-server.js';

/** Serves an article with `sentences` at `path`. `paper` has a title, authors, a journal and a date. Returns its URL. */
export function addPaper(server, path, { title, authors, journal, date }, sentences) {
  const metadata = [
    ['citation_title', title],
    ...authors.map((author) => ['citation_author', author]),
    ['citation_journal_title', journal],
    ['citation_publication_date', date],
  ];
  const metaTags = metadata.map(([name, value]) => `<meta name="${name}" content="${value}">`).join('');
  const page = buildArticle(title, sentences);
  return server.setPage(path, { ...page, body: page.body.replace('</head>', `${metaTags}</head>`) });
}
