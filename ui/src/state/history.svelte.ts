// State of the conversation list. The engine filters and limits it, so rendering time is independent of its length.

import * as backend from '../lib/backend';
import { coalesceCalls } from '../lib/coalesce';
import type { ConversationPage, ProjectSummary } from '../lib/protocol';
import { preferences } from './preferences.svelte';
import { showStorageNotices } from './storage-notices';
import { toast } from './toast.svelte';

const PAGE_SIZE = 40;

class HistoryState {
  #page = $state.raw<ConversationPage | null>(null);
  #query = '';
  #limit = PAGE_SIZE;

  /** Excludes conversations whose deletion is pending. Undefined until the first response. */
  readonly summaries = $derived(this.#page?.summaries.filter(({ id }) => !preferences.values.deleting.includes(id)));
  readonly hasOlder = $derived(this.#page?.has_older ?? false);
  /** Hidden at once, because removing the stored text of thousands of files takes a while. */
  dissolvingProjectIds = $state.raw<string[]>([]);
  readonly projects = $derived(
    (this.#page?.projects ?? []).filter(({ id }) => !this.dissolvingProjectIds.includes(id)),
  );

  /** Undefined if the project was dissolved. */
  findProject(projectId: string | null): ProjectSummary | undefined {
    return this.projects.find(({ id }) => id === projectId);
  }

  searchConversations(query: string): void {
    this.#query = query;
    this.#limit = PAGE_SIZE;
    this.refreshList();
  }

  loadNextPage = (): void => {
    this.#limit += PAGE_SIZE;
    this.refreshList();
  };

  refreshList = coalesceCalls(async () => {
    const page = await backend.listConversations(this.#query, this.#limit).catch(toast.showError);
    if (page) this.#page = page;
    showStorageNotices();
  });
}

export const historyState = new HistoryState();
