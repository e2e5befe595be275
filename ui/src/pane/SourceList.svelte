<!-- @component The sources of a turn, grouped as cited, uncited and failed. -->
<script lang="ts">
  import type { Source, Turn } from '../lib/protocol';
  import ReferencesDialog from '../references/ReferencesDialog.svelte';
  import type { ChatState } from '../state/chat.svelte';
  import { pane } from '../state/pane.svelte';
  import FailedSourceCard from './FailedSourceCard.svelte';
  import SourceCard from './SourceCard.svelte';

  let { chat, turn }: { chat: ChatState; turn: Turn } = $props();
  let isReferencesDialogOpen = $state(false);

  const isRunning = $derived(turn.status === 'running');
  const sortedSources = $derived(turn.sources.toSorted((left, right) => left.n - right.n));
  const citedSources = $derived(sortedSources.filter(({ n }) => turn.cited.includes(n)));
  const uncitedSources = $derived(sortedSources.filter(({ n }) => !turn.cited.includes(n)));

  function revealOnRequest(section: HTMLElement): void {
    if (!pane.shouldRevealFailures) return;
    pane.shouldRevealFailures = false;
    section.scrollIntoView({ block: 'start' });
    section.focus({ preventScroll: true });
  }
</script>

{#snippet sourceGroup(heading: string, sources: Source[])}
  {#if sources.length > 0}
    <section aria-label={heading}>
      <h2 class="group-heading">{heading}</h2>
      {#each sources as source (source.n)}
        <SourceCard turnIndex={turn.index} {source} />
      {/each}
    </section>
  {/if}
{/snippet}

{@render sourceGroup('Cited', citedSources)}
{#if citedSources.length > 0 && !isRunning}
  <p class="references">
    <button class="button" onclick={() => (isReferencesDialogOpen = true)}>Check the references…</button>
  </p>
{/if}
{#if isReferencesDialogOpen && chat.id}
  <ReferencesDialog conversationId={chat.id} turnIndex={turn.index} onClose={() => (isReferencesDialogOpen = false)} />
{/if}
{@render sourceGroup(citedSources.length > 0 ? 'Read but not cited' : 'Read', uncitedSources)}

{#if turn.unread.length > 0}
  <section aria-label="Could not be read" tabindex="-1" {@attach revealOnRequest}>
    <h2 class="group-heading">Could not be read</h2>
    {#each turn.unread as source (source.url)}
      <FailedSourceCard {chat} question={turn.question} {source} />
    {/each}
  </section>
{:else if turn.sources.length === 0}
  <p class="note">{isRunning ? 'Pages appear here as they are read.' : 'No pages were read for this question.'}</p>
{/if}

<style>
  section {
    display: grid;
    grid-template-columns: 100%;
    gap: 0.5rem;
    margin-bottom: 1.4rem;
  }

  .references {
    margin-block: -1rem 1rem;
    text-align: end;
  }
</style>
