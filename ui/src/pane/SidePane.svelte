<!-- @component The right column, with tabs for the sources and the trace of one turn. -->
<script lang="ts">
  import ChevronsLeft from '@lucide/svelte/icons/chevrons-left';
  import ChevronsRight from '@lucide/svelte/icons/chevrons-right';
  import X from '@lucide/svelte/icons/x';

  import type { ChatState } from '../state/chat.svelte';
  import { pane, type PaneTab } from '../state/pane.svelte';
  import { preferences } from '../state/preferences.svelte';
  import ProblemReport from './ProblemReport.svelte';
  import SourceList from './SourceList.svelte';
  import SourceViewer from './SourceViewer.svelte';
  import Trace from './Trace.svelte';

  let { chat, conversationId }: { chat: ChatState; conversationId: string } = $props();
  const selectedTurn = $derived(pane.turnIndex === null ? undefined : chat.turns[pane.turnIndex]);
  const turn = $derived(selectedTurn ?? chat.turns.at(-1));
  const isViewerOpen = $derived(pane.selection !== null && pane.tab === 'sources');
</script>

{#snippet tabButton(tab: PaneTab, label: string)}
  <button class="button" aria-pressed={pane.tab === tab} onclick={() => (pane.tab = tab)}>{label}</button>
{/snippet}

<aside aria-label="Sources and steps" class={{ wide: isViewerOpen && pane.isViewerWide }}>
  <header class="bar">
    {@render tabButton('sources', 'Sources')}
    {@render tabButton('steps', 'Steps')}
    <span class="spacer"></span>
    {#if isViewerOpen}
      {const label = $derived(pane.isViewerWide ? 'Narrower' : 'Wider')}
      <button
        class="button width-button"
        aria-label={label}
        title={label}
        onclick={() => (pane.isViewerWide = !pane.isViewerWide)}
      >
        {#if pane.isViewerWide}<ChevronsRight size={16} />{:else}<ChevronsLeft size={16} />{/if}
      </button>
    {/if}
    <button class="button" aria-label="Hide" title="Hide" onclick={() => preferences.setValue('sidePane', false)}>
      <X size={16} />
    </button>
  </header>

  {#if turn && pane.selection && pane.tab === 'sources'}
    {#key pane.selection}
      <SourceViewer {conversationId} turn={chat.mergeDraft(turn)} selection={pane.selection} />
    {/key}
  {:else if turn}
    {#key `${turn.index} ${pane.tab}`}
      <div class="content">
        {#if chat.turns.length > 1}
          <p class="note truncate">For “<bdi>{turn.question}</bdi>”</p>
        {/if}
        {#if pane.tab === 'sources'}
          <SourceList {chat} turn={chat.mergeDraft(turn)} />
        {:else}
          <Trace {conversationId} {turn} />
          <ProblemReport {conversationId} turns={chat.turns} />
        {/if}
      </div>
    {/key}
  {/if}
</aside>

<style>
  aside {
    display: flex;
    flex: none;
    flex-direction: column;
    width: clamp(17rem, 28vw, 28rem);
    border-inline-start: 1px solid var(--border);
    background: var(--panel);
  }

  header {
    border-bottom: 1px solid var(--border);
  }

  .spacer {
    flex: 1;
  }

  .content {
    padding: 1rem 0.85rem;
    overflow-y: auto;
  }

  .content > p {
    margin-bottom: 0.75rem;
  }

  @media (width >= 700px) {
    .wide {
      width: min(40vw, 56rem);
    }
  }

  @media (width < 700px) {
    .width-button {
      display: none;
    }

    aside {
      position: fixed;
      z-index: 1;
      inset: 45% 0 0;
      width: auto;
      box-shadow: var(--shadow);
    }
  }
</style>
