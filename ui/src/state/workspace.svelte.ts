// The displayed conversation or project, and operations on whole conversations: open, update, delete.

import { SvelteMap } from 'svelte/reactivity';

import * as backend from '../lib/backend';
import type { Conversation, ConversationPatch } from '../lib/protocol';
import { ChatState } from './chat.svelte';
import { historyState } from './history.svelte';
import { NEW_CONVERSATION_KEY, preferences } from './preferences.svelte';
import { ProjectState } from './project.svelte';
import { settings } from './settings.svelte';
import { showStorageNotices } from './storage-notices';
import { toast, TOAST_DURATION_MS } from './toast.svelte';

class WorkspaceState {
  currentChat: ChatState;
  /** If set, it is displayed instead of `currentChat`. */
  currentProject = $state.raw<ProjectState | null>(null);

  /** Every chat opened so far, by conversation ID. Caching preserves running turns and unsent questions. */
  #chatCache = new SvelteMap<string, ChatState>();
  /** The chat that "New question" shows. It is reused until its first question is sent. */
  #newChat: ChatState;
  /** The conversation last requested. Responses can arrive out of order, so those for other IDs are ignored. */
  #requestedId: string | null = null;

  constructor() {
    this.#newChat = this.#createChat();
    this.currentChat = $state.raw(this.#newChat);
  }

  /** Loads the settings, the last conversation and the history. Rejects if the engine cannot open. */
  async restoreSession(): Promise<void> {
    const settingsView = await backend.getSettings();
    this.#newChat.questionText = preferences.getDraft(NEW_CONVERSATION_KEY);
    const { conversation: lastId, deleting: pendingDeletionIds } = preferences.values;
    if (lastId && !pendingDeletionIds.includes(lastId)) {
      const conversation = await backend.getConversation(lastId).catch(() => null);
      if (conversation) this.#showChat(this.#createChat(conversation));
    }
    // This renders the window. The history is loaded afterwards, so that its size does not delay the first question.
    settings.view = settingsView;
    performance.mark('ready');
    await historyState.refreshList();
    this.#commitDeletions(pendingDeletionIds);
  }

  /** Reloads the turns of an open conversation, after a change that applies to all of them. */
  async reloadTurns(id: string): Promise<void> {
    const { turns } = await backend.getConversation(id);
    const chat = this.#chatCache.get(id);
    if (chat && !chat.isBusy) chat.turns = turns;
  }

  startNewChat = (): void => this.startProjectChat(null);

  startProjectChat(projectId: string | null): void {
    if (this.#newChat.id || this.#newChat.isBusy) this.#newChat = this.#createChat();
    this.#newChat.projectId = projectId;
    this.#showChat(this.#newChat);
  }

  openProject(projectId: string): void {
    this.#requestedId = null;
    if (this.currentProject?.id !== projectId) this.currentProject = new ProjectState(projectId);
  }

  async openConversation(id: string): Promise<void> {
    this.#requestedId = id;
    try {
      const chat = this.#chatCache.get(id) ?? this.#createChat(await backend.getConversation(id));
      // A concurrent call may have cached the same conversation during the request.
      if (this.#requestedId === id) this.#showChat(this.#chatCache.get(id) ?? chat);
      showStorageNotices();
    } catch (error) {
      toast.showError(error);
    }
  }

  /** Discards the cached chats and reloads the list. Call it after the stored history has changed, as in a restore. */
  async reloadHistory(): Promise<void> {
    this.#chatCache.clear();
    this.startNewChat();
    await historyState.refreshList();
  }

  /** Resolves to true on success. */
  async updateConversation(id: string, patch: ConversationPatch): Promise<boolean> {
    try {
      await backend.updateConversation(id, patch);
    } catch (error) {
      toast.showError(error);
      return false;
    }
    const chat = this.#chatCache.get(id);
    if (chat && 'title' in patch) chat.title = patch.title;
    if (chat && 'project_id' in patch) chat.projectId = patch.project_id;
    historyState.refreshList();
    return true;
  }

  /** Hides the conversation immediately, and deletes it when the toast with the Undo button expires. */
  deleteConversation(id: string): void {
    this.#chatCache.get(id)?.stopTurn();
    preferences.setValue('deleting', [...preferences.values.deleting, id]);
    if (this.currentChat.id === id) this.startNewChat();
    const timeoutId = setTimeout(() => this.#commitDeletions([id]), TOAST_DURATION_MS);
    toast.showConfirmation('Conversation deleted', () => {
      clearTimeout(timeoutId);
      this.#clearPendingDeletions([id]);
      toast.dismissMessage();
    });
  }

  async #commitDeletions(ids: string[]): Promise<void> {
    if (ids.length === 0) return;
    // The deletion redacts the text that other conversations recalled, including their drafts.
    const otherChats = [...this.#chatCache].filter(([id, chat]) => !ids.includes(id) && !chat.isPrivate);
    let runDeletion = async (): Promise<void> => {
      await backend.deleteConversations(ids).catch(toast.showError);
    };
    for (const session of otherChats.flatMap(([, chat]) => [...chat.edits.sessions.values()])) {
      const redact = runDeletion;
      runDeletion = () => session.applyRedaction(redact);
    }
    await runDeletion();
    await Promise.allSettled(otherChats.map(([id]) => this.reloadTurns(id)));
    await historyState.refreshList();
    for (const id of ids) {
      this.#chatCache.delete(id);
      preferences.saveDraft(id, '');
    }
    this.#clearPendingDeletions(ids);
  }

  #clearPendingDeletions(ids: string[]): void {
    const remainingIds = preferences.values.deleting.filter((id) => !ids.includes(id));
    preferences.setValue('deleting', remainingIds);
  }

  #showChat(chat: ChatState): void {
    this.#requestedId = chat.id;
    this.currentChat = chat;
    this.currentProject = null;
    this.#registerChat(chat);
  }

  /** Caches `chat` and, if it is displayed, records it as the conversation to reopen at launch. */
  #registerChat(chat: ChatState): void {
    if (chat.id) this.#chatCache.set(chat.id, chat);
    if (chat === this.currentChat) preferences.setValue('conversation', chat.isPrivate ? null : chat.id);
  }

  #createChat(conversation?: Conversation): ChatState {
    return new ChatState((chat) => this.#handleStatusChange(chat), conversation);
  }

  #handleStatusChange(chat: ChatState): void {
    this.#registerChat(chat);
    const isDisplayed = chat === this.currentChat && !this.currentProject;
    if (!isDisplayed && chat.turns.at(-1)?.status === 'answered') {
      toast.showConfirmation('An answer is ready in another conversation');
    }
    historyState.refreshList();
  }
}

export const workspace = new WorkspaceState();
