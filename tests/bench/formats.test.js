// Benchmarks of a question about an attachment in each format, at a typical size and at 10 times that. They assert no
// threshold.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';

import { buildFillerLines, FACT, QUESTION } from '../cli/site-fixture.js';
import { Cli } from '../support/cli.js';
import { buildArticle } from '../support/mock-server.js';
import { buildPdf } from '../support/pdf.js';
import { buildWorkbook } from '../support/workbook.js';
import { measureTime } from './timing.js';

const LINES_PER_PAGE = 40;
const MEMORY_SAMPLE_INTERVAL_MS = 3;

function buildMarkdown(lines) {
  return lines.map((line, index) => (index % LINES_PER_PAGE ? line : `# Part ${index}\n\n${line}`)).join('\n\n');
}

function splitIntoPages(lines) {
  return Array.from({ length: lines.length / LINES_PER_PAGE }, (_, pageIndex) =>
    lines.slice(pageIndex * LINES_PER_PAGE, (pageIndex + 1) * LINES_PER_PAGE),
  );
}

function convertWithPandoc(lines, format) {
  const options = { input: buildMarkdown(lines), maxBuffer: Infinity };
  return execFileSync('pandoc', ['-f', 'commonmark', '-t', format, '-o', '-'], options);
}

const FILE_BUILDERS = {
  txt: (lines) => lines.join('\n\n'),
  md: buildMarkdown,
  csv: (lines) => ['Number,Minute', ...lines.map((line, index) => `${index},"${line}"`)].join('\n'),
  html: (lines) => buildArticle('Minutes', lines).body,
  xlsx: (lines) =>
    buildWorkbook(
      'Minutes',
      lines.map((line, index) => [index, line]),
    ),
  docx: (lines) => convertWithPandoc(lines, 'docx'),
  odt: (lines) => convertWithPandoc(lines, 'odt'),
  pptx: (lines) => convertWithPandoc(lines, 'pptx'),
  pdf: (lines) => buildPdf(splitIntoPages(lines)),
};

/** Samples the peak resident set size of `child`, excluding its subprocesses, until it exits. Linux only. */
async function measurePeakMemoryMb(child) {
  let peakKb = 0;
  while (child.exitCode === null && child.signalCode === null) {
    const status = await readFile(`/proc/${child.pid}/status`, 'utf8').catch(() => '');
    peakKb = Math.max(peakKb, status.match(/VmHWM:\s*(\d+)/)?.[1] ?? 0);
    await setTimeout(MEMORY_SAMPLE_INTERVAL_MS);
  }
  return Math.round(peakKb / 1024);
}

for (const [format, buildFile] of Object.entries(FILE_BUILDERS)) {
  test(`measures time and memory for a .${format} attachment`, async (t) => {
    for (const lineCount of [4000, 40_000]) {
      const { cli } = await Cli.start(t, { hasModelKey: false });
      cli.writeFile(`file.${format}`, buildFile([...buildFillerLines(lineCount - 1), FACT]));
      const { child, completion } = cli.spawnCommand('ask', QUESTION, '--attach', `file.${format}`, '--no-web');
      const [{ elapsedMs, result }, peakMemoryMb] = await Promise.all([
        measureTime(() => completion),
        measurePeakMemoryMb(child),
      ]);
      assert.match(result.stdout, /1,840/);
      t.diagnostic(`${lineCount} lines: ${elapsedMs} ms, ${peakMemoryMb} MB`);
    }
  });
}
