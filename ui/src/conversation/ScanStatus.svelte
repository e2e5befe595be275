<!-- @component Between turns: the OCR of the conversation's scans, from the offer of its download to its end. -->
<script lang="ts">
  import { onMount } from 'svelte';

  import * as backend from '../lib/backend';
  import type { FileScope, LibraryPage } from '../lib/protocol';
  import { formatProgress } from '../project/file-labels';
  import OcrOffer from '../project/OcrOffer.svelte';
  import type { ChatState } from '../state/chat.svelte';
  import { toast } from '../state/toast.svelte';

  const POLL_INTERVAL_MS = 700;

  let { chat, conversationId }: { chat: ChatState; conversationId: string } = $props();
  // svelte-ignore state_referenced_locally (the parent mounts it anew for each conversation)
  const scope: FileScope = { type: 'conversation', conversation_id: conversationId };
  /** Null unless a scan has been pending since the component was mounted. */
  let page = $state.raw<LibraryPage | null>(null);
  let isMounted = true;
  let timeoutId: number | undefined;

  async function pollStatus(): Promise<void> {
    // An error is ignored: a conversation that failed to start or is being deleted has no files.
    const nextPage = await backend.listFiles(scope, { text: '', state: null, offset: 0, limit: 0 }).catch(() => null);
    if (!isMounted || !nextPage) return;
    if (page || nextPage.pending_scan_count > 0) page = nextPage;
    if (nextPage.pending_scan_count > 0) timeoutId = window.setTimeout(pollStatus, POLL_INTERVAL_MS);
  }

  function startReading(): void {
    backend.startReadingFiles(scope, false).catch(toast.showError);
  }

  function stopReading(): void {
    backend.stopReadingFiles(scope).catch(toast.showError);
  }

  function askAgain(): void {
    const lastTurn = chat.turns.at(-1);
    if (lastTurn) chat.retryTurn(lastTurn);
  }

  onMount(() => {
    pollStatus();
    return () => {
      isMounted = false;
      window.clearTimeout(timeoutId);
    };
  });
</script>

{#if page?.needs_ocr_download}
  <OcrOffer scanCount={page.pending_scan_count} onInstalled={startReading} />
{:else if page}
  <section class="card row" aria-label="Text recognition">
    {#if page.pending_scan_count === 0}
      <p role="status">Text recognition has finished.</p>
      <button class="button outlined" onclick={askAgain}>Ask again</button>
    {:else if page.progress}
      <progress aria-label="Recognising text" value={page.progress.done_count} max={page.progress.total_count || 1}
      ></progress>
      <p>{formatProgress(page)}</p>
      <button class="button outlined" onclick={stopReading}>Stop</button>
    {:else}
      <p>Some scanned pages have not been recognised yet.</p>
      <!-- A private conversation reads its files only during a turn. -->
      <button class="button outlined" onclick={chat.isPrivate ? askAgain : startReading}>
        {chat.isPrivate ? 'Ask again' : 'Continue reading'}
      </button>
    {/if}
  </section>
{/if}

<style>
  section {
    margin-bottom: 0.5rem;
    padding: 0.4rem 0.7rem;
    font-size: var(--font-size-small);
  }

  p {
    flex: 1;
  }

  progress {
    width: 8rem;
    accent-color: var(--accent);
  }
</style>
