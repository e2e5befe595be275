<!-- @component The bar below a source that cites or quotes the selected words in an answer. -->
<script lang="ts">
  import * as backend from '../lib/backend';
  import type { Source, Turn } from '../lib/protocol';
  import { toast } from '../state/toast.svelte';
  import { workspace } from '../state/workspace.svelte';
  import { readSourceSelection, type SelectedText } from './source-selection';

  type Props = { conversationId: string; turn: Turn; source: Source; snapshotId: number };
  let { conversationId, turn, source, snapshotId }: Props = $props();
  const chat = workspace.currentChat;
  let selectedText = $state.raw<SelectedText | null>(null);
  /** The editor of the displayed turn, or else of another turn that has this source. */
  const session = $derived(
    [turn, ...chat.turns.filter(({ sources }) => sources.some(({ copy }) => copy === snapshotId))]
      .map(({ index }) => chat.edits.sessions.get(index))
      .find(Boolean),
  );
  const textBeforeCursor = $derived(session?.status.textBeforeCursor.trim());

  async function insertSelection(isQuotation: boolean): Promise<void> {
    if (!selectedText) return;
    const { text, precedingText } = selectedText;
    const hasCursor = session !== undefined;
    const selection = { source_number: source.n, snapshot_id: snapshotId, text, preceding_text: precedingText };
    const passage = await backend.locateSourceSelection(conversationId, selection);
    const editor = (session ?? (await chat.edits.openEditor(turn.index)))?.editor;
    if (isQuotation) editor?.insertQuotation(text, passage, !hasCursor);
    else editor?.insertCitation(passage.n, passage);
  }
</script>

<svelte:document onselectionchange={() => (selectedText = readSourceSelection(getSelection()))} />

{#snippet actionButton(label: string, isQuotation: boolean)}
  <button
    class={['button', selectedText ? 'primary' : 'outlined']}
    disabled={!selectedText}
    onmousedown={(event) => event.preventDefault()}
    onclick={() => insertSelection(isQuotation).catch(toast.showError)}
  >
    {label}
  </button>
{/snippet}

{#if session || (selectedText && turn.status !== 'running' && turn.answer.length > 0)}
  <div class="cite-selection stack" role="group" aria-label="Cite or quote">
    {#if session}
      <p class="note truncate">
        {#if !selectedText}
          <span class="text-hint">Select words above to cite or quote them.</span>
          <span class="page-hint">To cite or quote, click Text and select words.</span>
        {:else if textBeforeCursor}
          After “…<bdi>{textBeforeCursor}</bdi>”
        {:else}
          At the cursor in your text
        {/if}
      </p>
    {/if}
    <div class="chips">
      {#if session}{@render actionButton('Cite these words', false)}{/if}
      {@render actionButton(session ? 'Quote them' : 'Quote in the answer', true)}
    </div>
  </div>
{/if}

<style>
  .cite-selection {
    flex: none;
    padding: 0.6rem 0.85rem;
    border-top: 1px solid var(--border);
    user-select: none;
    -webkit-user-select: none;
  }

  /* A rendered page or a grid has no selectable words. */
  :global(.source-viewer:has(.snapshot)) .page-hint,
  :global(.source-viewer:not(:has(.snapshot))) .text-hint {
    display: none;
  }
</style>
