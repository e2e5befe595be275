// Fault injection and fuzzing. By default each test runs 1/20 of its iterations; FAULTS=all runs all of them.

import assert from 'node:assert/strict';
import { execFile, spawnSync } from 'node:child_process';
import {
  cpSync,
  globSync,
  mkdirSync,
  readFileSync,
  rmSync,
  statfsSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';

import { assertExcludes, assertIncludes } from '../support/assertions.js';
import { getBinaryPath } from '../support/binaries.js';
import { Cli, parseJsonLines } from '../support/cli.js';
import { buildArticle } from '../support/mock-server.js';
import { createRandom } from '../support/random.js';
import { NEVER_RESOLVES, waitUntil } from '../support/wait.js';
import { askAboutPrivateFile, PRIVATE_TEXTS, recallPrivateFile } from './recall-fixture.js';
import { buildFillerLines, CITED_FACT, FACT, QUESTION, SEARCH_CALL, startWithSite } from './site-fixture.js';

const ULIMIT_BLOCK_BYTES = 512;
const MEMORY_PAGES_PER_MB = 256;
const MAX_MEMORY_GROWTH_MB = 40;
const MUTATIONS_PER_INPUT = 6;
// prettier-ignore
const FUZZ_TOKENS = [
  '<', '>', '</table>', '<td colspan=9999>', '&#', '"', '“', '\0', '万', '<svg>', '<!--', '1,', '.5', '|', '\n', '%',
  '-', 'not ',
];

/** Returns the indexes of the iterations to run out of `fullCount`. */
function listIterations(fullCount) {
  const length = process.env.FAULTS === 'all' ? fullCount : Math.ceil(fullCount / 20);
  return Array.from({ length }, (_, index) => index);
}

const searchThenAnswer = ({ messages }) =>
  JSON.stringify(messages).includes('tool_result') ? CITED_FACT : SEARCH_CALL;
const countEvents = (recoveryText, eventName) => recoveryText.split(`"event":"${eventName}"`).length - 1;

/** Resolves to the results that a `chat` process printed before it exited. */
async function collectResults({ completion }) {
  return parseJsonLines((await completion).stdout);
}

async function startFaultTest(t) {
  const { server, cli } = await startWithSite(t);
  server.setReplies(searchThenAnswer);
  cli.writeSettings({ uses_memory: false, caps: { month_usd: 1000 } });
  cli.timeoutMs = 3_600_000;
  return { server, cli, randomInt: createRandom(7) };
}

function replaceDirectory(directory, sourceDirectory) {
  rmSync(directory, { recursive: true, force: true });
  cpSync(sourceDirectory, directory, { recursive: true });
}

/** Resolves to the duration of the command `args` in milliseconds. */
async function measureCommand(cli, ...args) {
  const startTimeMs = performance.now();
  const { code, stderr } = await cli.runCommand(...args);
  assert.equal(code, 0, stderr);
  return performance.now() - startTimeMs;
}

/** `delayMs` is a test input: it selects the point at which the command `args` dies. */
async function killCommandAfter(cli, delayMs, ...args) {
  const { child, completion } = cli.spawnCommand(...args);
  await setTimeout(delayMs);
  child.kill('SIGKILL');
  await completion;
}

for (const fixturePath of ['format-1/data', 'format-1-all-fields']) {
  test(`completes a migration of ${fixturePath} after a SIGKILL at a random point`, async (t) => {
    const { cli } = await Cli.start(t);
    const randomInt = createRandom(7);
    const resetData = () =>
      replaceDirectory(cli.env.FOOTNOTE_DATA_DIR, join(import.meta.dirname, '../fixtures', fixturePath));
    resetData();
    const durationMs = await measureCommand(cli, 'history');
    const [{ id }] = await cli.listConversations();
    const expectedExport = await cli.runCommand('export', id, '--format', 'json');
    assertIncludes(expectedExport.stdout, '"parts"');

    let interruptedCount = 0;
    for (const iteration of listIterations(600)) {
      resetData();
      await killCommandAfter(cli, randomInt(durationMs), 'history');
      interruptedCount += globSync('history/migrating', { cwd: cli.env.FOOTNOTE_DATA_DIR }).length;
      assert.deepEqual(await cli.runCommand('export', id, '--format', 'json'), expectedExport, `kill ${iteration}`);
      assertExcludes(cli.readRecoveryFiles().join(''), '"parts"');
      for (const path of globSync('data/history/sled-*/**', { cwd: cli.homeDirectory })) {
        if (statSync(cli.resolvePath(path)).isFile()) assertExcludes(cli.readFile(path), 'Lindmoor');
      }
    }
    t.diagnostic(`${interruptedCount} kills interrupted the migration`);
  });
}

test('either keeps or erases a recalled conversation after a SIGKILL during its deletion', async (t) => {
  const { server, cli } = await Cli.start(t);
  const randomInt = createRandom(7);
  const sourceId = await askAboutPrivateFile(server, cli);
  const targetId = await recallPrivateFile(server, cli);
  const { cli: originalCli } = await Cli.start(t);
  replaceDirectory(originalCli.env.FOOTNOTE_DATA_DIR, cli.env.FOOTNOTE_DATA_DIR);
  const durationMs = await measureCommand(cli, 'delete', sourceId);
  const expectedExport = await cli.exportConversation(targetId, '--format', 'json');

  let interruptedCount = 0;
  for (const iteration of listIterations(600)) {
    replaceDirectory(cli.env.FOOTNOTE_DATA_DIR, originalCli.env.FOOTNOTE_DATA_DIR);
    await killCommandAfter(cli, randomInt(durationMs), 'delete', sourceId);
    interruptedCount += globSync('history/*.deleting', { cwd: cli.env.FOOTNOTE_DATA_DIR }).length;
    if ((await cli.listConversations()).some(({ id }) => id === sourceId)) {
      assertIncludes(await cli.exportConversation(sourceId), ...PRIVATE_TEXTS);
    } else {
      assertExcludes(cli.readAllFiles(), ...PRIVATE_TEXTS);
      assert.equal(await cli.exportConversation(targetId, '--format', 'json'), expectedExport, `kill ${iteration}`);
    }
  }
  t.diagnostic(`${interruptedCount} kills interrupted the deletion`);
});

/** Defines a test whose data directory is a small tmpfs. `fillDisk(freeBytes)` fills it, and `releaseSpace` undoes that. */
function testOnSmallDisk(name, runTest) {
  test(name, async (t) => {
    const { server, cli } = await Cli.start(t);
    const mountPoint = cli.resolvePath('data');
    mkdirSync(mountPoint);
    if (spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=32m', 'tmpfs', mountPoint]).status !== 0) {
      return t.skip('mounting a tmpfs needs Linux and root permission');
    }
    const paddingPath = join(mountPoint, 'padding');
    const releaseSpace = () => rmSync(paddingPath, { force: true });
    function fillDisk(freeBytes) {
      releaseSpace();
      const { bavail, bsize } = statfsSync(mountPoint);
      writeFileSync(paddingPath, Buffer.alloc(bavail * bsize - freeBytes));
    }
    try {
      await runTest({ server, cli, fillDisk, releaseSpace });
    } finally {
      // Lazy, so that it succeeds even if a failed test has left a process running.
      spawnSync('umount', ['--lazy', mountPoint]);
    }
  });
}

testOnSmallDisk('lists, exports and deletes on a full disk', async ({ server, cli, fillDisk, releaseSpace }) => {
  const sourceId = await askAboutPrivateFile(server, cli);
  const targetId = await recallPrivateFile(server, cli);

  // Too little space for sled, but enough for the recovery file.
  fillDisk(1 << 20);
  assert.equal((await cli.askQuestion('6 * 7', '--mode', 'quotes', '--conversation', sourceId)).status, 'answered');
  releaseSpace();
  assert.equal((await cli.listConversations())[0].id, sourceId);

  fillDisk(0);
  assert.equal((await cli.listConversations()).length, 2);
  assertIncludes(await cli.exportConversation(sourceId), '= 42', ...PRIVATE_TEXTS);
  assert.match((await cli.askQuestion('2 + 2', '--mode', 'quotes')).error.message, /disk may be full/);
  assert.deepEqual(await cli.runCommand('delete', sourceId), { code: 0, stdout: '', stderr: '' });
  assertExcludes(cli.readAllFiles(), ...PRIVATE_TEXTS);

  releaseSpace();
  const { stdout, stderr } = await cli.runCommand('history');
  assert.match(stdout, new RegExp(`^${targetId}  answered.*\\n$`));
  assert.equal(stderr, '');
});

testOnSmallDisk('recovers from a disk that fills during a turn', async ({ server, cli, fillDisk, releaseSpace }) => {
  const longAnswer = buildFillerLines(100).join(' ');
  const replies = [
    () => {
      fillDisk(0);
      return longAnswer;
    },
    () => 'Saved.',
  ];
  server.setReplies((body) => replies[JSON.stringify(body.messages).includes('Second') ? 1 : 0]());
  const { child, output, completion } = cli.spawnCommand('chat', '--json');
  child.stdin.write('First question\n');
  await waitUntil(() => output.stdout.includes('\n'));
  releaseSpace();
  child.stdin.end('Second question\n');

  const [firstTurn, secondTurn] = await collectResults({ completion });
  assertIncludes(firstTurn.answer, 'Meeting 99');
  assert.match(firstTurn.error.message, /disk may be full/);
  assert.equal(secondTurn.error, undefined);
  const { stdout, stderr } = await cli.runCommand('history', '--json', '--turns');
  assert.deepEqual(
    JSON.parse(stdout).flatMap(({ turns }) => turns.map(({ status }) => status)),
    ['interrupted', 'answered'],
  );
  assert.equal(stderr, '');
});

test('persists every turn that was reported as finished before a SIGKILL', async (t) => {
  const { cli, randomInt } = await startFaultTest(t);
  const startTimeMs = performance.now();
  const finishedTurns = await collectResults(cli.spawnChat([QUESTION, QUESTION]));
  const twoTurnsMs = performance.now() - startTimeMs;
  assert.equal(finishedTurns.length, 2);

  for (const iteration of listIterations(500)) {
    const chat = cli.spawnChat(Array(50).fill(`${QUESTION} ${iteration}`));
    // The random delay is the test input: it selects the point in startup or in a turn at which the process dies.
    await setTimeout(randomInt(twoTurnsMs * 1.5));
    chat.child.kill('SIGKILL');
    finishedTurns.push(...(await collectResults(chat)));
  }

  const statusById = new Map((await cli.listConversations()).map(({ id, status }) => [id, status]));
  const lostTurns = finishedTurns.filter(({ conversation }) => statusById.get(conversation) !== 'answered');
  assert.deepEqual(lostTurns, []);
  assert.ok(![...statusById.values()].includes('running'));
  t.diagnostic(`${finishedTurns.length} turns finished, ${statusById.size - finishedTurns.length} did not`);
});

test('recovers all data after a bit flip or truncation in the sled database', async (t) => {
  const { cli, randomInt } = await startFaultTest(t);
  const turns = await collectResults(cli.spawnChat(Array(5).fill(QUESTION)));
  async function dumpHistory() {
    const runs = [await cli.runCommand('history', '--json')];
    for (const { conversation } of turns) runs.push(await cli.runCommand('export', conversation, '--format', 'json'));
    return {
      outputs: runs.map(({ stdout }) => stdout),
      wasRebuilt: runs.some(({ stderr }) => stderr.includes('rebuilt it')),
    };
  }
  const { outputs: expectedOutputs } = await dumpHistory();
  assert.equal(expectedOutputs.filter((output) => output.includes(FACT)).length, 5);

  const historyDirectory = cli.resolvePath('data/history');
  const backupDirectory = cli.resolvePath('history-backup');
  cpSync(historyDirectory, backupDirectory, { recursive: true });
  const databasePath = join(historyDirectory, 'sled-0/db');
  const originalBytes = readFileSync(databasePath);
  const nonZeroOffsets = [...originalBytes.keys()].filter((offset) => originalBytes[offset] !== 0);
  const pickOffset = () => nonZeroOffsets[randomInt(nonZeroOffsets.length)];
  function flipRandomBit() {
    const bytes = readFileSync(databasePath);
    bytes[pickOffset()] ^= 1 << randomInt(8);
    writeFileSync(databasePath, bytes);
  }
  const corruptions = [
    ...listIterations(100).map(() => flipRandomBit),
    ...listIterations(20).map(() => () => truncateSync(databasePath, pickOffset())),
    // A random offset can fall in an obsolete segment. An empty file always requires a rebuild.
    () => truncateSync(databasePath, 0),
  ];

  let rebuildCount = 0;
  for (const corruptDatabase of corruptions) {
    replaceDirectory(historyDirectory, backupDirectory);
    corruptDatabase();
    const { outputs, wasRebuilt } = await dumpHistory();
    assert.deepEqual(outputs, expectedOutputs);
    if (wasRebuilt) rebuildCount++;
  }
  assert.ok(rebuildCount > 0);
  t.diagnostic(`rebuilt ${rebuildCount} times`);
});

test('repairs a corrupt recovery line from sled, and loses only that line without sled', async (t) => {
  const { cli } = await startFaultTest(t);
  const { conversation } = await cli.askQuestion(QUESTION);
  const recoveryPath = `data/history/recovery/${conversation}.txt`;
  function corruptOneLine() {
    cli.writeFile(recoveryPath, cli.readFile(recoveryPath).replace('"event":"source_seen"', '"event":"source_sXen"'));
    assertIncludes(cli.readFile(recoveryPath), 'sXen');
  }
  const sourceEventCount = countEvents(cli.readFile(recoveryPath), 'source_seen');
  corruptOneLine();
  await cli.runCommand('backup', 'backup.zip');
  assert.doesNotMatch(cli.readFile(recoveryPath), /sXen/);
  assert.equal(countEvents(cli.readFile(recoveryPath), 'source_seen'), sourceEventCount);

  corruptOneLine();
  for (const path of globSync('data/history/sled*', { cwd: cli.homeDirectory })) {
    rmSync(cli.resolvePath(path), { recursive: true });
  }
  const { stdout, stderr } = await cli.runCommand('export', conversation);
  assert.match(stderr, /could not be recovered[^]*rebuilt it/);
  assert.match(stdout, /1,840 tonnes[^]*Harvest report/);
});

test('reports a failed write and preserves the saved turns', { skip: process.platform === 'win32' }, async (t) => {
  const { server, cli } = await startFaultTest(t);
  const { conversation } = await cli.askQuestion(QUESTION);
  server.setPage('/choir', buildArticle('Choir minutes', buildFillerLines(3000)));
  // With one search result, the turn cannot proceed without the large page.
  server.searchResults = [`${server.url}/choir`];
  const recoveryFileBytes = statSync(cli.resolvePath(`data/history/recovery/${conversation}.txt`)).size;
  const maxBlockCount = Math.ceil(recoveryFileBytes / ULIMIT_BLOCK_BYTES) + 8;
  async function runWithFileSizeLimit(...args) {
    const script = `trap '' XFSZ; ulimit -f ${maxBlockCount}; exec "$@"`;
    const shellArgs = ['-c', script, 'sh', getBinaryPath('footnote-cli'), ...args];
    // On a non-zero exit code, the rejection carries `stdout`.
    const { stdout } = await promisify(execFile)('/bin/sh', shellArgs, { env: cli.env }).catch((error) => error);
    return stdout;
  }

  const resultJson = await runWithFileSizeLimit('ask', QUESTION, '--json', '--refresh', '--conversation', conversation);
  assert.match(JSON.parse(resultJson).error.message, /disk may be full/);
  assert.match(await runWithFileSizeLimit('export', conversation, '--turn', '1'), /1,840 tonnes/);
  assert.equal((await cli.askQuestion(QUESTION, '--conversation', conversation)).claims[0].verdict, 'found');
});

test('ends each turn exactly once, in bounded memory, when services fail, stall and truncate', async (t) => {
  const { server, cli, randomInt } = await startFaultTest(t);
  const faultyReplies = [
    { status: 529, headers: { 'retry-after': '0' } },
    { status: 401 },
    { text: 'Cut', isTruncated: true },
    { blockUntil: NEVER_RESOLVES },
    { calls: [['web_search', '{"qu']] },
    { errorType: 'api_error' },
  ];
  const questions = listIterations(1000).map((iteration) => `${QUESTION} ${iteration}`);
  const chat = cli.spawnChat(questions, '--deadline', '1', '--refresh');
  const rssSamplesMb = [];
  let modelFaultCount = 0;
  server.setReplies((body) => {
    server.modelRequests.length = 0;
    server.searchStatus = randomInt(8) ? 200 : [429, 500][randomInt(2)];
    server.pages[0].blockUntil = randomInt(25) ? undefined : NEVER_RESOLVES;
    if (process.platform === 'linux' && chat.child.exitCode === null) {
      const residentPageCount = readFileSync(`/proc/${chat.child.pid}/statm`, 'utf8').split(' ')[1];
      rssSamplesMb.push(residentPageCount / MEMORY_PAGES_PER_MB);
    }
    const faultyReply = faultyReplies[randomInt(faultyReplies.length * 8)];
    if (faultyReply) modelFaultCount++;
    return faultyReply ?? searchThenAnswer(body);
  });

  const results = await collectResults(chat);
  assert.equal(results.length, questions.length);
  assert.ok(modelFaultCount > 0, 'no model fault was injected');
  assert.deepEqual(
    cli.readRecoveryFiles().map((text) => ({ asked: countEvents(text, 'asked'), ended: countEvents(text, 'ended') })),
    questions.map(() => ({ asked: 1, ended: 1 })),
  );
  t.diagnostic(`${results.filter(({ status }) => status === 'answered').length} of ${results.length} turns answered`);

  if (process.platform !== 'linux') return;
  const rssByQuarterMb = [1, 2, 3, 4].map((quarter) =>
    Math.round(rssSamplesMb[Math.ceil((rssSamplesMb.length * quarter) / 4) - 1]),
  );
  t.diagnostic(`RSS in MB after each quarter: ${rssByQuarterMb}`);
  assert.ok(rssByQuarterMb[3] - rssByQuarterMb[1] < MAX_MEMORY_GROWTH_MB);
});

test('does not crash on fuzzed pages and claims', async (t) => {
  const { cli, randomInt } = await startFaultTest(t);
  const { body: html } = buildArticle('Pears', [
    FACT,
    '<table><tr><th colspan=2>A<tr><td rowspan=9>1<td><ul><li>2</table>',
    ...buildFillerLines(3),
  ]);
  function mutateText(text) {
    const characters = [...text];
    for (let count = 0; count < MUTATIONS_PER_INPUT; count++) {
      characters.splice(randomInt(characters.length), randomInt(4), FUZZ_TOKENS[randomInt(FUZZ_TOKENS.length)]);
    }
    return characters.join('');
  }
  function buildExtractRow(id) {
    cli.writeFile(`${id}.html`, mutateText(html));
    return { id, path: `${id}.html` };
  }
  function buildClaimRow(id) {
    return { id, claim: mutateText(FACT), source: mutateText(`Item | 2026\nPears | 1,840\n${FACT}`) };
  }

  for (const { stage, buildRow, outputField } of [
    { stage: 'extract', buildRow: buildExtractRow, outputField: 'text' },
    { stage: 'claims', buildRow: buildClaimRow, outputField: 'verdict' },
  ]) {
    const rows = listIterations(20_000).map(buildRow);
    const { code, stdout, stderr } = await cli.spawnMeasure(stage, rows).completion;
    assert.equal(code, 0, stderr);
    const results = parseJsonLines(stdout);
    assert.equal(results.length, rows.length);
    const parsedCount = results.filter((result) => result[outputField]).length;
    assert.ok(parsedCount > rows.length / 2, `only ${parsedCount} of ${rows.length} results have "${outputField}"`);
  }
});
