<!-- @component A citation number. Hover or focus shows a preview, and a click opens the source in the side pane. -->
<script lang="ts">
  import type { Inline } from '../lib/protocol';
  import { pane } from '../state/pane.svelte';
  import CitationPreview from './CitationPreview.svelte';
  import { findSelectedClaimIndex, listCitations } from './citations';
  import { getAnswerContext } from './context';

  let { citation, claimIndex }: { citation: Inline & { type: 'citation' }; claimIndex?: number } = $props();
  const sourceNumber = $derived(citation.n);
  const previewId = $props.id();
  const context = getAnswerContext();
  const turn = $derived(context.turn);
  const source = $derived(turn.sources.find(({ n }) => n === sourceNumber));
  const claim = $derived(claimIndex === undefined ? undefined : turn.claims[claimIndex]);
  const evidence = $derived(claim?.evidence.find(({ n }) => n === sourceNumber));
  const isSelected = $derived(
    pane.turnIndex === turn.index &&
      pane.selection?.sourceNumber === sourceNumber &&
      findSelectedClaimIndex(turn, pane.selection) === claimIndex,
  );
  /** Null while the preview is hidden. */
  let previewAnchor = $state.raw<HTMLElement | null>(null);

  function showPreview({ currentTarget }: { currentTarget: HTMLElement }): void {
    previewAnchor = currentTarget;
  }

  function hidePreview(): void {
    previewAnchor = null;
  }

  function selectCitation(event: MouseEvent & { currentTarget: HTMLElement }): void {
    event.preventDefault();
    hidePreview();
    const citationIndex = listCitations(turn.answer, sourceNumber).findIndex(({ inline }) => inline === citation);
    pane.showSelection(turn.index, { sourceNumber, claimIndex, citationIndex, trigger: event.currentTarget });
  }
</script>

<!--
A link, because a button could wrap onto the next line without the preceding word.
The invisible brackets separate the citation from a preceding number in copied text: "25[1]", not "251".
-->
<a
  class={['citation', { selected: isSelected }]}
  href="#source-{sourceNumber}"
  aria-label={source ? `Source ${sourceNumber}: ${source.title} (${source.site})` : `Source ${sourceNumber}`}
  aria-describedby={previewAnchor ? previewId : undefined}
  draggable="false"
  onclick={selectCitation}
  onmouseenter={showPreview}
  onfocus={showPreview}
  onmouseleave={hidePreview}
  onblur={hidePreview}
  onkeydown={({ key }) => key === 'Escape' && hidePreview()}
>
  <span>[</span>{sourceNumber}<span>]</span>
</a>{#if previewAnchor && source}<CitationPreview id={previewId} anchor={previewAnchor} {source} {evidence} />{/if}

<style>
  .citation {
    margin-inline: 0.3em 0.1em;
    padding: 0.12em 0.48em;
    border-radius: 0.5em;
    background: var(--accent-subtle);
    font: 600 0.72rem/1 var(--font-sans);
    text-decoration: none;
    vertical-align: 0.25em;
    white-space: nowrap;
  }

  .citation:hover,
  .selected {
    background: var(--accent);
    color: var(--on-accent);
  }

  span {
    font-size: 0;
  }
</style>
