// Fresh instances of the state singletons, connected to a mock of the shell's commands.

import type { Channel } from '@tauri-apps/api/core';
import { mockIPC } from '@tauri-apps/api/mocks';
import { type Mock, vi } from 'vitest';

import type { AskRequest, Turn, TurnUpdate } from '../lib/protocol';
import { createConversation, createLibraryPage, createSettingsView, createTurn } from './fixtures';

type CommandHandler = (payload: Record<string, unknown>) => unknown;
type AskPayload = { request: AskRequest; onUpdate: Channel<TurnUpdate> };

const DEFAULT_HANDLERS = {
  add_project_attachments: () => null,
  ask_question: () => null,
  copy_export: () => null,
  create_project: ({ name }) => ({ id: 'project-1', name }),
  delete_conversations: () => null,
  dissolve_project: () => null,
  double_check_turn: () => createTurn(),
  get_conversation: ({ conversationId }) => createConversation(conversationId as string),
  get_preferences: () => ({}),
  get_settings: () => createSettingsView('quick'),
  list_conversations: () => ({ summaries: [], has_older: false, projects: [] }),
  list_files: () => createLibraryPage(),
  list_project_attachments: () => [],
  load_answer_content: () => ({ blocks: [], passages: [] }),
  pick_attachments: () => [],
  preview_export: () => null,
  print_window: () => null,
  remove_project_attachment: () => null,
  save_edit_draft: () => null,
  save_export: () => null,
  send_turn_input: () => null,
  set_preference: () => null,
  start_reading_files: () => null,
  stop_reading_files: () => null,
  stop_turn: () => null,
  take_storage_notices: () => [],
  update_conversation: () => null,
  update_settings: () => createSettingsView('quick'),
} satisfies Record<string, CommandHandler>;

type CommandName = keyof typeof DEFAULT_HANDLERS;

export type StateFixture = Awaited<ReturnType<typeof createStateFixture>>;

/** Resolves when all pending promise callbacks have run. It does not advance the fake clock. */
export async function flushPromises(): Promise<void> {
  await vi.advanceTimersByTimeAsync(0);
}

/** Returns the exports of the state modules, a mock function for each command, and helpers that act as the engine. */
// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- inferred from the imported modules
export async function createStateFixture() {
  const mockEntries = Object.entries(DEFAULT_HANDLERS).map(([name, handler]) => [name, vi.fn<CommandHandler>(handler)]);
  const commands: Record<CommandName, Mock<CommandHandler>> = Object.fromEntries(mockEntries);
  mockIPC((name, payload) => commands[name as CommandName](payload as Record<string, unknown>));

  function getLastAskPayload(): AskPayload {
    const payload = commands.ask_question.mock.lastCall?.[0];
    if (!payload) throw new Error('ask_question has not been called');
    return payload as AskPayload;
  }

  /** Delivers `update` on the channel of the last `ask_question` call. */
  function sendUpdate(update: TurnUpdate): void {
    getLastAskPayload().onUpdate.onmessage(update);
  }

  vi.resetModules();
  return {
    commands,
    sendUpdate,
    getLastRequest: () => getLastAskPayload().request,
    sendTurnStart: (conversation: string, fields: Partial<Turn> = {}) =>
      sendUpdate({ type: 'turn', conversation, turn: createTurn({ status: 'running', ...fields }) }),
    sendTurnEnd: (conversation: string, fields: Partial<Turn> = {}) =>
      sendUpdate({ type: 'ended', conversation, turn: createTurn(fields) }),
    ...(await import('../settings/settings-request.svelte')),
    ...(await import('../state/chat.svelte')),
    ...(await import('../state/desktop')),
    ...(await import('../state/file-list.svelte')),
    ...(await import('../state/history.svelte')),
    ...(await import('../state/pane.svelte')),
    ...(await import('../state/preferences.svelte')),
    ...(await import('../state/projects')),
    ...(await import('../state/settings.svelte')),
    ...(await import('../state/shell.svelte')),
    ...(await import('../state/toast.svelte')),
    ...(await import('../state/workspace.svelte')),
  };
}
