<!-- @component The stored text of a source around `highlights`, scrolled to the first of them. -->
<script lang="ts">
  import { onMount, tick } from 'svelte';

  import * as backend from '../lib/backend';
  import { toAppError } from '../lib/errors';
  import type { SnapshotPage, SnapshotQuery } from '../lib/protocol';

  type Props = {
    conversationId: string;
    turnIndex: number;
    snapshotId: number;
    /** If empty, the engine highlights every passage that was available to the turn, and the style is subtler. */
    highlights: SnapshotQuery['highlights'];
  };
  let { conversationId, turnIndex, snapshotId, highlights }: Props = $props();
  let scrollContainer: HTMLElement;
  let page = $state.raw<SnapshotPage | null>(null);
  let errorMessage = $state('');
  let pagesBefore = 0;
  let pagesAfter = 0;

  /** Resolves when the result has been rendered. */
  async function loadText(): Promise<void> {
    try {
      page = await backend.getSnapshotPage(conversationId, {
        turn_index: turnIndex,
        snapshot_id: snapshotId,
        highlights,
        pages_before: pagesBefore,
        pages_after: pagesAfter,
      });
    } catch (error) {
      errorMessage = toAppError(error).message;
    }
    await tick();
  }

  async function loadEarlierText(): Promise<void> {
    pagesBefore += 1;
    // Text is inserted above the viewport, so the distance from the bottom is what must stay constant.
    const distanceFromBottom = scrollContainer.scrollHeight - scrollContainer.scrollTop;
    await loadText();
    scrollContainer.scrollTop = scrollContainer.scrollHeight - distanceFromBottom;
  }

  function loadLaterText(): void {
    pagesAfter += 1;
    loadText();
  }

  onMount(async () => {
    await loadText();
    // `scrollContainer` is null if the component was destroyed during the request.
    const firstMark = scrollContainer?.querySelector<HTMLElement>('[data-mark-index="0"]');
    if (firstMark) scrollContainer.scrollTop = firstMark.offsetTop - scrollContainer.clientHeight / 4;
  });
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex (in WebKit, keyboard scrolling requires a focusable element) -->
<div bind:this={scrollContainer} class={['snapshot', { subtle: highlights.length === 0 }]} role="document" tabindex="0">
  {#if errorMessage}<p class="error-text" role="alert">{errorMessage}</p>{/if}
  {#if page?.has_earlier}<button class="button outlined" onclick={loadEarlierText}>Show earlier text</button>{/if}
  {#each page?.lines ?? [] as line, lineIndex (lineIndex)}
    {#if line.page !== null && line.page !== page?.lines[lineIndex - 1]?.page}
      <p class="page group-heading">Page {line.page}</p>
    {/if}
    <p class={line.kind} dir="auto">
      {#each line.segments as [text, markIndex], segmentIndex (segmentIndex)}
        {#if markIndex === null}{text}{:else}<mark data-mark-index={markIndex}>{text}</mark>{/if}
      {/each}
    </p>
  {/each}
  {#if page?.has_later}<button class="button outlined" onclick={loadLaterText}>Show later text</button>{/if}
</div>

<style>
  .snapshot {
    position: relative;
    flex: 1;
    padding: 0.5rem 1rem 1.5rem;
    overflow-y: auto;
    border-top: 1px solid var(--border);
    outline-offset: -2px;
    background: var(--card);
    font: 0.9375rem/1.55 var(--font-serif);
  }

  .snapshot > * {
    margin-top: 0.6em;
  }

  .button,
  .page {
    font-family: var(--font-sans);
  }

  .page {
    border-bottom: 1px solid var(--border);
  }

  .heading,
  .table_head {
    font-weight: 650;
  }

  .list_item {
    padding-inline-start: 1em;
  }

  .snapshot > :is(.table_head, .table_row) {
    margin-top: 0;
    padding-block: 0.25em;
    border-bottom: 1px solid var(--border);
    font-family: var(--font-sans);
    font-size: var(--font-size-small);
  }

  .code {
    font: var(--font-size-small) var(--font-mono);
    white-space: pre-wrap;
  }

  mark {
    text-decoration: underline var(--warning) 1px;
    text-underline-offset: 0.25em;
  }

  .subtle mark {
    background: none;
    text-decoration: underline dotted var(--control-border);
  }
</style>
