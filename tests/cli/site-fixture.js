// The question and the mock pages shared by the CLI tests.

import { Cli } from '../support/cli.js';
import { buildArticle, buildToolCall } from '../support/mock-server.js';

export const QUESTION = 'How many tonnes of pears did the Lindmoor orchard pick in 2026?';
export const FACT = 'The Lindmoor orchard picked 1,840 tonnes of pears in 2026.';
/** A model reply that cites the report page. */
export const CITED_FACT = `${FACT} [2]`;
export const SEARCH_CALL = buildToolCall('web_search', { query: 'Lindmoor orchard pears 2026' });

/** Returns `count` distinct sentences that are irrelevant to `QUESTION`. */
export function buildFillerLines(count, topic = 'choir') {
  return Array.from(
    { length: count },
    (_, index) => `Meeting ${index} of the ${topic} began late and was followed by tea downstairs.`,
  );
}

/** Adds an irrelevant page (source 1) and the report that contains `FACT` (source 2). Returns the report's URL. */
export function addSitePages(server) {
  server.setPage('/choir', buildArticle('Choir minutes', buildFillerLines(6)));
  return server.setPage('/harvest', buildArticle('Harvest report', [...buildFillerLines(3, 'board'), FACT]));
}

/** `Cli.start` followed by `addSitePages`. */
export async function startWithSite(t, envOptions) {
  const { server, cli } = await Cli.start(t, envOptions);
  return { server, cli, reportUrl: addSitePages(server) };
}

/** Prices the tokens of a conversation's first turn: the judge's as Claude Haiku 5.5, and the rest as Sonnet 5.6. */
export async function computeTokenCost(cli, conversationId) {
  const { turns } = JSON.parse(await cli.exportConversation(conversationId, '--format', 'json'));
  return turns[0].steps.reduce((totalUsd, { summary, usage }) => {
    const [inputPrice, outputPrice] = summary === 'Checked the meaning' ? [0.1, 0.5] : [2, 10];
    return usage ? totalUsd + (inputPrice * usage.input_tokens + outputPrice * usage.output_tokens) / 1e6 : totalUsd;
  }, 0);
}
