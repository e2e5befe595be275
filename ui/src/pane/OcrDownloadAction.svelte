<!-- @component Downloads the OCR models for a source that needs them, then starts reading the conversation's scans. -->
<script lang="ts">
  import * as backend from '../lib/backend';
  import { ocrDownload } from '../state/ocr-download.svelte';
  import { toast } from '../state/toast.svelte';

  let { conversationId }: { conversationId: string } = $props();

  async function downloadModels(): Promise<void> {
    // The props of a component that is removed during the download can no longer be read.
    const scope = { type: 'conversation', conversation_id: conversationId } as const;
    if (await ocrDownload.downloadModels()) backend.startReadingFiles(scope, false).catch(toast.showError);
  }
</script>

{#if ocrDownload.isInstalled}
  <p>Text recognition is now installed. Ask again to use this file.</p>
{:else if ocrDownload.progress === null}
  <p><button class="link" onclick={downloadModels}>Download text recognition (31 MB)</button></p>
  {#if ocrDownload.errorMessage}<p class="error-text">{ocrDownload.errorMessage}</p>{/if}
{:else}
  <progress aria-label="Downloading" value={ocrDownload.progress}></progress>
{/if}
