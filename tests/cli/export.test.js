// `footnote-cli export`. Pandoc parses the output as an independent reader.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';

import { assertIncludes } from '../support/assertions.js';
import { Cli } from '../support/cli.js';
import { createJudge } from '../support/mock-judge.js';
import { buildArticle } from '../support/mock-server.js';
import { FACT, QUESTION, SEARCH_CALL, startWithSite } from './site-fixture.js';

const PAPER_METADATA = [
  ['citation_title', 'Pears &amp; frost: 50% of a {long} story'],
  ['citation_author', 'Åberg, Mira'],
  ['citation_author', 'Jon van Dael'],
  ['citation_journal_title', 'Orchard Letters'],
  ['citation_publication_date', '2026'],
  ['citation_volume', '12'],
  ['citation_issue', '3'],
  ['citation_firstpage', '45'],
  ['citation_lastpage', '58'],
  ['citation_doi', 'doi:10.5555/ol.2026_45'],
];
const PAPER_ANSWER = `${FACT} [1] It sold 77 tonnes [1].

| Fruit | Tonnes |
|---|--:|
| Pears [1] | 1,840 |
| =cmd() | -4 |

1. **Bold** <script>x()</script>`;

/** Names no line, since that would add a footnote to an uncited claim. */
const judgeWithoutEvidence = createJudge((text) => ({
  ruling: text.includes('1,840') ? 'not_a_claim' : 'no_evidence',
  evidence: [],
}));

function runPandoc(cli, ...args) {
  return execFileSync('pandoc', ['--wrap=none', ...args], { cwd: cli.homeDirectory, encoding: 'utf8' });
}

/** Creates a conversation whose answer is `PAPER_ANSWER` and whose only source has `PAPER_METADATA`. */
async function createPaperConversation(t) {
  const { server, cli } = await Cli.start(t);
  const page = buildArticle('Pears', [
    FACT,
    'Frost came late to the valley that year, and the trees took no harm from it.',
  ]);
  const metaTags = PAPER_METADATA.map(([name, value]) => `<meta name="${name}" content="${value}">`).join('');
  const url = server.setPage('/paper?a=1&b=2', { ...page, body: page.body.replace('</head>', `${metaTags}</head>`) });
  server.setReplies(SEARCH_CALL, PAPER_ANSWER);
  server.judge = judgeWithoutEvidence;
  const { conversation } = await cli.askQuestion(QUESTION);

  const exportAs = (format, ...flags) => cli.exportConversation(conversation, '--format', format, ...flags);
  async function convertExport(format, ...pandocArgs) {
    await exportAs(format, '-o', `out.${format}`);
    return runPandoc(cli, ...pandocArgs, `out.${format}`);
  }
  return { cli, conversation, url, exportAs, convertExport };
}

test('exports Markdown whose footnotes all resolve and whose only links are source URLs', async (t) => {
  const { server, cli, reportUrl } = await startWithSite(t);
  server.judge = judgeWithoutEvidence;
  const table = '| Fruit | Tonnes |\n|---|--:|\n| Pears \\| nashi | 1,840 [2] |';
  server.setReplies(
    SEARCH_CALL,
    `${FACT} [2](mostly) From $59 to $40 [9].\n\n${table}\n\n[x](https://made.example) <img src=y>`,
  );
  const { conversation } = await cli.askQuestion(QUESTION);
  server.setReplies(`- Tea was served [1]\n- The [report](${reportUrl}) agrees`);
  await cli.askQuestion('And *then*?', '--conversation', conversation);
  assert.equal((await cli.runCommand('export', conversation, '--format', 'md', '-o', 'out.md')).code, 0);

  for (const dialect of ['gfm', 'markdown']) {
    const html = runPandoc(cli, '--fail-if-warnings', '-f', dialect, 'out.md');
    const linkUrls = new Set(html.matchAll(/href="(http[^"]+)"/g).map((match) => match[1]));
    assert.deepEqual(linkUrls, new Set([`${server.url}/choir`, reportUrl]), dialect);
    assert.equal(html.match(/class="footnote-ref"/g).length, 3);
    assertIncludes(html, QUESTION, 'And *then*?', 'From $59 to $40 [9]', 'Pears | nashi</td>', '&lt;img');
  }
});

test('names the unknown conversation id or the unwritable path in the error', async (t) => {
  const { server, cli } = await Cli.start(t);
  server.setReplies('Hello.');
  const { conversation } = await cli.askQuestion('Hi');
  assert.match((await cli.runCommand('export', 'absent', '--format', 'md')).stderr, /no conversation “absent”/);
  const { code, stderr } = await cli.runCommand('export', conversation, '--format', 'md', '-o', 'no/such/out.md');
  assert.equal(code, 1);
  assert.match(stderr, /no\/such\/out\.md could not be saved/);
});

test('includes the quote, the URL and the warning in Markdown, DOCX and HTML', async (t) => {
  const { url, exportAs, convertExport } = await createPaperConversation(t);
  for (const format of ['md', 'docx', 'html']) {
    const text = await convertExport(format, '--to=plain');
    assertIncludes(
      text,
      `“${FACT}”`,
      url,
      '⚠ 77 tonnes not found in source',
      'Orchard Letters',
      '<script>x()</script>',
    );
  }
  const docxAsHtml = await convertExport('docx', '--to=html');
  assert.equal(docxAsHtml.match(/class="footnote-ref"/g).length, 3);
  assertIncludes(docxAsHtml, `href="${url.replace('&', '&amp;')}"`);
  const html = await exportAs('html');
  assertIncludes(html, '&lt;script');
  assert.doesNotMatch(html, /<script|<link|src=/);
});

test('builds references in every citation format from the page’s metadata', async (t) => {
  const { exportAs, convertExport } = await createPaperConversation(t);
  const [entry] = JSON.parse(await convertExport('bib', '--from=bibtex', '--to=csljson'));
  assert.partialDeepStrictEqual(entry, {
    DOI: '10.5555/ol.2026_45',
    'container-title': 'Orchard Letters',
    page: '45-58',
  });
  assert.deepEqual(entry.author[0], { family: 'Åberg', given: 'Mira' });
  assert.deepEqual(entry.issued, { 'date-parts': [[2026]] });
  assert.match(entry.title, /Pears & frost: 50% of a \(long\) story/);
  for (const [format, expectedPattern] of Object.entries({
    ris: /^TY {2}- JOUR\r\n[^]*AU {2}- van Dael, Jon\r\n[^]*EP {2}- 58\r\n[^]*ER {2}- \r\n/,
    apa: /^Åberg, M\., & Dael, J\. van\. \(2026\)\. .*\*Orchard Letters\*, \*12\*\(3\), 45–58\./,
    mla: /^Åberg, Mira, and Jon van Dael\. .*vol\. 12, no\. 3/,
    chicago: /^Åberg, Mira, and Jon van Dael\. 2026\./,
    vancouver: /^\[1\] Åberg M, Dael J van\. /,
  })) {
    assert.match(await exportAs(format), expectedPattern);
  }
});

test('exports a table as CSV with source URLs and escaped formulas', async (t) => {
  const { cli, conversation, url, exportAs } = await createPaperConversation(t);
  assert.deepEqual((await exportAs('csv')).trim().split('\n'), [
    'Fruit,Tonnes,Sources,Warning',
    `Pears,"1,840",${url},`,
    "'=cmd(),-4,,(⚠ no source cited)",
  ]);
  const missingTableRun = await cli.runCommand('export', conversation, '--format', 'csv', '--table', '2');
  assert.partialDeepStrictEqual(missingTableRun, { code: 1, stdout: '' });
  assert.match(missingTableRun.stderr, /table/);
});
