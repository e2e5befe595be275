<!-- @component Lists the references of one turn or of a conversation, with what each lacks and a button to correct it. -->
<script lang="ts">
  import * as backend from '../lib/backend';
  import type { ReferenceView } from '../lib/protocol';
  import Modal from '../shared/Modal.svelte';
  import { toast } from '../state/toast.svelte';
  import EditReferenceButton from './EditReferenceButton.svelte';
  import { formatMissingFields, formatReferenceSummary, WORK_KINDS } from './reference-labels';

  type Props = { conversationId: string; turnIndex?: number; onClose: () => void };
  let { conversationId, turnIndex, onClose }: Props = $props();
  let references = $state.raw<ReferenceView[]>([]);

  function loadReferences(): void {
    backend.listReferences(conversationId, turnIndex ?? null).then((views) => (references = views), toast.showError);
  }

  $effect(loadReferences);
</script>

<Modal heading="References" isWide {onClose}>
  {#snippet children(closeDialog)}
    <p class="note">A correction applies to every answer and export of this conversation.</p>
    <ul class="plain-list">
      {#each references as { source_number: sourceNumber, record, is_corrected: isCorrected } (sourceNumber)}
        {const summary = $derived(formatReferenceSummary(record))}
        <li class="row">
          <div>
            <p dir="auto">
              {#if record.is_retracted}<strong class="error-text">Retracted</strong>{/if}
              {record.title}
            </p>
            <p class="note">
              {[summary, WORK_KINDS[record.kind].label, isCorrected && 'corrected by you'].filter(Boolean).join(' · ')}
            </p>
            {#if !isCorrected}<p class="note missing">{formatMissingFields(record)}</p>{/if}
          </div>
          <EditReferenceButton {conversationId} {sourceNumber} onClose={loadReferences} />
        </li>
      {/each}
    </ul>
    <div class="dialog-actions"><button class="button primary" onclick={closeDialog}>Done</button></div>
  {/snippet}
</Modal>

<style>
  ul {
    flex: 1;
    padding-inline-end: 0.25rem;
    overflow-y: auto;
  }

  li {
    padding-block: 0.6rem;
    border-top: 1px solid var(--border);
  }

  li > div {
    flex: 1;
    overflow-wrap: anywhere;
  }

  .missing {
    color: var(--warning);
  }
</style>
