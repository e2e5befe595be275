// `footnote-cli eval`. The replies are scripted, so the scores test the harness and not answer quality.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';

import { Cli, parseJsonLines } from '../support/cli.js';
import { buildToolCall } from '../support/mock-server.js';
import { CITED_FACT, FACT, QUESTION, SEARCH_CALL, startWithSite } from './site-fixture.js';

const SUITE_TOML = `
[[case]]
question = "${QUESTION}"
tools = ["web_search"]
answer = "1840 tonnes"

[[case]]
question = "Twice that?"
follows = true
tools = ["calculate"]
holds = ['3,680']
`;

const readResults = (cli) => parseJsonLines(cli.readFile('eval-results.jsonl'));

test('scores tools, answers and claims separately, isolated from the user’s settings and history', async (t) => {
  const { server, cli } = await startWithSite(t);
  cli.writeSettings({ about_me: 'I keep bees.' });
  server.setReplies(SEARCH_CALL, CITED_FACT);
  await cli.askQuestion(QUESTION);
  assert.match(server.getModelRequestJson(0), /bees/);
  server.modelRequests.length = 0;

  cli.writeFile('suite.toml', SUITE_TOML);
  server.setReplies(SEARCH_CALL, CITED_FACT, 'It is **3,680**.');
  const { code, stdout } = await cli.runCommand('eval', 'suite.toml');
  assert.equal(code, 0);
  assert.match(stdout, /case 2: missed tools \(used no tool\)[^]*tools +50% \(2\)\nanswer +100% \(2\)/);
  const { scores } = readResults(cli)[0].runs[0].cases[0];
  assert.partialDeepStrictEqual(scores, { cited: 1, found: 1, unmarked: 1 });
  assert.ok(scores.cost_usd > 0);
  assert.doesNotMatch(server.getModelRequestJson(0), /bees|1,840/);
  assert.match(JSON.stringify(server.modelRequests.at(-1).messages), /Lindmoor.*Twice that/);
  assert.equal((await cli.listConversations()).length, 1);
});

test('runs the built-in suite, whose first six cases form one conversation', async (t) => {
  const { server, cli } = await Cli.start(t);
  server.setReplies('Paris.');
  const [{ cases }] = (await cli.runJsonCommand('eval')).runs;
  const messageCounts = server.modelRequests.slice(0, 7).map(({ messages }) => messages.length);
  assert.deepEqual(messageCounts, [1, 3, 5, 7, 9, 11, 1]);
  assert.equal(cases.length, 20);
  const passedIds = cases.filter(({ scores }) => scores.answer).map(({ id }) => id);
  assert.deepEqual(passedIds, ['common-knowledge', 'small-talk']);
});

test('compares two configurations on a SimpleQA CSV and appends one result line per run', async (t) => {
  const { server, cli } = await Cli.start(t);
  cli.writeFile('qa.csv', `\ufeffmetadata,problem,answer\n${'"{a, b}",Which colour?,Teal\n'.repeat(8)}`);
  cli.writeFile('b/b.toml', 'prompt = "p.txt"\nwithout_tools = ["weather"]\ndescriptions = { calculate = "p.txt" }');
  cli.writeFile('b/p.txt', 'Be vivid.');
  server.setReplies(({ system }) => (JSON.stringify(system).includes('vivid') ? 'Teal.' : 'Grey.'));
  const compareArgs = ['eval', 'qa.csv', '--compare', 'current', 'b/b.toml'];
  const { comparison } = await cli.runJsonCommand(...compareArgs);
  assert.partialDeepStrictEqual(comparison, { answer: { difference: 1 }, finished: { p: 1 } });
  assert.ok(comparison.answer.p < 0.02, `p is ${comparison.answer.p}`);
  const toolsByName = new Map(server.modelRequests.at(-1).tools.map((tool) => [tool.name, tool]));
  assert.equal(toolsByName.has('weather'), false);
  assert.equal(toolsByName.get('calculate').description, 'Be vivid.');

  const { stdout } = await cli.runCommand(...compareArgs, '--limit', '2');
  assert.match(stdout, /answer +0% \(2\) +100% \(2\) .*may be chance/);
  assert.equal(readResults(cli).length, 2);
});

test('ignores judge scores outside 1 to 5 and reports the judge’s cost separately', async (t) => {
  const { server, cli } = await Cli.start(t);
  cli.writeFile('qa.csv', 'question,answer\nOne?,1\nTwo?,2');
  const formatScores = (accuracy) => JSON.stringify({ reason: 'Fair.', accuracy, completeness: 3, citations: 2 });
  server.setReplies('One.', formatScores(4), 'Two.', formatScores(9));
  const [{ cases, means }] = (await cli.runJsonCommand('eval', 'qa.csv', '--judge', 'claude-haiku-5-5')).runs;
  assert.deepEqual(means.accuracy, { mean: 4, cases: 1 });
  assert.equal(means.citations.mean, 2);
  assert.equal(server.modelRequests[1].model, 'claude-haiku-5-5');
  assert.ok(cases[0].judge_usage.cost_usd > 0);
});

test('searches a local corpus instead of the web in quotes and quick modes', async (t) => {
  const { server, cli } = await Cli.start(t);
  const documents = [
    { title: 'Choir', text: 'The choir sings.' },
    { title: 'Lindmoor', text: FACT },
  ];
  cli.writeFile('corpus.jsonl.gz', gzipSync(documents.map((document) => JSON.stringify(document)).join('\n')));
  const evalCase = { question: QUESTION, answer: '1,840', supporting_titles: ['Lindmoor'], set: 'x' };
  cli.writeFile('q.jsonl', JSON.stringify(evalCase));
  server.setReplies(SEARCH_CALL, buildToolCall('read_page', { url: 'https://corpus.invalid/1' }), `${FACT} [1]`);
  for (const mode of ['quotes', 'quick']) {
    const { runs } = await cli.runJsonCommand('eval', 'q.jsonl', '--corpus', 'corpus.jsonl.gz', '--mode', mode);
    assert.partialDeepStrictEqual(runs[0].means, { answer: { mean: 1 }, sources: { mean: 1 }, found: { mean: 1 } });
  }
  assert.deepEqual(server.searchRequests, []);
  assert.deepEqual(server.pageRequests, []);
});

test('aborts on a rejected API key and saves only the completed cases', async (t) => {
  const { server, cli } = await Cli.start(t);
  server.setReplies('Hm.', { status: 401, errorType: 'authentication_error', text: 'invalid x-api-key' });
  const { code, stderr } = await cli.runCommand('eval');
  assert.equal(code, 1);
  assert.equal(readResults(cli)[0].runs[0].cases.length, 1);
  assert.match(stderr, /ended early.*key/);
});

test('validates the config, the suite and the results path before any model call', async (t) => {
  const { server, cli } = await Cli.start(t);
  cli.writeFile('b.toml', 'without_tools = ["wether"]');
  cli.writeFile('qa.csv', 'a,b\n1,2');
  for (const [args, expectedError] of [
    [['--config', 'b.toml'], /no tool “wether”/],
    [['qa.csv'], /needs the columns/],
    [['--results', 'no/such.jsonl'], /could not be saved/],
  ]) {
    assert.match((await cli.runCommand('eval', ...args)).stderr, expectedError);
  }
  assert.deepEqual(server.modelRequests, []);
});
