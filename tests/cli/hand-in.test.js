// `footnote-cli export --citations`, and formulas, direction and paths in exports. Pandoc is the independent reader.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { ZipBuffer } from 'node:zlib';

import { assertExcludes, assertIncludes } from '../support/assertions.js';
import { Cli } from '../support/cli.js';
import { buildToolCall } from '../support/mock-server.js';
import { buildPdf } from '../support/pdf.js';
import { addPaper } from './paper-fixture.js';
import { buildFillerLines, FACT, QUESTION, SEARCH_CALL } from './site-fixture.js';

const FROST_FACT = 'Frost reached the Lindmoor orchard on 14 nights in 2026.';
const PAPER = { authors: ['Mira Åberg', 'Jon Dael'], journal: 'Orchard Letters', date: '2026' };
const FORMULA = String.raw`A = P(1 + \frac{r}{n})^{nt}`;

/** Answers `question` with `answer`. Sources 1 and 2 share their authors and year, and 2 comes first in a list. */
async function createAnswer(t, answer, question = QUESTION) {
  const { server, cli } = await Cli.start(t);
  cli.env.FOOTNOTE_CHECK = 'words';
  addPaper(server, '/yield', { ...PAPER, title: 'Yield of pears' }, [FACT, ...buildFillerLines(3)]);
  addPaper(server, '/frost', { ...PAPER, title: 'Frost and pears' }, [FROST_FACT, ...buildFillerLines(3, 'board')]);
  server.setPage('/blocked', { title: 'Blocked', status: 403 });
  server.setReplies(SEARCH_CALL, answer);
  const { conversation } = await cli.askQuestion(question);
  return { server, cli, conversation, ...bindExports(cli, conversation) };
}

function bindExports(cli, conversation) {
  const runProgram = (program, ...args) => execFileSync(program, args, { cwd: cli.homeDirectory, encoding: 'utf8' });
  return {
    exportText: (...flags) => cli.exportConversation(conversation, ...flags),
    /** Resolves to pandoc's conversion of the export in `format` to `outputFormat`. */
    async convertExport(format, outputFormat, ...flags) {
      await cli.exportConversation(conversation, '--format', format, '-o', `out.${format}`, ...flags);
      return runProgram('pandoc', '--wrap=none', `--to=${outputFormat}`, `out.${format}`).replaceAll('\u00a0', ' ');
    },
    /** Reads a part of the last Word export. */
    readWordPart: (path) => new ZipBuffer(readFileSync(cli.resolvePath('out.docx'))).get(path).contentSync().toString(),
  };
}

const cite = (sentence, markers) => `${sentence.slice(0, -1)} ${markers}.`;

test('cites in the text and lists the references in each style', async (t) => {
  const { exportText } = await createAnswer(t, `${cite(FACT, '[1]')} ${FROST_FACT} [2] Both hold ([1], [2]).`);
  for (const [style, expectedTexts] of Object.entries({
    apa: [
      'in 2026 (Åberg & Dael, 2026b). Frost',
      'in 2026 (Åberg & Dael, 2026a). Both hold (Åberg & Dael, 2026a, 2026b).',
      '## References\n\nÅberg, M., & Dael, J. (2026a). Frost and pears. *Orchard Letters*.',
    ],
    mla: ['(Åberg and Dael, “Yield of Pears”).', '## Works Cited\n\nÅberg, Mira, and Jon Dael. “Frost and Pears.”'],
    chicago: ['(Åberg and Dael 2026b).', 'Åberg, Mira, and Jon Dael. 2026a. “Frost and Pears.”'],
    vancouver: ['in 2026 [1]. Frost', 'Both hold [1,2].', '\n[2] Åberg M, Dael J. Frost and pears.'],
  })) {
    const markdown = await exportText('--citations', style);
    assertIncludes(markdown, ...expectedTexts);
    assertExcludes(markdown, '[^', '\\', 'statements', ',.');
  }
});

test('takes the title from the option, the answer’s heading or the question', async (t) => {
  const question = 'Write a 120-word memo on the pear harvest. Be brief.';
  const { server, cli, conversation, exportText } = await createAnswer(t, cite(FACT, '[1]'), question);
  assert.match(await exportText('--citations', 'apa'), /^# Memo on the pear harvest\n\nThe Lindmoor/);
  server.setReplies(`## Pears in brief\n\n### Yield\n\n${cite(FACT, '[1]')}`);
  await cli.askQuestion('Again, with headings', '--conversation', conversation);
  assert.match(await exportText('--citations', 'apa', '--turn', '2'), /^# Pears in brief\n\n## Yield\n/);
  const html = await exportText('--citations', 'apa', '--turn', '2', '--format', 'html', '--title', '<b>Mine');
  assertIncludes(html, '<title>&lt;b&gt;Mine</title>', '<h1>&lt;b&gt;Mine</h1>');
  assertExcludes(html, 'Pears in brief', 'Again');
});

test('cites the pages of an attached PDF, also for a sentence that the citation covers', async (t) => {
  const { server, cli } = await Cli.start(t);
  cli.env.FOOTNOTE_CHECK = 'words';
  cli.writeFile('report.pdf', buildPdf([buildFillerLines(3), [FROST_FACT], [FACT]], { title: 'Harvest' }));
  const answer = `${cite(FACT, '[1]')}\n\n${FROST_FACT} ${cite(FACT, '[1]')}`;
  server.setReplies(buildToolCall('read_file', { path: 'report.pdf' }), answer);
  const { conversation } = await cli.askQuestion(QUESTION, '--attach', 'report.pdf', '--no-web');
  for (const [style, pattern] of Object.entries({
    apa: /, p\. 3\)\.\n[^]*, pp\. 2–3\)\./,
    mla: / 3\)\.\n[^]* 2–3\)\./,
    chicago: /, 3\)\.\n[^]*, 2–3\)\./,
    vancouver: /\[1, p\. 3\]\.\n[^]*\[1, pp\. 2–3\]\./,
  })) {
    const markdown = await cli.exportConversation(conversation, '--citations', style);
    assert.match(markdown.replaceAll('\u00a0', ' '), pattern);
  }
});

test('writes Zotero fields and comments in Word, and reports the open warnings', async (t) => {
  const answer = `${cite(FACT, '[1]')} It sold 77 tonnes [1].`;
  const { cli, conversation, convertExport, readWordPart } = await createAnswer(t, answer);
  const text = await convertExport('docx', 'plain', '--citations', 'apa');
  assertIncludes(text, 'It sold 77 tonnes (Åberg & Dael, 2026).', 'Åberg, M., & Dael, J. (2026). Yield of pears.');
  assertExcludes(text, 'not found');
  assert.match(readWordPart('word/comments.xml'), /77 tonnes not found in source/);
  const documentXml = readWordPart('word/document.xml');
  assert.match(documentXml, /commentRangeStart w:id="0"\/><w:r><w:t [^>]+>It sold 77/);
  const fieldJson = documentXml
    .match(/CSL_CITATION ([^<]+)/)[1]
    .replaceAll('&quot;', '"')
    .replaceAll('&amp;', '&');
  const { properties, citationItems } = JSON.parse(fieldJson);
  assert.equal(properties.plainCitation, '(Åberg & Dael, 2026)');
  assert.equal(citationItems[0].itemData.title, 'Yield of pears');
  assert.match(readWordPart('docProps/custom.xml'), /ZOTERO_PREF_1.*zotero\.org\/styles\/apa/);

  const { stdout, stderr } = await cli.runCommand('export', conversation, '--citations', 'apa');
  assertExcludes(stdout, 'not found');
  assert.match(stderr, /“It sold 77 tonnes\.” Warning: 77 tonnes not found/);
  const invalidRun = await cli.runCommand('export', conversation, '--citations', 'apa', '--format', 'ris');
  assert.partialDeepStrictEqual(invalidRun, { code: 1, stdout: '' });
  assert.match(invalidRun.stderr, /only to md, docx and html/);
});

test('gives a warning to its own cell’s footnote, separates only adjacent marks, and lists what was not read', async (t) => {
  const table = '| Crop | Tonnes picked |\n|---|---|\n| Pears [1] | 77 |';
  const { exportText } = await createAnswer(t, `${cite(FACT, '[1][2]')} ${cite(FROST_FACT, '[2]')}\n\n${table}`);
  const markdown = await exportText();
  assertIncludes(markdown, '[^1] [^2].', '| Pears[^4] | 77[^5] **(⚠');
  assert.deepEqual(markdown.match(/^\[\^\d\](?=.*Warning)/gm), ['[^5]']);
  assert.match(markdown, /\*Not read:\*\n\n- .*blocked: /);
  const html = await exportText('--format', 'html');
  const marks = html.matchAll(/<sup>(.*?)<\/sup>/g).map((match) => match[1].replaceAll(/<[^>]+>/g, ''));
  assert.deepEqual([...marks], ['1, 2', '3', '4', '5']);
});

test('keeps formulas as formulas and prices as prices in every format', async (t) => {
  const answer = String.raw`With \(${FORMULA}\), $5 becomes $9.

$$\sum_{i=1}^{n} \sqrt{x_i}$$`;
  const { convertExport } = await createAnswer(t, answer);
  for (const format of ['md', 'docx', 'html']) {
    const latex = (await convertExport(format, 'latex')).replaceAll(/\\left|\\right|\\limits|\s/g, '');
    assertIncludes(latex, String.raw`\(A=P`, String.raw`\frac{r}{n}`, String.raw`\[\sum_{i=1}^{n}`, String.raw`\sqrt`);
    assertIncludes(latex, String.raw`\$5becomes\$9.`);
  }
});

test('gives right-to-left paragraphs, lists and tables their direction', async (t) => {
  const answer = 'NASA أطلقت قمرا جديدا.\n\n- بند أول\n\n| اسم | عدد |\n|---|---|\n| قمر | 3 |\n\nIn English.';
  const { exportText, convertExport, readWordPart } = await createAnswer(t, answer);
  const html = await exportText('--format', 'html', '--citations', 'apa');
  assertIncludes(html, '<p dir="rtl">NASA', '<ul dir="rtl">', '<table dir="rtl">', '<p>In English');
  await convertExport('docx', 'plain', '--citations', 'apa');
  const documentXml = readWordPart('word/document.xml');
  const findParagraph = (text) => documentXml.split('<w:p>').find((paragraph) => paragraph.includes(text));
  assertIncludes(findParagraph('NASA'), '<w:bidi/>', '<w:rtl/>');
  assertIncludes(findParagraph('بند'), '<w:bidi/>');
  assertIncludes(documentXml, '<w:bidiVisual/>');
  assertExcludes(findParagraph('In English'), '<w:bidi/>');
});

test('omits local paths from the JSON export, which still replays', async (t) => {
  const { server, cli } = await Cli.start(t);
  cli.writeFile('client x/reports/2026/harvest.txt', `${FACT}\nSaved in ${cli.resolvePath('client x/reports')}.`);
  cli.writeFile('client x/reports/broken.pdf', '%PDF-1.4');
  const path = cli.resolvePath('client x/reports/2026/harvest.txt');
  const readCall = buildToolCall('read_file', { path });
  server.setReplies(readCall, buildToolCall('read_file', { path: `${path}.absent` }), cite(FACT, '[1]'));
  const { conversation } = await cli.askQuestion(`What does ${path} say?`, '--attach', 'client x/reports', '--no-web');
  const json = await cli.exportConversation(conversation, '--format', 'json');
  assertExcludes(json, cli.homeDirectory, 'client x', 'client%20x');
  assertIncludes(json, 'reports/2026/harvest.txt');
  const markdown = await cli.exportConversation(conversation);
  assertIncludes(markdown, 'broken.pdf');
  assertExcludes(markdown.replace(path, ''), 'client x');
  cli.writeFile('trace.json', json);
  const { is_rechecked: isRechecked, differences, claims } = await cli.runJsonCommand('replay', 'trace.json');
  assert.deepEqual([isRechecked, differences, claims[0].verdict], [true, [], 'found']);
});
