<!--
@component
The memory switch, the user's profile text, the embedding model download and a list of memory records.
-->
<script lang="ts">
  import * as backend from '../lib/backend';
  import { formatDate } from '../lib/format';
  import type { MemoryRecord, SettingsView } from '../lib/protocol';
  import { settings } from '../state/settings.svelte';
  import { toast } from '../state/toast.svelte';
  import { workspace } from '../state/workspace.svelte';
  import RequestError from './RequestError.svelte';
  import { SettingsRequest } from './settings-request.svelte';

  const MAX_RECORDS = 20;
  const MAX_QUESTION_LENGTH = 120;

  let { settingsView }: { settingsView: SettingsView } = $props();
  const updateRequest = new SettingsRequest();
  const downloadRequest = new SettingsRequest();
  /** From 0 to 1. */
  let downloadProgress = $state(0);
  let isListOpen = $state(false);
  let query = $state('');
  let records = $state.raw<MemoryRecord[]>([]);

  $effect(() => {
    if (!isListOpen) return;
    let isStale = false;
    backend.searchMemories(query, MAX_RECORDS).then((results) => {
      if (!isStale) records = results;
    }, toast.showError);
    return () => (isStale = true);
  });

  function downloadEmbeddingModel(): void {
    downloadRequest.trackCommand(backend.downloadEmbeddingModel((progress) => (downloadProgress = progress)));
  }

  function openConversation(conversationId: string): void {
    settings.isDialogOpen = false;
    workspace.openConversation(conversationId);
  }
</script>

<label class="row">
  <input
    type="checkbox"
    checked={settingsView.settings.uses_memory}
    onchange={({ currentTarget }) => updateRequest.updateSettings({ uses_memory: currentTarget.checked })}
  />
  Draw on earlier research and on About me
</label>
<textarea
  class="field"
  aria-label="About me"
  dir="auto"
  placeholder="About me: where you live, your language, units and field. “Remember this: …” adds to it."
  value={settingsView.settings.about_me}
  onchange={({ currentTarget }) => updateRequest.updateSettings({ about_me: currentTarget.value })}></textarea>
<RequestError request={updateRequest} />
{#if settingsView.has_embedding_model}
  <p class="note">Earlier research is found by its words and by its meaning, on this computer.</p>
{:else if downloadRequest.isPending}
  <progress aria-label="Downloading" value={downloadProgress}></progress>
{:else}
  <div class="row">
    <button class="button outlined" onclick={downloadEmbeddingModel}>Recall by meaning too</button>
    <p class="note">Downloads 24 MB from Hugging Face, once. It works best in English.</p>
  </div>
{/if}
<RequestError request={downloadRequest} />
<details bind:open={isListOpen}>
  <summary>What Footnote remembers</summary>
  <div class="stack">
    <input class="field" type="search" aria-label="Search the memory" placeholder="Search" bind:value={query} />
    {#each records as { conversation, turn, question, passages } (`${conversation} ${turn}`)}
      <div class="memory-record">
        <button class="link" dir="auto" onclick={() => openConversation(conversation)}>
          {question.slice(0, MAX_QUESTION_LENGTH)}
        </button>
        {#each passages as { source, lines } (source.n)}
          <p class="note" dir="auto"><q>{lines.join(' ')}</q> {source.site}, read {formatDate(source.fetched)}</p>
        {/each}
      </div>
    {:else}
      <p class="note">Nothing.</p>
    {/each}
    <p class="note">To forget something, delete its conversation.</p>
  </div>
</details>

<style>
  textarea {
    height: 4rem;
    padding-block: 0.4rem;
    resize: vertical;
  }

  progress {
    width: 100%;
    accent-color: var(--accent);
  }
</style>
