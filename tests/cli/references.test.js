// References of pages and attached papers, and tables as XLSX, through `footnote-cli`.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { assertExcludes, assertIncludes } from '../support/assertions.js';
import { Cli } from '../support/cli.js';
import { buildArticle, buildToolCall } from '../support/mock-server.js';
import { buildPaperPdf, PAPER_FACT } from '../support/paper.js';
import { readZipText } from '../support/zip.js';
import { FACT, QUESTION, SEARCH_CALL } from './site-fixture.js';

/** Resolves to a function that exports a conversation whose `answer` cites one page with `headHtml`. */
async function citePage(t, headHtml, { title = 'Pears', answer = `${FACT} [1]` } = {}) {
  const { server, cli } = await Cli.start(t);
  const page = buildArticle(title, [FACT, 'Frost came late to the valley that year, and the trees took no harm.']);
  server.setPage('/paper?id=7&utm_source=mail', { ...page, body: page.body.replace('</head>', `${headHtml}</head>`) });
  server.setReplies(SEARCH_CALL, answer);
  const { conversation } = await cli.askQuestion(QUESTION);
  return { cli, exportAs: (format, ...flags) => cli.exportConversation(conversation, '--format', format, ...flags) };
}

const formatMetaTags = (...tags) => tags.map(([name, value]) => `<meta name="${name}" content="${value}">`).join('');

test('cites an attached paper by the title, authors, journal and year of its first page', async (t) => {
  const { server, cli } = await Cli.start(t);
  cli.writeFile('download(3).pdf', buildPaperPdf());
  server.setReplies(buildToolCall('read_file', { path: 'download(3).pdf' }), `${PAPER_FACT} [1]`);
  const { conversation } = await cli.askQuestion('How much was lost?', '--attach', 'download(3).pdf', '--no-web');
  const exportAs = (format) => cli.exportConversation(conversation, '--format', format);

  assert.match(
    await exportAs('apa'),
    /^Lee, A\., & Dahl, B\. \(2021\)\. Frost, CO2 and iPhone .*Orchard Letters.*45–58/,
  );
  assert.match(await exportAs('mla'), /Frost, CO2 and iPhone Sensors in Orchards/);
  assertIncludes(await exportAs('ris'), 'TY  - JOUR', 'DO  - 10.5555/ol.45');
});

test('exports a retracted chapter with its type, each author once and no tracking parameters', async (t) => {
  const authorTags = ['Lee AB', 'Lee AB', 'Orchard Study Group'].map((name) => ['citation_author', name]);
  const headHtml = formatMetaTags(...authorTags, ['citation_inbook_title', 'Fruit in Winter']);
  const { exportAs } = await citePage(t, headHtml, { title: 'RETRACTED CHAPTER: Pears' });
  const ris = await exportAs('ris');
  assertIncludes(ris, 'TY  - CHAP\r\nTI  - RETRACTED: Pears\r\nAU  - Lee, A. B.\r\nAU  - Orchard Study Group,\r\nT2');
  assertIncludes(ris, '/paper?id=7\r\n');
  assert.match(await exportAs('bib'), /^@incollection[^]*booktitle = \{Fruit in Winter\}/);
  assertIncludes(await exportAs('apa'), 'RETRACTED: Pears');
});

test('keeps an organization whole although its name looks like a person’s', async (t) => {
  const data = { '@type': 'NewsArticle', author: { '@type': 'Organization', name: 'Green Valley' } };
  const { exportAs } = await citePage(t, `<script type="application/ld+json">${JSON.stringify(data)}</script>`);
  assert.match(await exportAs('apa'), /^Green Valley\. /);
});

test('exports XLSX with typed cells, a sheet of sources and no formula', async (t) => {
  const answer = '| Fruit | Tonnes | Share | Picked |\n|---|---|---|---|\n| =1+1 | 1,840 [1] | 7.5% | 3 March 2024 |';
  const { cli, exportAs } = await citePage(t, '', { answer });
  await exportAs('xlsx', '-o', 'out.xlsx');
  const readPart = (name) => readZipText(cli.resolvePath('out.xlsx'), name);

  const sheet = readPart('xl/worksheets/sheet1.xml');
  const numbers = sheet.matchAll(/<c r="[B-D]2" s="\d+"><v>([^<]+)/g).map((match) => Number(match[1]));
  assert.deepEqual([...numbers], [1840, 0.075, 45354]);
  assertExcludes(sheet, '<f>');
  assertIncludes(readPart('xl/sharedStrings.xml'), '<t>=1+1</t>', '<t>Pears</t>', '/paper?id=7<');
});
