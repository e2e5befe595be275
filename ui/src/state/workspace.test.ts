import { beforeEach, describe, expect, test, vi } from 'vitest';

import type { Conversation } from '../lib/protocol';
import { createConversation, createParagraph, createSummary } from '../testing/fixtures';
import { createStateFixture, flushPromises, type StateFixture } from '../testing/state-fixture';

let fixture: StateFixture;
let workspace: StateFixture['workspace'];

beforeEach(async () => {
  fixture = await createStateFixture();
  workspace = fixture.workspace;
});

describe('restoreSession', () => {
  test('reopens the last conversation without waiting for the history', async () => {
    fixture.preferences.setValue('conversation', 'a');
    fixture.commands.list_conversations.mockReturnValue(new Promise(() => {}));
    workspace.restoreSession();
    await flushPromises();
    expect(workspace.currentChat.id).toBe('a');
    expect(fixture.settings.view).not.toBeNull();
  });

  test('shows a new chat with its draft if the last conversation cannot be loaded', async () => {
    fixture.preferences.setValue('conversation', 'a');
    fixture.preferences.saveDraft('', 'Unsent');
    fixture.commands.get_conversation.mockRejectedValue({ code: 'not_found', message: 'Missing' });
    await workspace.restoreSession();
    expect(workspace.currentChat.id).toBeNull();
    expect(workspace.currentChat.questionText).toBe('Unsent');
  });

  test('commits the deletions that were pending at exit', async () => {
    fixture.preferences.setValue('conversation', 'a');
    fixture.preferences.setValue('deleting', ['a']);
    await workspace.restoreSession();
    await flushPromises();
    expect(workspace.currentChat.id).toBeNull();
    expect(fixture.commands.delete_conversations).toHaveBeenCalledExactlyOnceWith({ conversationIds: ['a'] });
    expect(fixture.preferences.values.deleting).toEqual([]);
  });

  test('rejects if the engine cannot open', async () => {
    fixture.commands.get_settings.mockRejectedValue({ code: 'busy', message: 'Locked' });
    await expect(workspace.restoreSession()).rejects.toMatchObject({ code: 'busy' });
    expect(fixture.settings.view).toBeNull();
  });

  test('shows the storage notices in one toast', async () => {
    fixture.commands.take_storage_notices.mockReturnValue(['One.', 'Two.']);
    await workspace.restoreSession();
    await flushPromises();
    expect(fixture.toast.message).toEqual({ text: 'One. Two.', isError: true });
  });
});

describe('openConversation', () => {
  test('shows a storage notice that loading the conversation produced', async () => {
    fixture.commands.take_storage_notices.mockReturnValue(['Unreadable record.']);
    await workspace.openConversation('a');
    await flushPromises();
    expect(fixture.toast.message?.text).toBe('Unreadable record.');
  });

  test('ignores a response that arrives after a later request', async () => {
    const slowResponse = Promise.withResolvers<Conversation>();
    fixture.commands.get_conversation.mockReturnValueOnce(slowResponse.promise);
    const slowRequest = workspace.openConversation('slow');
    await workspace.openConversation('fast');
    slowResponse.resolve(createConversation('slow'));
    await slowRequest;
    expect(workspace.currentChat.id).toBe('fast');
    expect(fixture.preferences.values.conversation).toBe('fast');
  });

  test('reuses a cached chat until the history is reloaded', async () => {
    await workspace.openConversation('a');
    const cachedChat = workspace.currentChat;
    await workspace.openConversation('b');
    await workspace.openConversation('a');
    expect(workspace.currentChat).toBe(cachedChat);

    await workspace.reloadHistory();
    await workspace.openConversation('a');
    expect(workspace.currentChat).not.toBe(cachedChat);
  });
});

describe('deleteConversation', () => {
  const listVisibleIds = (): string[] | undefined => fixture.historyState.summaries?.map(({ id }) => id);

  beforeEach(async () => {
    const summaries = [createSummary('a'), createSummary('b')];
    fixture.commands.list_conversations.mockReturnValue({ summaries, has_older: false });
    await fixture.historyState.refreshList();
    await workspace.openConversation('a');
  });

  test('hides the conversation immediately and deletes it when the toast expires', async () => {
    fixture.preferences.saveDraft('a', 'Unsent');
    workspace.deleteConversation('a');
    expect(listVisibleIds()).toEqual(['b']);
    expect(workspace.currentChat.id).toBeNull();

    await vi.advanceTimersByTimeAsync(fixture.TOAST_DURATION_MS - 1);
    expect(fixture.commands.delete_conversations).not.toHaveBeenCalled();
    await vi.advanceTimersByTimeAsync(1);
    expect(fixture.commands.delete_conversations).toHaveBeenCalledExactlyOnceWith({ conversationIds: ['a'] });
    expect(fixture.preferences.values.drafts).toEqual({});
  });

  test('keeps unsaved changes in an open editor and does not store redacted text again', async () => {
    let storedJson = JSON.stringify({ blocks: [createParagraph('Secret')], passages: [] });
    fixture.commands.load_answer_content.mockImplementation(() => JSON.parse(storedJson));
    fixture.commands.save_edit_draft.mockImplementation(({ draft }) => (storedJson = JSON.stringify(draft)));
    fixture.commands.delete_conversations.mockImplementation(() => {
      storedJson = storedJson.replace('Secret', '(deleted)');
    });
    await workspace.openConversation('b');
    const session = await workspace.currentChat.edits.openEditor(0);
    workspace.deleteConversation('a');
    await vi.advanceTimersByTimeAsync(fixture.TOAST_DURATION_MS - 1);
    session?.editor.insertCitation(1);
    await vi.advanceTimersByTimeAsync(1);
    session?.editor.insertCitation(2);
    await vi.runAllTimersAsync();
    expect(storedJson).toContain('(deleted)');
    expect(storedJson).not.toContain('Secret');
    expect(storedJson.match(/"type":"cit/g)).toHaveLength(2);
  });

  test('cancels the deletion on undo', async () => {
    workspace.deleteConversation('a');
    fixture.toast.message?.onUndo?.();
    await vi.runAllTimersAsync();
    expect(fixture.commands.delete_conversations).not.toHaveBeenCalled();
    expect(listVisibleIds()).toEqual(['a', 'b']);
  });

  test('stops the running turn', async () => {
    await workspace.currentChat.askQuestion('Fares?');
    fixture.sendTurnStart('a');
    workspace.deleteConversation('a');
    expect(fixture.commands.stop_turn).toHaveBeenCalledExactlyOnceWith({ conversationId: 'a' });
  });
});

test('reuses the new chat until its first question is sent', async () => {
  const initialChat = workspace.currentChat;
  workspace.startNewChat();
  expect(workspace.currentChat).toBe(initialChat);
  await initialChat.askQuestion('Fares?');
  workspace.startNewChat();
  expect(workspace.currentChat).not.toBe(initialChat);
});

test.each([
  { isPrivate: false, expectedId: 'a' },
  { isPrivate: true, expectedId: null },
])('stores $expectedId as the conversation to reopen if isPrivate is $isPrivate', async ({ isPrivate, expectedId }) => {
  workspace.currentChat.isPrivate = isPrivate;
  await workspace.currentChat.askQuestion('Fares?');
  fixture.sendTurnStart('a');
  expect(fixture.preferences.values.conversation).toBe(expectedId);
});

test('announces an answer only if its conversation is not displayed', async () => {
  await workspace.currentChat.askQuestion('Fares?');
  fixture.sendTurnStart('a');
  fixture.sendTurnEnd('a');
  expect(fixture.toast.message).toBeNull();

  await workspace.currentChat.askQuestion('And for dogs?');
  fixture.sendTurnStart('a', { index: 1 });
  workspace.startNewChat();
  fixture.sendTurnEnd('a', { index: 1 });
  expect(fixture.toast.message?.text).toBe('An answer is ready in another conversation');
});

test('applies a new title to the open chat only if it was saved', async () => {
  await workspace.openConversation('a');
  await workspace.updateConversation('a', { title: 'Fares' });
  fixture.commands.update_conversation.mockRejectedValue({ code: 'storage', message: 'Disk full' });
  await workspace.updateConversation('a', { title: 'Dogs' });
  expect(workspace.currentChat.title).toBe('Fares');
  expect(fixture.toast.message?.text).toBe('Disk full');
});
