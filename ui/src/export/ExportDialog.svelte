<!-- @component Chooses the kind, style and format of an export beside its preview, and saves, prints or copies it. -->
<script lang="ts">
  import { untrack } from 'svelte';

  import { toAppError } from '../lib/errors';
  import type { ExportPreview, ExportRequest, Turn } from '../lib/protocol';
  import ReferencesDialog from '../references/ReferencesDialog.svelte';
  import RadioGroup from '../settings/RadioGroup.svelte';
  import Modal from '../shared/Modal.svelte';
  import { copyExport, previewExport, printExport, saveExport } from '../state/desktop';
  import { preferences } from '../state/preferences.svelte';
  import {
    buildRequestFields,
    CITATION_STYLES,
    DOCUMENT_FORMATS,
    EXPORT_KINDS,
    listDataFormats,
  } from './export-options';
  import OpenWarnings from './OpenWarnings.svelte';
  import PreviewPane from './PreviewPane.svelte';

  /** The preview waits this long for another key or click. */
  const PREVIEW_DEBOUNCE_MS = 120;
  /** What the preview says instead of showing a format that is not for reading. */
  const FORMAT_DESCRIPTIONS: Partial<Record<ExportRequest['format'], string>> = {
    xlsx: 'Each table as a sheet for Excel, with its sources and warnings.',
    json: 'The answers, every step and the whole text of each source, your files included. It has no About me, no keys and no folder paths from this computer.',
  };

  interface Props {
    heading: string;
    conversationId: string;
    turns: Turn[];
    turnIndex?: number;
    /** Undefined until the user edits the title. */
    customTitle?: string;
    onClose: () => void;
  }

  let { heading, conversationId, turns, turnIndex, customTitle = $bindable(), onClose }: Props = $props();
  const dataFormats = untrack(() => listDataFormats(turns));
  const options = $state({ ...preferences.values.exportOptions });
  if (!dataFormats.some(({ id }) => id === options.dataFormat)) options.dataFormat = dataFormats[0]?.id ?? 'json';

  const request: ExportRequest = $derived({
    conversation_id: conversationId,
    turn_index: turnIndex,
    ...buildRequestFields(options, customTitle ?? ''),
  });
  const description = $derived(FORMAT_DESCRIPTIONS[request.format]);
  const isData = $derived(options.kind === 'data');
  const isPrinted = $derived(!isData && options.documentFormat === 'print');
  let preview = $state.raw<ExportPreview>();
  let errorMessage = $state<string>();
  /** Whether `preview` is for an earlier `request`. Nothing is exported before its warnings have been shown. */
  let isStale = $state(true);
  let defaultTitle = $state('');
  let isCheckingReferences = $state(false);
  const canExport = $derived(!isStale && !errorMessage);

  $effect(() => {
    // Closing the references runs this again, so that the preview has the corrections.
    if (isCheckingReferences) return;
    const currentRequest = request;
    let isCurrent = true;
    isStale = true;
    const timer = setTimeout(async () => {
      const [result] = await Promise.allSettled([description ? undefined : previewExport(currentRequest)]);
      if (!isCurrent) return;
      preview = result.status === 'fulfilled' ? result.value : undefined;
      errorMessage = result.status === 'rejected' ? toAppError(result.reason).message : undefined;
      if (preview && currentRequest.title === '') defaultTitle = preview.title;
      isStale = false;
    }, PREVIEW_DEBOUNCE_MS);
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  });

  /** The dialog closes first, because it would cover the toast that reports the result. */
  function runExport(closeDialog: () => void, action: (request: ExportRequest) => unknown): void {
    preferences.setValue('exportOptions', { ...options });
    action(request);
    closeDialog();
  }
</script>

<Modal {heading} isWide {onClose}>
  {#snippet children(closeDialog)}
    <div class="export-layout">
      <div class="options">
        <div class="stack">
          <RadioGroup label="Kind of export" options={EXPORT_KINDS} bind:selectedId={options.kind} />
          <p class="note">{EXPORT_KINDS.find(({ id }) => id === options.kind)?.description}</p>
        </div>
        {#if options.kind === 'hand_in'}
          <label class="stack">
            <span class="group-heading">Title</span>
            <input
              class="field"
              dir="auto"
              placeholder={defaultTitle}
              bind:value={() => customTitle ?? defaultTitle, (title) => (customTitle = title)}
            />
          </label>
        {/if}
        <div class="stack choices">
          <span class="group-heading" aria-hidden="true">Format</span>
          {#if isData}
            <RadioGroup label="Format" options={dataFormats} bind:selectedId={options.dataFormat} />
          {:else}
            <RadioGroup label="Format" options={DOCUMENT_FORMATS} bind:selectedId={options.documentFormat} />
          {/if}
        </div>
        {#if options.kind === 'hand_in' || (isData && options.dataFormat === 'references')}
          <div class="stack choices">
            <span class="group-heading" aria-hidden="true">Citation style</span>
            <RadioGroup label="Citation style" options={CITATION_STYLES} bind:selectedId={options.style} />
          </div>
        {/if}
        {#if turns.some(({ cited }) => cited.length > 0)}
          <button class="link" onclick={() => (isCheckingReferences = true)}>Check the references…</button>
        {/if}
      </div>
      <div class="result">
        {#if preview?.warnings.length}
          <OpenWarnings warnings={preview.warnings} areComments={request.format === 'docx'} />
        {/if}
        {#if errorMessage}
          <p class="error-text" role="alert">{errorMessage}</p>
        {:else if description}
          <p>{description}</p>
        {:else}
          <PreviewPane {preview} isBusy={isStale} />
        {/if}
      </div>
    </div>
    <div class="dialog-actions">
      <button class="button" onclick={closeDialog}>Cancel</button>
      {#if !description}
        <button
          class="button outlined"
          disabled={!canExport}
          onclick={() => runExport(closeDialog, (request) => copyExport(request, 'Copied'))}
        >
          Copy
        </button>
      {/if}
      <button
        class="button primary"
        disabled={!canExport}
        onclick={() => runExport(closeDialog, isPrinted ? printExport : saveExport)}
      >
        {isPrinted ? 'Print…' : 'Save…'}
      </button>
    </div>
  {/snippet}
</Modal>

{#if isCheckingReferences}
  <ReferencesDialog {conversationId} {turnIndex} onClose={() => (isCheckingReferences = false)} />
{/if}

<style>
  :global(dialog.card.wide):has(> .export-layout) {
    width: 62rem;
    height: 44rem;
  }

  .export-layout {
    display: grid;
    flex: 1;
    grid-template: minmax(0, 1fr) / 15rem minmax(0, 1fr);
    gap: 1.25rem;
    min-height: 0;
  }

  .options,
  .result {
    display: flex;
    flex-direction: column;
    gap: 0.75rem;
  }

  .options {
    gap: 1.1rem;
    /* Room for the focus outline, which would be clipped. */
    margin: -3px;
    padding: 3px;
    overflow-y: auto;
  }

  .options :global([role='radiogroup']) {
    display: grid;
  }

  .choices :global([role='radiogroup']) {
    grid-template-columns: auto auto;
    column-gap: 0.5rem;
  }

  @media (width < 700px) {
    .export-layout {
      grid-template: minmax(0, 1fr) minmax(0, 1fr) / minmax(0, 1fr);
    }
  }
</style>
