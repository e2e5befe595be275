<!--
@component
The selected citation, claim or source: the check results, and the snapshot with the evidence highlighted.
-->
<script lang="ts">
  import ArrowLeft from '@lucide/svelte/icons/arrow-left';
  import ExternalLink from '@lucide/svelte/icons/external-link';

  import CiteSelection from '../editor/CiteSelection.svelte';
  import type { Evidence, Source, Turn } from '../lib/protocol';
  import { buildSourceUrl, isFileUrl } from '../lib/source-url';
  import EditReferenceButton from '../references/EditReferenceButton.svelte';
  import { openAttachment, openUrl } from '../state/desktop';
  import { pane, type PaneSelection } from '../state/pane.svelte';
  import ClaimDetails from './ClaimDetails.svelte';
  import { buildFocusText, resolveSelection } from './selection';
  import Snapshot from './Snapshot.svelte';
  import SourceContent from './SourceContent.svelte';
  import SourceLabel from './SourceLabel.svelte';

  let { conversationId, turn, selection }: { conversationId: string; turn: Turn; selection: PaneSelection } = $props();
  const { claim, source, primaryEvidence, highlights } = $derived(resolveSelection(turn, selection));

  function openOriginal(source: Source): void {
    if (isFileUrl(source.url)) openAttachment(conversationId, source.n);
    else openUrl(buildSourceUrl(source, primaryEvidence));
  }

  function selectEvidence(evidence: Evidence): void {
    pane.showSelection(turn.index, { ...selection, sourceNumber: evidence.n, evidence });
  }

  function handleKeydown({ key }: KeyboardEvent): void {
    if (key !== 'Escape') return;
    if (selection.trigger?.isConnected) selection.trigger.focus();
    else pane.selection = null;
  }
</script>

<!-- svelte-ignore a11y_no_noninteractive_element_interactions (handles Escape bubbling from any descendant) -->
<section
  class="source-viewer"
  aria-label="Saved copy"
  tabindex="-1"
  onkeydown={handleKeydown}
  {@attach (section) => section.focus()}
>
  <header>
    <div class="buttons">
      <button class="button" onclick={() => (pane.selection = null)}><ArrowLeft size={15} /> All sources</button>
      {#if source && !source.url.startsWith('footnote:')}
        <button class="button outlined" title={source.url} onclick={() => openOriginal(source)}>
          <ExternalLink size={14} /> Open original
        </button>
      {/if}
    </div>
    {#if claim && (turn.mode !== 'quotes' || turn.is_edited)}
      <ClaimDetails {turn} {claim} hasHighlight={highlights.length > 0} onSelectEvidence={selectEvidence} />
    {/if}
    {#if source}
      <SourceLabel {source} />
      <div class="row byline">
        <p class="note">
          {#if source.author}By <bdi>{source.author}</bdi>.{/if}
          {#if source.seen === 'snippet'}
            Only this excerpt was seen.
          {:else if primaryEvidence}
            Saved copy{primaryEvidence.page === null ? '' : `, page ${primaryEvidence.page}`}.
          {:else if claim}
            No words of this source were matched to the statement.
          {:else}
            Saved copy. The answer could draw on {source.extent}.
          {/if}
        </p>
        {#if turn.status !== 'running'}<EditReferenceButton {conversationId} sourceNumber={source.n} />{/if}
      </div>
      {#if primaryEvidence?.is_recognized}
        <p class="note"><strong>Recognised text</strong> from a scan or a photo: it may differ from the page.</p>
      {/if}
    {/if}
  </header>
  {#if source}
    {const snapshotId = $derived(primaryEvidence?.copy ?? source.copy)}
    <!-- The evidence changes when the check or the judge finishes while the viewer is open. -->
    {#key JSON.stringify([snapshotId, highlights])}
      <SourceContent
        {conversationId}
        target={{
          turn_index: turn.index,
          snapshot_id: snapshotId,
          highlights,
          focus_text: buildFocusText(turn, claim),
        }}
      >
        <Snapshot {conversationId} turnIndex={turn.index} {snapshotId} {highlights} />
      </SourceContent>
    {/key}
    <CiteSelection {conversationId} {turn} {source} {snapshotId} />
  {/if}
</section>

<style>
  .source-viewer {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-height: 0;
    outline: 0;
  }

  header {
    display: grid;
    flex: none;
    grid-template-columns: 100%;
    gap: 0.6rem;
    max-height: 60%;
    padding: 0.5rem 0.85rem 0.7rem;
    overflow-y: auto;
  }

  .byline {
    justify-content: space-between;
  }

  .buttons {
    display: flex;
    justify-content: space-between;
    margin-inline-start: -0.6rem;
  }
</style>
