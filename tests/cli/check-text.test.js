// Check mode: the rulings on the claims of a pasted or attached text.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { assertExcludes } from '../support/assertions.js';
import { Cli } from '../support/cli.js';
import { createJudge } from '../support/mock-judge.js';
import { buildArticle } from '../support/mock-server.js';
import { buildFillerLines, CITED_FACT, FACT, SEARCH_CALL, startWithSite } from './site-fixture.js';

const getLabels = ({ answer }) => answer.match(/(?<=\*\*)(?:[✓✗?]|\\?~) [\w ]+/g);

test('rules on each claim, and excludes copies of the text as sources', async (t) => {
  const { server, cli } = await Cli.start(t);
  const inputText =
    'We picked 1,840 tonnes of pears in 2026. We employ 90 pickers. ' +
    'Our cider won the gold medal at the Westmark fair, beating 300 rivals from across the whole region.';
  const fillerLines = buildFillerLines(3);
  server.setPage('/harvest', buildArticle('Harvest report', [...fillerLines, FACT, 'The orchard employs 45 pickers.']));
  const duplicateUrl = server.setPage('/wire', buildArticle('Press wire', [...fillerLines, inputText]));
  server.setReplies(
    SEARCH_CALL,
    `### 1. The orchard picked 1,840 tonnes\n**Supported.** ${FACT} [1]
### 2. It employs 90 pickers\nSupported: The orchard employs 45 pickers [1].
### 3. It picked 5,000 tonnes\nSupported. ${FACT} [1]
### 4. Its cider won gold\nSupported. Its cider won the gold medal [2].`,
  );
  server.judge = createJudge((text) => ({ ruling: text.includes('90') ? 'contradicted' : 'supported' }));
  const result = await cli.askQuestion(inputText, '--mode', 'check');
  assert.deepEqual(getLabels(result), ['✓ Supported', '✗ Contradicted', '? No evidence', '? No evidence']);
  assert.match(result.answer, /^\*\*1 supported, 1 contradicted, 2 without evidence/);
  assert.equal(result.unread[0].url, duplicateUrl);
  assertExcludes(server.judgeRequests[0].prompt, 'Westmark');
  assert.deepEqual((await cli.runJsonCommand('replay', result.conversation)).differences, []);
});

test('ticks nothing until the judge has ruled', async (t) => {
  const { server, cli } = await startWithSite(t);
  server.setReplies(SEARCH_CALL, `### Lindmoor picked 1,840 tonnes\nSupported. ${CITED_FACT}`);
  server.judge = { status: 400 };
  const result = await cli.askQuestion('Lindmoor picked 1,840 tonnes. Its cider is the best.', '--mode', 'check');
  assert.deepEqual(getLabels(result), ['? Meaning not checked']);

  server.judge = createJudge();
  await cli.runCommand('double-check', result.conversation);
  assert.match(await cli.exportConversation(result.conversation), /✓ Supported/);
});

test('does not accept an attached text as evidence for itself, but does for a pasted one', async (t) => {
  const { server, cli } = await Cli.start(t);
  cli.writeFile('release.txt', `${FACT}\nThe cider won a gold medal at Westmark.`);
  server.setReplies(`### Lindmoor picked 1,840 tonnes of pears\nSupported. ${FACT} [1]`);
  const checkText = (text) => cli.askQuestion(text, '--mode', 'check', '--attach', 'release.txt', '--no-web');
  const result = await checkText('Check this release on Lindmoor tonnes of pears');
  assert.deepEqual(getLabels(result), ['? No evidence']);
  assert.match(result.answer, /Not checked: 1 of[^]*- The cider won a gold medal/);
  assert.deepEqual(getLabels(await checkText('Lindmoor picked 1,840 tonnes of pears.')), ['✓ Supported']);
});

test('checks every claim of a 3,000-word text', async (t) => {
  const { server, cli } = await Cli.start(t);
  const plotNumbers = Array.from({ length: 200 }, (_, index) => 100 + index);
  const formatClaim = (number) =>
    `Last autumn the workers on plot ${number} gathered ${number * 7} crates of ripe pears by hand.`;
  const formatRecord = (number) => `Plot ${number} gathered ${number * 7} crates of pears last autumn.`;
  server.setPage('/plots', buildArticle('Plots', plotNumbers.map(formatRecord)));
  server.setReplies(({ messages }) => {
    if (!JSON.stringify(messages).includes('tool_result')) return SEARCH_CALL;
    const text = JSON.stringify(messages[0].content).split('further sentences').at(-1);
    const numbers = text.match(/(?<=plot )\d+/g).slice(0, 20);
    return numbers.map((number) => `### ${formatClaim(number)}\nSupported. ${formatRecord(number)} [1]`).join('\n');
  });
  const result = await cli.askQuestion(plotNumbers.map(formatClaim).join(' '), '--mode', 'check');
  assert.equal(result.status, 'answered');
  assert.match(result.answer, /^\*\*200 supported, 0 contradicted, 0 without evidence\./);
  assertExcludes(result.answer, 'Not checked');
});
