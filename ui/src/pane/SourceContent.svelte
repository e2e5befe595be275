<!--
@component
A snapshot as a rendered page or a grid if that is possible, with a switch to `children`, which show its text.
-->
<script lang="ts">
  import { onMount, type Snippet, untrack } from 'svelte';

  import { pane } from '../state/pane.svelte';
  import GridView from './GridView.svelte';
  import { OriginalLoader, type OriginalTarget } from './original-loader.svelte';
  import PageView from './PageView.svelte';

  type Props = { conversationId: string; target: OriginalTarget; children: Snippet };
  let { conversationId, target, children }: Props = $props();
  const loader = untrack(() => new OriginalLoader(conversationId, target));
  const { view, error } = $derived(loader);
  let isTextSelected = $state(false);

  onMount(() => void loader.loadPosition(null));
  $effect.pre(() => {
    if (view) pane.isViewerWide ??= true;
  });
</script>

{#snippet toolbar(controls: Snippet)}
  <div class="controls">
    {#if loader.position !== null && target.highlights.length > 0}
      <button class="button" onclick={() => loader.loadPosition(null)}>Back to quote</button>
    {/if}
    {@render controls()}
  </div>
{/snippet}

<div class={['source-content', { 'has-toolbar': view }]}>
  {#if view}
    <div class="switch">
      <button class="button" aria-pressed={!isTextSelected} onclick={() => (isTextSelected = false)}>
        {view.type === 'grid' ? 'Grid' : 'Page'}
      </button>
      <button class="button" aria-pressed={isTextSelected} onclick={() => (isTextSelected = true)}>Text</button>
    </div>
  {/if}
  <!-- The text reports a missing snapshot itself. -->
  {#if error && !isTextSelected && (view || error.code !== 'not_found')}
    <p class="error-text" role="alert">{error.message}</p>
  {/if}
  {#if view === undefined}
    <p class="note loading" role="status">Opening…</p>
  {:else if view === null || isTextSelected}
    <div class="text">{@render children()}</div>
  {:else if view.type === 'page'}
    <PageView {view} {loader} {toolbar} />
  {:else}
    <GridView grid={view.grid} {loader} {toolbar} />
  {/if}
</div>

<style>
  /* The rows are the toolbar, up to two notes, and the view. */
  .source-content {
    display: grid;
    flex: 1;
    grid-template: auto auto auto minmax(0, 1fr) / auto minmax(0, 1fr);
    min-height: 0;
  }

  .has-toolbar {
    border-top: 1px solid var(--border);
  }

  .source-content > :global(p) {
    grid-column: 1 / -1;
    padding: 0 0.85rem 0.4rem;
  }

  .source-content > :global(:last-child:not(p)) {
    grid-area: 4 / 1 / 5 / -1;
  }

  .switch,
  .controls {
    display: flex;
    grid-row: 1;
    align-items: center;
    padding: 0.25rem 0.6rem;
  }

  .switch {
    gap: 0.15rem;
    padding-inline-end: 0;
  }

  .controls {
    flex-wrap: wrap;
    justify-content: end;
    padding-inline-start: 0;
  }

  .text {
    display: flex;
    flex-direction: column;
  }

  /* Most sources open before it appears. */
  .loading {
    animation: appear 0s 0.4s backwards;
  }

  @keyframes appear {
    from {
      visibility: hidden;
    }
  }
</style>
