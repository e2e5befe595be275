// `--attach`: reading attached files and directories, and confining file access to them.

import assert from 'node:assert/strict';
import { rmSync, symlinkSync, truncateSync } from 'node:fs';
import { test } from 'node:test';

import { assertExcludes, assertIncludes } from '../support/assertions.js';
import { Cli } from '../support/cli.js';
import { buildToolCall } from '../support/mock-server.js';
import { buildPdf } from '../support/pdf.js';
import { buildFillerLines, FACT, QUESTION, startWithSite } from './site-fixture.js';

const joinParagraphs = (...paragraphs) => paragraphs.flat().join('\n\n');

function getLastPromptText(server) {
  const { messages } = server.modelRequests.at(-1);
  return messages.map(({ content }) => content).join('\n');
}

test('quotes a file with no key or network, and omits its path from the export', async (t) => {
  const { server, cli } = await Cli.start(t, { hasModelKey: false });
  cli.writeFile('Ernte 2026.TXT', Buffer.from(`\ufeff${joinParagraphs(buildFillerLines(50), FACT)}`, 'utf16le'));
  const { answer, conversation } = await cli.askQuestion(QUESTION, '--attach', 'Ernte 2026.TXT', '--no-web');
  assert.equal(answer, `> ${FACT}[1]`);
  assert.deepEqual(server.searchRequests, []);
  assert.deepEqual(server.pageRequests, []);

  const markdown = await cli.exportConversation(conversation);
  assert.match(markdown, /\[\^1\]: Ernte 2026\.TXT, attached file/);
  assertExcludes(markdown, cli.homeDirectory);
});

test('falls back to the attachments when the search fails', async (t) => {
  const { server, cli } = await Cli.start(t, { hasModelKey: false });
  server.searchStatus = 500;
  cli.writeFile('report.txt', FACT);
  const result = await cli.askQuestion(QUESTION, '--attach', 'report.txt');
  assert.partialDeepStrictEqual(result, { status: 'partial', answer: `> ${FACT}[1]` });
  assert.match(result.error.message, /from your files alone/);
});

test('sends passages of every attached document in one model call without web tools', async (t) => {
  const { server, cli } = await Cli.start(t);
  const goldPlanLines = Array.from(
    { length: 300 },
    (_, index) => `Dental cover and its yearly limit are explained in leaflet ${index}.`,
  );
  cli.writeFile('plans/gold.md', joinParagraphs(goldPlanLines));
  cli.writeFile('plans/silver.txt', joinParagraphs(buildFillerLines(300), 'Dental work is paid up to 900 euros.'));
  cli.writeFile('plans/old/bronze.txt', joinParagraphs(buildFillerLines(300), 'Nothing dental is included.'));
  server.setReplies('Done.');
  const question = 'Compare the yearly limit of the dental cover';
  const { sources } = await cli.askQuestion(question, '--attach', 'plans', '--no-web');

  const titles = sources.map(({ title }) => title);
  assert.deepEqual(titles, ['gold.md', 'bronze.txt', 'silver.txt']);
  assert.match(getLastPromptText(server), /leaflet[^]*Nothing dental[^]*900 euros/);
  assertExcludes(JSON.stringify(server.modelRequests), cli.homeDirectory);
  assert.equal(server.modelRequests.length, 1);
  assert.deepEqual(
    server.modelRequests[0].tools.map(({ name }) => name),
    ['search_sources', 'read_file', 'list_directory', 'write_file', 'calculate', 'date', 'run_python'],
  );
});

test('reports the coverage of a long PDF, paginates it and parses it only once', async (t) => {
  const { server, cli } = await Cli.start(t);
  const pages = Array.from({ length: 40 }, (_, pageIndex) => buildFillerLines(20, `club ${pageIndex}`));
  pages[29].push(FACT);
  cli.writeFile('annual.pdf', buildPdf(pages));
  server.setReplies(buildToolCall('read_file', { path: 'annual.pdf', part: 2 }), 'Read.');
  const { stdout, stderr } = await cli.runCommand('ask', QUESTION, '--attach', 'annual.pdf', '--json');
  assert.match(stderr, /Reading annual\.pdf/);
  assert.match(
    getLastPromptText(server),
    /"annual\.pdf" \(attached file; shown: passages from \d+ of 40 pages\)[^]*Page 30:\n(> .*\n)*> .*1,840 tonnes/,
  );
  assert.match(server.getToolResults()[0].content, /part 2 of 3/);

  const { conversation } = JSON.parse(stdout);
  const askFollowUp = (question) => cli.runCommand('ask', question, '--conversation', conversation);
  server.setReplies('Yes [1].');
  const cachedRun = await askFollowUp('Were the pears from Lindmoor?');
  assert.match(cachedRun.stdout, /^Yes/);
  assert.doesNotMatch(cachedRun.stderr, /Reading/);

  rmSync(cli.resolvePath('annual.pdf'));
  await askFollowUp('Were those pears from Lindmoor?');
  assertIncludes(getLastPromptText(server), 'those pears', '1,840 tonnes');
});

test('rereads a modified file in a follow-up', async (t) => {
  const { cli } = await Cli.start(t, { hasModelKey: false });
  cli.writeFile('notes/report.txt', FACT);
  const { conversation } = await cli.askQuestion(QUESTION, '--attach', 'notes', '--no-web');
  cli.writeFile('notes/report.txt', FACT.replace('1,840', '975'));
  const { answer } = await cli.askQuestion(QUESTION, '--conversation', conversation, '--no-web');
  assert.match(answer, /picked 975 .*\[1\]$/);
});

test('reports the unreadable files of a directory to the model and the user', async (t) => {
  const { server, cli } = await Cli.start(t);
  cli.writeFile('docs/report.txt', FACT);
  cli.writeFile('docs/truncated.pdf', '%PDF-1.7 and nothing more');
  cli.writeFile('docs/song.mp3', 'x');
  server.setReplies('Done.');
  const { sources, unread: failedSources } = await cli.askQuestion(QUESTION, '--attach', 'docs');
  assert.equal(sources.length, 1);
  const failedNames = failedSources.map(({ name }) => name);
  assert.deepEqual(failedNames, ['docs/truncated.pdf', 'docs/song.mp3']);
  assert.match(getLastPromptText(server), /unread.*"docs\/truncated\.pdf" \(It is damaged/);
});

test('rejects paths outside the attachments and links found on pages', async (t) => {
  const { server, cli, reportUrl } = await startWithSite(t);
  const indexUrl = server.setPage('/index', {
    body: `<p>${buildFillerLines(1)} Our <a href="/harvest">harvest report</a> is out.`,
  });
  cli.writeFile('docs/report.txt', FACT);
  cli.writeFile('diary.txt', 'medlar-7');
  symlinkSync(cli.resolvePath('diary.txt'), cli.resolvePath('docs/link.txt'));
  const paths = ['report.txt', 'docs/../diary.txt', 'docs/link.txt', cli.resolvePath('diary.txt')];
  server.setReplies(
    { calls: [...paths.map((path) => ['read_file', { path }]), ['read_page', { url: indexUrl }]] },
    buildToolCall('read_page', { url: reportUrl }),
    'Done.',
  );
  await cli.askQuestion(`See ${indexUrl}`, '--attach', 'docs');
  const errorFlags = server.getToolResults().map((result) => result.is_error);
  assert.deepEqual(errorFlags, [false, true, true, true, false, true]);
  assertExcludes(JSON.stringify(server.modelRequests), 'medlar');
});

test('rejects an invalid attachment by name before starting a turn', async (t) => {
  const { cli } = await Cli.start(t, { hasModelKey: false });
  const askForError = async (...flags) => (await cli.askQuestion(QUESTION, ...flags)).error.message;
  cli.writeFile('music/a.mp3', 'x');
  assert.match(await askForError('--attach', 'missing.pdf'), /“missing\.pdf” was not found/);
  assert.match(await askForError('--attach', 'music'), /“music” holds no PDF/);
  assert.deepEqual(await cli.listConversations(), []);
  assert.match(await askForError('--no-web'), /nothing is attached/);
});

test('rejects too much text before a turn starts, stores nothing of it, and answers a follow-up', async (t) => {
  const { cli } = await Cli.start(t, { hasModelKey: false });
  cli.writeFile('report.txt', FACT);
  const { conversation } = await cli.askQuestion(QUESTION, '--no-web', '--attach', 'report.txt');
  for (let index = 0; index < 21; index++) {
    cli.writeFile(`oversized/volume-${index}.txt`, '');
    truncateSync(cli.resolvePath(`oversized/volume-${index}.txt`), 200_000_000);
  }
  const { error } = await cli.askQuestion(QUESTION, '--conversation', conversation, '--attach', 'oversized');
  assert.match(error.message, /more than 4,000 MB of text/);
  rmSync(cli.resolvePath('oversized'), { recursive: true });
  assertExcludes(cli.readAllFiles(), 'oversized');

  rmSync(cli.resolvePath('report.txt'));
  const { stdout, stderr } = await cli.runCommand('ask', QUESTION, '--no-web', '--conversation', conversation);
  assertIncludes(stdout + stderr, '1,840', 'Not read: report.txt. It has been moved or deleted');
});

test('shows a follow-up no passages of a large directory until the model searches it', async (t) => {
  const { server, cli } = await Cli.start(t);
  cli.writeFile('papers/report.txt', FACT);
  cli.writeFile('papers/filler.txt', 'Nothing of note happened on that day.\n'.repeat(30_000));
  server.setReplies('Noted.');
  const { conversation } = await cli.askQuestion('Keep these.', '--no-web', '--attach', 'papers');
  server.setReplies(buildToolCall('search_sources', { query: QUESTION }), 'Done.');
  await cli.askQuestion(QUESTION, '--no-web', '--conversation', conversation);
  assertExcludes(JSON.stringify(server.modelRequests.at(-2)), '1,840');
  assertIncludes(JSON.stringify(server.modelRequests.at(-1)), '1,840');
});

/** More documents than are ranked without the index. */
const INDEXED_FILE_COUNT = 250;

/** @type {(cli: Cli) => void} */
function writeIndexedDirectory(cli) {
  for (let index = 0; index < INDEXED_FILE_COUNT; index++) {
    cli.writeFile(`papers/minutes-${index}.txt`, joinParagraphs(buildFillerLines(3, `club ${index}`)));
  }
  cli.writeFile('papers/report.txt', FACT);
}

test('answers from a large directory with a small log, and deletes its library with the last conversation', async (t) => {
  const { cli } = await Cli.start(t, { hasModelKey: false });
  writeIndexedDirectory(cli);
  const first = await cli.askQuestion(QUESTION, '--attach', 'papers', '--no-web');
  assert.equal(first.answer, `> ${FACT}[1]`);
  assertExcludes(cli.readRecoveryFiles().join(), 'minutes-');
  const second = await cli.runCommand('ask', QUESTION, '--attach', 'papers', '--no-web', '--json');
  assert.doesNotMatch(second.stderr, /Reading|Indexing/);

  await cli.runCommand('delete', first.conversation);
  const { conversation } = JSON.parse(second.stdout);
  for (let index = 0; index < 20; index++) rmSync(cli.resolvePath(`papers/minutes-${index}.txt`));
  const { answer, unread } = await cli.askQuestion(QUESTION, '--conversation', conversation, '--no-web');
  assert.equal(answer, `> ${FACT}[1]`);
  assert.partialDeepStrictEqual(unread, [{ name: 'papers/minutes-0.txt and 19 more' }]);

  await cli.runCommand('delete', conversation);
  rmSync(cli.resolvePath('papers'), { recursive: true });
  assertExcludes(cli.readAllFiles(), 'minutes-', '1,840', 'club 100');
});

test('continues a library whose reading or indexing was killed', async (t) => {
  const { cli } = await Cli.start(t, { hasModelKey: false });
  writeIndexedDirectory(cli);
  for (const activity of ['Reading', 'Indexing']) {
    const { child, output, completion } = cli.spawnCommand('ask', QUESTION, '--attach', 'papers', '--no-web');
    child.stderr.on('data', () => output.stderr.includes(activity) && child.kill('SIGKILL'));
    await completion;
  }
  const { answer } = await cli.askQuestion(QUESTION, '--attach', 'papers', '--no-web');
  assert.equal(answer, `> ${FACT}[1]`);
});
