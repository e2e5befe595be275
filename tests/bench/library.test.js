// Benchmarks of an attached directory on a generated corpus: indexing, checking, searching and Delete. They assert no
// threshold.

import assert from 'node:assert/strict';
import { appendFileSync, readFileSync } from 'node:fs';
import { test } from 'node:test';

import { FACT, QUESTION } from '../cli/site-fixture.js';
import { Cli } from '../support/cli.js';
import { buildToolCall } from '../support/mock-server.js';
import { createRandom } from '../support/random.js';
import { measureTime } from './timing.js';

const CORPORA = [
  { documentCount: 2000, meanSentenceCount: 100 },
  { documentCount: 20_000, meanSentenceCount: 100 },
  { documentCount: 500, meanSentenceCount: 3000 },
];
const VOCABULARY_SIZE = 200_000;
const SEARCH_COUNT = 10;
const COMMAND_TIMEOUT_MS = 600_000;
const MEMORY_POLL_INTERVAL_MS = 10;
const SYLLABLES = [...'bdfgklmnprstvz'].flatMap((consonant) => [...'aeiou'].map((vowel) => consonant + vowel));

/**
 * Returns a generator of sentences whose word frequencies follow Zipf's law, as those of natural text do.
 * @param {(limit: number) => number} randomInt
 * @returns {() => string}
 */
function createSentenceGenerator(randomInt) {
  const words = Array.from({ length: VOCABULARY_SIZE }, (_, rank) =>
    Array.from({ length: 1 + Math.log10(rank + 10) / 1.5 }, () => SYLLABLES[randomInt(SYLLABLES.length)]).join(''),
  );
  const generateWord = () => words[Math.floor(VOCABULARY_SIZE ** (randomInt(1e9) / 1e9)) - 1];
  return () => `The ${Array.from({ length: 8 + randomInt(16) }, generateWord).join(' ')}.`;
}

/**
 * Runs a command that must succeed.
 * @param {Cli} cli
 * @param {...string} args
 * @returns {Promise<{elapsedMs: number, peakMegabytes: number, stdout: string}>}
 */
async function measureCommand(cli, ...args) {
  const { child, completion } = cli.spawnCommand(...args);
  let peakKilobytes = 0;
  const timer = setInterval(() => {
    if (child.exitCode !== null || child.signalCode !== null) return;
    const status = readFileSync(`/proc/${child.pid}/status`, 'utf8');
    peakKilobytes = Number(/VmHWM:\s*(\d+)/.exec(status)?.[1] ?? peakKilobytes);
  }, MEMORY_POLL_INTERVAL_MS);
  const { elapsedMs, result } = await measureTime(() => completion);
  clearInterval(timer);
  assert.equal(result.code, 0, result.stderr.slice(-500));
  return { elapsedMs, peakMegabytes: Math.round(peakKilobytes / 1000), stdout: result.stdout };
}

for (const { documentCount, meanSentenceCount } of CORPORA) {
  test(`measures a library of ${documentCount} documents`, async (t) => {
    const { server, cli } = await Cli.start(t);
    cli.timeoutMs = COMMAND_TIMEOUT_MS;
    const randomInt = createRandom(documentCount);
    const generateSentence = createSentenceGenerator(randomInt);
    let textBytes = 0;
    for (let index = 0; index < documentCount; index++) {
      const sentences = Array.from({ length: 1 + randomInt(2 * meanSentenceCount) }, generateSentence);
      if (index === documentCount / 2) sentences.push(FACT);
      const text = sentences.map((sentence, position) => sentence + (position % 5 === 4 ? '\n\n' : ' ')).join('');
      cli.writeFile(`papers/${index % 100}/${index}.txt`, text);
      textBytes += text.length;
    }
    t.diagnostic(`${documentCount} documents, ${Math.round(textBytes / 1e6)} MB of text`);

    /** @type {(label: string, ...args: string[]) => Promise<any>} */
    const measureQuestion = async (label, ...args) => {
      const { elapsedMs, peakMegabytes, stdout } = await measureCommand(cli, 'ask', '--json', '--no-web', ...args);
      t.diagnostic(`${label}: ${elapsedMs} ms, ${peakMegabytes} MB`);
      return JSON.parse(stdout);
    };
    const quoteArgs = [QUESTION, '--mode', 'quotes'];
    const { conversation, answer } = await measureQuestion('first question', ...quoteArgs, '--attach', 'papers');
    assert.match(answer, /1,840/);
    const followUpArgs = ['--conversation', conversation];
    await measureQuestion('start, check and 1 + 1', '1 + 1', '--mode', 'quotes', ...followUpArgs);
    await measureQuestion('start, check and quote', ...quoteArgs, ...followUpArgs);
    appendFileSync(cli.resolvePath('papers/0/0.txt'), generateSentence());
    await measureQuestion('the same after one file has changed', ...quoteArgs, ...followUpArgs);

    const queries = Array.from({ length: SEARCH_COUNT }, generateSentence);
    server.setReplies(...queries.map((query) => buildToolCall('search_sources', { query })), 'Done.');
    const searchArgs = [QUESTION, '--attach', 'papers', '--max-steps', '20', '--budget', '10'];
    const second = await measureQuestion(`another conversation with ${SEARCH_COUNT} searches`, ...searchArgs);
    const searchTimesMs = second.steps.map((step) => step.ms).toSorted((left, right) => left - right);
    t.diagnostic(`search: median ${searchTimesMs[SEARCH_COUNT / 2]} ms, slowest ${searchTimesMs.at(-1)} ms`);

    const deletion = await measureCommand(cli, 'delete', conversation, second.conversation);
    t.diagnostic(`Delete: ${deletion.elapsedMs} ms`);
  });
}
