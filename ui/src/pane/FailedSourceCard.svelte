<!-- @component A source that could not be read: the reason, and controls to paste its text or attach a copy. -->
<script lang="ts">
  import type { FailedSource } from '../lib/protocol';
  import { isFileUrl } from '../lib/source-url';
  import WebLink from '../shared/WebLink.svelte';
  import type { ChatState } from '../state/chat.svelte';
  import { pickAttachments } from '../state/desktop';
  import OcrDownloadAction from './OcrDownloadAction.svelte';

  /** Identifies `ReadError::OcrNotInstalled` in `source.reason`, since a `FailedSource` has no error code. */
  const OCR_DOWNLOAD_COMMAND = 'footnote-cli download ocr';

  let { chat, question, source }: { chat: ChatState; question: string; source: FailedSource } = $props();
  const needsOcrDownload = $derived(source.reason.includes(OCR_DOWNLOAD_COMMAND));
  let isPasting = $state(false);
  let text = $state('');

  function attachPastedText(event: SubmitEvent): void {
    event.preventDefault();
    chat.addAttachments([
      { name: `Pasted from ${source.name}`, attachment: { type: 'pasted', url: source.url, text } },
    ]);
    chat.questionText ||= question;
    isPasting = false;
  }

  async function attachFile(): Promise<void> {
    if (await pickAttachments(chat, 'files')) chat.questionText ||= question;
  }
</script>

<div class="note failed-source">
  <p class="truncate" title={source.name}>
    {#if isFileUrl(source.url)}
      <strong><bdi>{source.name}</bdi></strong>
    {:else}
      <WebLink url={source.url}>{source.name}</WebLink>
    {/if}
  </p>
  <p>{needsOcrDownload ? 'It is scanned or photographed, so it needs text recognition.' : source.reason}</p>
  {#if needsOcrDownload && chat.id}
    <OcrDownloadAction conversationId={chat.id} />
  {:else if isPasting}
    <form onsubmit={attachPastedText}>
      <textarea
        bind:value={text}
        aria-label="Its text"
        placeholder="Paste its text here"
        rows="5"
        dir="auto"
        {@attach (textarea) => textarea.focus()}></textarea>
      <button class="button outlined" disabled={!text.trim()}>Add to the question</button>
      <button type="button" class="button" onclick={() => (isPasting = false)}>Cancel</button>
    </form>
  {:else}
    <p>
      <button class="link" onclick={() => (isPasting = true)}>Paste the text</button> or
      <button class="link" onclick={attachFile}>attach {isFileUrl(source.url) ? 'another' : 'a saved'} copy</button>
    </p>
  {/if}
</div>

<style>
  .failed-source {
    padding: 0.6rem 0.75rem;
    border: 1px dashed var(--control-border);
    border-radius: var(--radius);
  }

  textarea {
    width: 100%;
    margin-block: 0.5rem 0.25rem;
    padding: 0.4rem 0.5rem;
    border: 1px solid var(--control-border);
    border-radius: var(--radius);
    background: var(--card);
    color: var(--text);
    resize: vertical;
  }
</style>
