// Stored data: resuming interrupted turns, format compatibility, backups and diagnostic logs.

import assert from 'node:assert/strict';
import { cpSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { assertExcludes, assertIncludes } from '../support/assertions.js';
import { Cli, parseJsonLines } from '../support/cli.js';
import { createDeepModel } from '../support/deep-model.js';
import { buildToolCall, MODEL_KEY } from '../support/mock-server.js';
import { NEVER_RESOLVES, waitUntil } from '../support/wait.js';
import { CITED_FACT, FACT, QUESTION, SEARCH_CALL, startWithSite } from './site-fixture.js';

/** Asks `QUESTION` and sends SIGKILL once `shouldKill()` is true. Resolves to the conversation id. */
async function createInterruptedTurn(cli, shouldKill, ...flags) {
  const { child, completion } = cli.spawnCommand('ask', QUESTION, ...flags);
  await waitUntil(shouldKill);
  child.kill('SIGKILL');
  await completion;
  const [{ id, status }] = await cli.listConversations();
  assert.equal(status, 'interrupted');
  return id;
}

test('resumes an interrupted turn without repeating completed steps', async (t) => {
  const { server, cli } = await startWithSite(t);
  server.setReplies(SEARCH_CALL, { blockUntil: NEVER_RESOLVES }, CITED_FACT);
  const conversation = await createInterruptedTurn(cli, () => server.modelRequests.length === 2);
  const { claims } = await cli.askQuestion(QUESTION, '--conversation', conversation, '--resume');
  assert.equal(claims[0].verdict, 'found');
  assert.equal(server.searchRequests.length, 1);
  assert.equal(server.modelRequests.length, 3);
  assertIncludes(server.getModelRequestJson(), FACT);
});

test('resumes only the unfinished steps of a Deep turn', async (t) => {
  const { server, cli } = await startWithSite(t);
  const steps = [{ question: 'pears' }, { question: 'frost', after: [1] }];
  function setFrostFinding(frostFinding) {
    const getFinding = (subQuestion) => (subQuestion === 'pears' ? CITED_FACT : frostFinding);
    server.setReplies(createDeepModel({ steps, getFinding, report: CITED_FACT }));
  }
  setFrostFinding({ blockUntil: NEVER_RESOLVES });
  const conversation = await createInterruptedTurn(cli, () => server.searchRequests.length === 2, '--mode', 'deep');

  setFrostFinding('None.');
  const { status } = await cli.askQuestion(QUESTION, '--conversation', conversation, '--resume', '--mode', 'deep');
  assert.equal(status, 'answered');
  assert.deepEqual(server.getSearchQueries(), ['pears', 'frost', 'frost']);
  assertIncludes(server.getModelRequestJson(), `> ${FACT}`);
});

/** The export as the released version wrote it, with the current tally and spacing of footnote references. */
function readExpectedExport(fixtureDirectory) {
  const text = readFileSync(join(fixtureDirectory, 'export.md'), 'utf8');
  return text
    .replace('[^2][^3]', '[^2] [^3]')
    .replace(
      '2 of 4 statements matched to their sources; 1 figure not found; 1 calculated.',
      'Meaning not checked. By words and figures only, 3 of 4 statements matched to their sources (1 calculated); 1 figure not found.',
    );
}

test('opens a format 1 data directory without losing data', async (t) => {
  const { cli } = await Cli.start(t);
  const fixtureDirectory = join(import.meta.dirname, '../fixtures/format-1');
  cpSync(join(fixtureDirectory, 'data'), cli.env.FOOTNOTE_DATA_DIR, { recursive: true });
  cli.env.TZ = 'UTC';
  const [{ id }] = await cli.listConversations();
  const { stdout, stderr } = await cli.runCommand('export', id);
  assert.equal(stdout, readExpectedExport(fixtureDirectory));
  assert.equal(stderr, '');
  assertIncludes((await cli.runTool('recall', { query: QUESTION })).stdout, FACT);
  assert.equal(cli.readFile('data/history/format'), '2\n');
  assertExcludes(readFileSync(cli.resolvePath('data/history/sled-0/db')), 'Lindmoor');
});

test('restores a lost format 1 recovery file from the format 1 database', async (t) => {
  const { cli } = await Cli.start(t);
  const fixtureDirectory = join(import.meta.dirname, '../fixtures/format-1');
  cpSync(join(fixtureDirectory, 'data'), cli.env.FOOTNOTE_DATA_DIR, { recursive: true });
  rmSync(cli.resolvePath('data/history/recovery'), { recursive: true });
  cli.env.TZ = 'UTC';
  const [{ id }] = await cli.listConversations();
  assert.equal(await cli.exportConversation(id), readExpectedExport(fixtureDirectory));
});

test('merges the conversations, memory and settings of a backup into another data directory', async (t) => {
  const { server: sourceServer, cli: sourceCli } = await startWithSite(t);
  const { server: targetServer, cli: targetCli } = await Cli.start(t);
  sourceCli.writeSettings({ about_me: 'I grow pears.' });
  sourceServer.setReplies(SEARCH_CALL, CITED_FACT);
  targetServer.setReplies('Hello.');
  const { conversation } = await sourceCli.askQuestion(QUESTION);
  await targetCli.askQuestion('Hi');
  const backupPath = sourceCli.resolvePath('backup.zip');
  await sourceCli.runCommand('backup', backupPath);

  const restoreBackup = async (path) => (await targetCli.runCommand('restore', path)).stderr;
  assert.match(await restoreBackup(backupPath), /restored: 1/);
  assert.match(await restoreBackup(backupPath), /restored: 0/);
  const expectedExport = await sourceCli.runCommand('export', conversation);
  assertIncludes(expectedExport.stdout, FACT);
  assert.deepEqual(await targetCli.runCommand('export', conversation), expectedExport);
  const exportJson = (cli) => cli.exportConversation(conversation, '--format', 'json');
  assertIncludes(await exportJson(targetCli), 'Meeting 5 of the choir');
  assert.equal(await exportJson(targetCli), await exportJson(sourceCli));
  assert.equal((await targetCli.listConversations()).length, 2);
  assertIncludes(targetCli.readFile('data/settings.json'), 'I grow pears');
  assertIncludes((await targetCli.runTool('recall', { query: QUESTION })).stdout, FACT);
  assert.match(await restoreBackup(sourceCli.resolvePath('data/settings.json')), /not a whole Footnote backup/);
});

test('merges the settings of a backup by field and reports both kinds of difference', async (t) => {
  const { cli } = await Cli.start(t);
  cli.writeSettings({ about_me: 'I grow pears.', caps: { steps: 4, month_usd: 7 } });
  await cli.runCommand('backup', 'backup.zip');
  cli.writeSettings({ caps: { steps: 9, seconds: 30 } });

  const { stderr } = await cli.runCommand('restore', 'backup.zip');
  assert.match(stderr, /taken from the backup: cap for a month, About me\.\n.*kept as they are here: step limit\./);
  assert.partialDeepStrictEqual(JSON.parse(cli.readFile('data/settings.json')), {
    about_me: 'I grow pears.',
    caps: { steps: 9, seconds: 30, month_usd: 7 },
  });
});

test('imports a diverged conversation as one copy, which a later backup extends', async (t) => {
  const { cli: sourceCli } = await Cli.start(t);
  const { cli: targetCli } = await Cli.start(t);
  const calculate = (cli, expression, ...flags) => cli.askQuestion(expression, '--mode', 'quotes', ...flags);
  async function transferBackup() {
    await sourceCli.runCommand('backup', 'backup.zip');
    return (await targetCli.runCommand('restore', sourceCli.resolvePath('backup.zip'))).stderr;
  }
  const { conversation } = await calculate(sourceCli, '1 + 1');
  await transferBackup();
  await calculate(sourceCli, '100 + 23', '--conversation', conversation);
  await calculate(targetCli, '400 + 56', '--conversation', conversation);

  assert.match(await transferBackup(), /restored: 1\n“1 \+ 1” was continued differently/);
  assert.equal(await transferBackup(), 'Conversations restored: 0\n');
  await calculate(sourceCli, '700 + 89', '--conversation', conversation);
  assert.match(await transferBackup(), /restored: 1/);

  const copies = (await targetCli.listConversations()).filter(({ id }) => id !== conversation);
  assert.deepEqual(
    copies.map(({ title }) => title),
    ['1 + 1 (from backup)'],
  );
  assert.match(await targetCli.exportConversation(copies[0].id), /= 123[^]*= 789/);
  const originalExport = await targetCli.exportConversation(conversation);
  assertIncludes(originalExport, '= 456');
  assertExcludes(originalExport, '= 123');
});

test('omits API keys, hosts and conversation text from the diagnostic log', async (t) => {
  const { server, cli } = await startWithSite(t);
  server.setReplies(SEARCH_CALL, buildToolCall('quince', {}), { status: 400, text: 'quince' });
  await cli.askQuestion(QUESTION);
  const [logFileName] = readdirSync(cli.resolvePath('data/logs'));
  const log = cli.readFile(`data/logs/${logFileName}`);
  assert.equal(parseJsonLines(log).at(-1).facts.code, 'service');
  assertExcludes(log, 'pears', 'quince', '127.0', MODEL_KEY);
});
