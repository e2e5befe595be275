// Benchmark of every export format on a long report, and on one 4 times as long. It asserts no threshold.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { addPaper } from '../cli/paper-fixture.js';
import { Cli } from '../support/cli.js';
import { buildToolCall } from '../support/mock-server.js';
import { measureTime } from './timing.js';

const SOURCE_COUNT = 40;
const CITATIONS_PER_SECTION = 20;
const STYLES = ['apa', 'mla', 'chicago', 'vancouver'];
const EXPORT_ARGUMENTS = [
  ...['md', 'html', 'docx', 'csv', 'xlsx', 'json', 'ris', 'bib', ...STYLES].map((format) => [format]),
  ...['md', 'html', 'docx'].flatMap((format) => STYLES.map((style) => [format, '--citations', style])),
];
/** With one cited sentence, a paragraph has 50 words. */
const COMMENTARY =
  'Readers may wish to weigh this against their own experience of the trade, since growers differ in how they count, ' +
  'and since a good season in one valley can be a poor one in the next valley over.';

const formatFact = (index) => `Orchard ${index} picked ${1000 + 7 * index} tonnes of pears in the last season.`;
const formatName = (index) => `Mira ${String.fromCodePoint(65 + (index % 26))}${'e'.repeat(1 + index / 26)}rling`;

function buildReport(citationCount) {
  const blocks = ['# Pears', '| Orchard | Tonnes |\n| --- | --- |\n| Orchard 0 | 1000 [1] |'];
  for (let index = 0; index < citationCount; index++) {
    if (index % CITATIONS_PER_SECTION === 0) blocks.push('## Findings', String.raw`$$y = \frac{\sum_i x_i}{n}$$`);
    blocks.push(`${formatFact(index)} [${(index % SOURCE_COUNT) + 1}] ${COMMENTARY}`);
  }
  return blocks.join('\n\n');
}

for (const citationCount of [200, 800]) {
  test(`measures each export of a report with ${citationCount} citations`, async (t) => {
    const { server, cli } = await Cli.start(t);
    cli.env.FOOTNOTE_CHECK = 'words';
    const urls = Array.from({ length: SOURCE_COUNT }, (_, sourceIndex) => {
      const facts = Array.from({ length: citationCount / SOURCE_COUNT }, (_, index) =>
        formatFact(index * SOURCE_COUNT + sourceIndex),
      );
      const authors = [formatName(sourceIndex), 'Jon Dael'];
      const paper = { title: `Yield study ${sourceIndex}`, authors, journal: 'Orchard Letters', date: '2026' };
      return addPaper(server, `/paper/${sourceIndex}`, paper, facts);
    });
    const report = buildReport(citationCount);
    // One chunk, because the draft is parsed again as chunks arrive, which is not what is measured.
    server.setReplies(...urls.map((url) => buildToolCall('read_page', { url })), { textStream: [report] });
    const question = `Compare ${urls.join(' ')}`;
    const { conversation, sources } = await cli.askQuestion(question, '--max-steps', '60', '--budget', '100');
    assert.equal(sources.length, SOURCE_COUNT);

    const timings = [];
    for (const args of EXPORT_ARGUMENTS) {
      const { elapsedMs, result } = await measureTime(() =>
        cli.runCommand('export', conversation, '-o', 'out', '--format', ...args),
      );
      assert.equal(result.code, 0, result.stderr);
      timings.push(`${args.join(' ').replace(' --citations', '')} ${elapsedMs}`);
    }
    t.diagnostic(`${report.split(/\s+/).length} words, ${SOURCE_COUNT} sources: ${timings.join(', ')} ms`);
  });
}
