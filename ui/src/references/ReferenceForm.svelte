<!-- @component The dialog in which the user corrects one reference, for every answer and export of its conversation. -->
<script lang="ts">
  import * as backend from '../lib/backend';
  import { toAppError } from '../lib/errors';
  import type { ReferenceRecord, ReferenceView } from '../lib/protocol';
  import Modal from '../shared/Modal.svelte';
  import { workspace } from '../state/workspace.svelte';
  import AuthorFields from './AuthorFields.svelte';
  import { WORK_KINDS } from './reference-labels';

  type TextField = 'title' | 'container_title' | 'publisher' | 'volume' | 'issue' | 'pages' | 'doi' | 'url';
  type Props = { conversationId: string; reference: ReferenceView; onClose: () => void };
  let { conversationId, reference, onClose }: Props = $props();
  // svelte-ignore state_referenced_locally (the form edits a copy)
  let record = $state($state.snapshot(reference.record));
  let statusMessage = $state('');
  let errorMessage = $state('');
  let isPending = $state(false);
  const containerLabel = $derived(WORK_KINDS[record.kind].containerLabel);

  async function runCommand(command: () => Promise<void>): Promise<void> {
    if (isPending) return;
    [isPending, statusMessage, errorMessage] = [true, '', ''];
    await command().catch((error) => (errorMessage = toAppError(error).message));
    isPending = false;
  }

  /** Null restores the original reference. */
  function saveRecord(newRecord: ReferenceRecord | null, closeDialog: () => void): void {
    runCommand(async () => {
      await backend.correctReference(conversationId, reference.source_number, newRecord);
      await workspace.reloadTurns(conversationId);
      closeDialog();
    });
  }

  function submitForm(event: SubmitEvent, closeDialog: () => void): void {
    event.preventDefault();
    // A field that the chosen type hides must not reach the exports.
    const hiddenFields = {
      ...(!containerLabel && { container_title: '', volume: '', issue: '', pages: '' }),
      ...(record.kind === 'article' && { publisher: '' }),
    };
    saveRecord({ ...$state.snapshot(record), ...hiddenFields }, closeDialog);
  }

  function lookUpDoi(): void {
    runCommand(async () => {
      const lookup = backend.lookUpDoi(conversationId, reference.source_number, record.doi);
      // The request is in the turn's list of what was sent, even if it failed.
      const foundRecord = await lookup.finally(() => workspace.reloadTurns(conversationId));
      record = { ...foundRecord, url: record.url };
      statusMessage = `Filled in from Crossref${record.is_retracted ? ', which lists this work as retracted' : ''}. Check that it is the right work, then save.`;
    });
  }
</script>

{#snippet textField(name: TextField, label: string)}
  <label>
    <span class="group-heading">{label}</span>
    <input class="field" {name} dir="auto" bind:value={record[name]} />
  </label>
{/snippet}

{#snippet dateField(name: 'year' | 'month' | 'day', label: string, min: number, max: number)}
  <label class="narrow">
    <span class="group-heading">{label}</span>
    <input class="field" {name} type="number" {min} {max} bind:value={record[name]} />
  </label>
{/snippet}

<Modal heading="Correct the reference" isWide {onClose}>
  {#snippet children(closeDialog)}
    <form class="reference-form" onsubmit={(event) => submitForm(event, closeDialog)}>
      <div class="stack fields">
        <p class="note truncate">Source {reference.source_number}: <bdi>{reference.location}</bdi></p>
        <div class="row doi">
          {@render textField('doi', 'DOI')}
          <button type="button" class="button outlined" disabled={!record.doi.trim() || isPending} onclick={lookUpDoi}>
            Look up at Crossref
          </button>
        </div>
        <p class="note">The look-up sends this DOI, and nothing else, to api.crossref.org.</p>
        {@render textField('title', 'Title')}
        <AuthorFields bind:authors={record.authors} />
        <div class="row">
          <label>
            <span class="group-heading">Type</span>
            <select class="field" name="kind" bind:value={record.kind}>
              {#each Object.entries(WORK_KINDS) as [kind, { label }] (kind)}
                <option value={kind}>{label}</option>
              {/each}
            </select>
          </label>
          {@render dateField('year', 'Year', 1000, 9999)}
          {@render dateField('month', 'Month', 1, 12)}
          {@render dateField('day', 'Day', 1, 31)}
        </div>
        {#if containerLabel}
          <div class="row">
            {@render textField('container_title', containerLabel)}
            {#if record.kind !== 'web_page'}
              <div class="narrow">{@render textField('volume', 'Volume')}</div>
              <div class="narrow">{@render textField('issue', 'Issue')}</div>
              <div class="narrow">{@render textField('pages', 'Pages')}</div>
            {/if}
          </div>
        {/if}
        <div class="row">
          {#if record.kind !== 'article'}{@render textField('publisher', 'Publisher')}{/if}
          {@render textField('url', 'Web address')}
        </div>
        <label class="row"><input type="checkbox" bind:checked={record.is_retracted} /> This work was retracted</label>
      </div>
      <p class="note" role="status">{statusMessage}</p>
      {#if errorMessage}<p class="error-text" role="alert">{errorMessage}</p>{/if}
      <div class="dialog-actions">
        {#if reference.is_corrected}
          <button type="button" class="button" onclick={() => saveRecord(null, closeDialog)}>
            Restore the original
          </button>
        {/if}
        <button type="button" class="button outlined" onclick={closeDialog}>Cancel</button>
        <button class="button primary">Save</button>
      </div>
    </form>
  {/snippet}
</Modal>

<style>
  :global(dialog.card.wide):has(> .reference-form) {
    height: 44rem;
  }

  form {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-height: 0;
  }

  /* The padding leaves room for focus outlines and the scrollbar. */
  .fields {
    flex: 1;
    align-content: start;
    margin: 0 -0.75rem 0.5rem;
    padding: 0 0.75rem 0.25rem;
    overflow-y: auto;
  }

  .fields > .truncate {
    min-height: 1lh;
  }

  label:not(.row) {
    display: grid;
    flex: 1;
    grid-template-columns: 100%;
    gap: 0.15rem;
    min-width: 0;
  }

  .row > .narrow {
    flex: 0 0 5.5rem;
    min-width: 0;
  }

  .doi {
    align-items: end;
  }
</style>
