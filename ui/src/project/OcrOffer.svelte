<!-- @component Offers the download of the OCR models for `scanCount` files, and shows its progress. -->
<script lang="ts">
  import { ocrDownload } from '../state/ocr-download.svelte';

  let { scanCount, onInstalled }: { scanCount: number; onInstalled: () => void } = $props();
  const subject = $derived(scanCount === 1 ? 'A file has' : `${scanCount.toLocaleString('en')} files have`);

  async function downloadModels(): Promise<void> {
    // The props of a component that is removed during the download can no longer be read.
    const startReading = onInstalled;
    if (await ocrDownload.downloadModels()) startReading();
  }
</script>

<section class="card" aria-label="Text recognition">
  <div class="row">
    <p>
      {subject} scanned pages or photos. Footnote can recognise their text on this computer, after one download from Hugging
      Face.
    </p>
    {#if ocrDownload.progress === null}
      <button class="button outlined" onclick={downloadModels}>Download (31 MB)</button>
    {:else}
      <progress aria-label="Downloading" value={ocrDownload.progress}></progress>
    {/if}
  </div>
  {#if ocrDownload.errorMessage}<p class="error-text" role="alert">{ocrDownload.errorMessage}</p>{/if}
</section>

<style>
  section {
    margin-bottom: 0.5rem;
    padding: 0.55rem 0.7rem;
    font-size: var(--font-size-small);
  }

  .row > p {
    flex: 1;
  }

  progress {
    width: 8rem;
    accent-color: var(--accent);
  }
</style>
