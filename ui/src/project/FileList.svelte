<!-- @component One page of files with their states, with counts, a filter, and the progress of reading them. -->
<script lang="ts">
  import { onMount } from 'svelte';

  import type { FileState } from '../lib/protocol';
  import { FILE_PAGE_SIZE, type FileListState } from '../state/file-list.svelte';
  import { FILE_STATE_LABELS, formatFileRange, formatProgress, formatReadingAction, sumCounts } from './file-labels';
  import OcrOffer from './OcrOffer.svelte';

  let { fileList }: { fileList: FileListState } = $props();
  const page = $derived(fileList.page);
  const progress = $derived(page?.progress);
  /** A state without files has no button, unless it is the selected one. */
  const filterStates = $derived(
    (Object.keys(FILE_STATE_LABELS) as FileState[]).filter(
      (state) => page?.counts[state] || state === fileList.query.state,
    ),
  );

  function scrollToTopOnQueryChange(element: HTMLElement): void {
    void fileList.query;
    element.scrollTop = 0;
  }

  onMount(() => fileList.startPolling());
</script>

<svelte:window onfocus={fileList.handleWindowFocus} />

{#snippet filterButton(state: FileState | null, label: string, count: number)}
  <button class="button" aria-pressed={fileList.query.state === state} onclick={() => fileList.setFilter({ state })}>
    {label}
    {count.toLocaleString('en')}
  </button>
{/snippet}

<section aria-label="Files">
  <div class="row reading-status">
    {#if progress}
      <progress aria-label="Reading the files" value={progress.done_count} max={Math.max(progress.total_count, 1)}
      ></progress>
    {/if}
    <p class="note">{page ? formatProgress(page) : ''}</p>
    <!-- One element for both actions, so that the focus stays on it. -->
    <button class="button outlined" onclick={progress ? fileList.stopReading : fileList.checkAgain}>
      {formatReadingAction(page)}
    </button>
  </div>
  {#each page?.notices ?? [] as notice, index (index)}<p class="error-text" role="alert">{notice}</p>{/each}
  {#if page?.needs_ocr_download}
    <OcrOffer scanCount={page.pending_scan_count} onInstalled={fileList.startReading.bind(fileList)} />
  {/if}

  {#if page}
    <div class="row filters">
      <div role="group" aria-label="Show">
        {@render filterButton(null, 'All', sumCounts(page.counts))}
        {#each filterStates as state (state)}
          {@render filterButton(state, FILE_STATE_LABELS[state], page.counts[state])}
        {/each}
      </div>
      <input
        class="field"
        type="search"
        aria-label="Find a file by name"
        placeholder="Find a file by name"
        value={fileList.query.text}
        oninput={({ currentTarget }) => fileList.setFilter({ text: currentTarget.value })}
      />
    </div>
    <!-- svelte-ignore a11y_no_noninteractive_tabindex (the keyboard must be able to scroll the list) -->
    <ul
      class="plain-list card file-rows"
      tabindex="0"
      aria-label="Files on this page"
      {@attach scrollToTopOnQueryChange}
    >
      {#each page.files as { name, state, reason }, index (index)}
        <li>
          <bdi>{name}</bdi>
          <span class={['state', state]}>{FILE_STATE_LABELS[state]}</span>
          {#if reason}<p class="note">{reason}</p>{/if}
        </li>
      {/each}
    </ul>
    <div class="row pager">
      <p class="note" aria-live={progress ? 'off' : 'polite'}>{formatFileRange(page, fileList.pageOffset)}</p>
      {#if page.match_count > FILE_PAGE_SIZE}
        <button class="button" aria-disabled={!fileList.canTurnPage(-1)} onclick={() => fileList.turnPage(-1)}>
          Previous
        </button>
        <button class="button" aria-disabled={!fileList.canTurnPage(1)} onclick={() => fileList.turnPage(1)}>
          Next
        </button>
      {/if}
    </div>
  {/if}
</section>

<style>
  section {
    display: flex;
    flex: 1;
    flex-direction: column;
    gap: 0.5rem;
    min-height: 16rem;
  }

  .row > p,
  [role='group'] {
    flex: auto;
  }

  progress {
    flex: none;
    width: 8rem;
    accent-color: var(--accent);
  }

  .filters {
    flex-wrap: wrap;
  }

  .field {
    appearance: none;
  }

  ul {
    flex: 0 1 auto;
    overflow-y: auto;
  }

  ul:empty {
    display: none;
  }

  li {
    display: grid;
    grid-template-columns: minmax(0, 1fr) auto;
    align-items: baseline;
    column-gap: 1rem;
    padding: 0.4rem 0.75rem;
  }

  li + li {
    border-top: 1px solid var(--border);
  }

  li p {
    grid-column: 1 / -1;
  }

  .state {
    color: var(--text-muted);
    font-size: var(--font-size-small);
  }

  .changed {
    color: var(--warning);
  }

  .missing,
  .unreadable {
    color: var(--error);
  }

  /* Unlike `disabled`, this keeps the focus on the button when it reaches the first or last page. */
  [aria-disabled='true'] {
    opacity: 0.45;
    cursor: default;
  }
</style>
