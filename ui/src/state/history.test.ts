import { expect, test } from 'vitest';

import type { ConversationPage } from '../lib/protocol';
import { createSummary } from '../testing/fixtures';
import { createStateFixture, flushPromises } from '../testing/state-fixture';

const PAGE: ConversationPage = { summaries: [createSummary('a')], has_older: true, projects: [] };

test('coalesces the searches made while a request is in flight', async () => {
  const { commands, historyState } = await createStateFixture();
  const firstResponse = Promise.withResolvers<ConversationPage>();
  commands.list_conversations.mockReturnValueOnce(firstResponse.promise).mockReturnValueOnce(PAGE);
  for (const query of ['f', 'fe', 'fer']) historyState.searchConversations(query);
  expect(commands.list_conversations).toHaveBeenCalledOnce();

  firstResponse.resolve({ summaries: [createSummary('stale')], has_older: false, projects: [] });
  await flushPromises();
  expect(commands.list_conversations.mock.calls.map(([{ query }]) => query)).toEqual(['f', 'fer']);
  expect(historyState.summaries).toEqual(PAGE.summaries);
  expect(historyState.hasOlder).toBe(true);
});

test('raises the limit for each page and resets it for a new query', async () => {
  const { commands, historyState } = await createStateFixture();
  historyState.loadNextPage();
  await flushPromises();
  historyState.searchConversations('ferry');
  expect(commands.list_conversations.mock.calls).toEqual([[{ query: '', limit: 80 }], [{ query: 'ferry', limit: 40 }]]);
});

test('keeps the previous list and reports the error if a refresh fails', async () => {
  const { commands, historyState, toast } = await createStateFixture();
  commands.list_conversations.mockReturnValueOnce(PAGE).mockRejectedValueOnce({ code: 'storage', message: 'Corrupt' });
  await historyState.refreshList();
  await historyState.refreshList();
  expect(historyState.summaries).toEqual(PAGE.summaries);
  expect(toast.message?.text).toBe('Corrupt');
});
