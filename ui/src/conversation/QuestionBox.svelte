<!-- @component The question form: text, attachments, mode, web switch, and the Ask or Stop button. -->
<script lang="ts">
  import FolderOpen from '@lucide/svelte/icons/folder-open';
  import Paperclip from '@lucide/svelte/icons/paperclip';
  import Square from '@lucide/svelte/icons/square';

  import AttachmentChip from '../shared/AttachmentChip.svelte';
  import { isComposingText } from '../lib/shortcuts';
  import type { ChatState } from '../state/chat.svelte';
  import { pickAttachments } from '../state/desktop';
  import { NEW_CONVERSATION_KEY, preferences } from '../state/preferences.svelte';
  import { toast } from '../state/toast.svelte';
  import ErrorNotice from './ErrorNotice.svelte';
  import ModeSelect from './ModeSelect.svelte';
  import SaveKeyAction from './SaveKeyAction.svelte';

  const DRAFT_DEBOUNCE_MS = 300;

  let { chat, placeholder }: { chat: ChatState; placeholder: string } = $props();
  let textarea: HTMLTextAreaElement;
  const canSendGuidance = $derived(chat.isRunning && chat.turns.at(-1)?.mode === 'deep');
  const modePlaceholder = $derived(
    chat.mode === 'check' ? 'Paste a press release, an article or a draft' : placeholder,
  );

  function submitText(event?: Event): void {
    event?.preventDefault();
    const guidance = chat.questionText.trim();
    if (canSendGuidance && guidance) {
      chat.sendTurnInput({ guidance });
      toast.showConfirmation('It will be taken up at the next step');
      chat.questionText = '';
    } else {
      chat.askQuestion(chat.questionText, { mode: chat.mode });
    }
    textarea.focus();
  }

  function stopTurn(): void {
    chat.stopTurn();
    textarea.focus();
  }

  /** Stop replaces Ask at the same position, so the second click of a double click on Ask must be ignored. */
  function handleStopClick({ detail: clickCount }: MouseEvent): void {
    if (clickCount < 2) stopTurn();
  }

  function handleKeydown(event: KeyboardEvent): void {
    if (isComposingText(event)) return;
    if (event.key === 'Enter' && !event.shiftKey) submitText(event);
    if (event.key === 'Escape') stopTurn();
  }

  $effect(() => {
    void chat.focusRequestCount;
    textarea.focus();
  });

  $effect(() => {
    const draftKey = chat.id ?? NEW_CONVERSATION_KEY;
    const draftText = chat.isPrivate ? '' : chat.questionText;
    const timeoutId = setTimeout(() => preferences.saveDraft(draftKey, draftText), DRAFT_DEBOUNCE_MS);
    return () => clearTimeout(timeoutId);
  });
</script>

{#if chat.startError}
  <div class="start-error stack">
    <ErrorNotice error={chat.startError} onRetry={submitText} />
    {#if chat.startError.code === 'key_in_question'}<SaveKeyAction {chat} />{/if}
  </div>
{/if}
<form onsubmit={submitText}>
  {#if chat.pendingAttachments.length > 0}
    <ul class="plain-list chips" aria-label="To attach">
      {#each chat.pendingAttachments as attachment (attachment)}
        <AttachmentChip name={attachment.name} onRemove={() => chat.removeAttachment(attachment)} />
      {/each}
    </ul>
  {/if}
  <!-- A hidden pseudo-element with the content of `data-text` sets the height of the textarea. -->
  <div class="autosize" data-text={chat.questionText}>
    <textarea
      bind:this={textarea}
      bind:value={chat.questionText}
      aria-label="Your question"
      dir="auto"
      rows="1"
      placeholder={canSendGuidance ? 'Add guidance for the research' : modePlaceholder}
      onkeydown={handleKeydown}></textarea>
  </div>
  <div class="toolbar">
    <ModeSelect bind:mode={chat.mode} isWebEnabled={chat.isWebEnabled} />
    <button type="button" class="button" onclick={() => pickAttachments(chat, 'files')}>
      <Paperclip size={15} /> Attach files
    </button>
    <button
      type="button"
      class="button"
      aria-label="Attach a folder"
      title="Attach a folder"
      onclick={() => pickAttachments(chat, 'directories')}
    >
      <FolderOpen size={15} />
    </button>
    <label class="button web-switch" title="Switch off to keep a question to your files">
      <input type="checkbox" role="switch" bind:checked={chat.isWebEnabled} /> Web
    </label>
    {#if chat.isBusy}
      <button type="button" class="button outlined" title="Stop (Esc)" onclick={handleStopClick}>
        <Square size={11} fill="currentColor" /> Stop
      </button>
    {:else}
      <button class="button primary" disabled={!chat.questionText.trim()}>
        {chat.mode === 'check' ? 'Check' : 'Ask'}
      </button>
    {/if}
  </div>
</form>

<style>
  .start-error {
    margin-bottom: 0.5rem;
  }

  form {
    border: 1px solid var(--control-border);
    border-radius: 12px;
    background: var(--card);
  }

  form:has(textarea:focus) {
    border-color: var(--accent);
    box-shadow: 0 0 0 1px var(--accent);
  }

  .toolbar {
    display: flex;
    flex-wrap: wrap;
    padding: 0 0.5rem 0.5rem 0.4rem;
  }

  /* The mode selector shrinks before the toolbar wraps. */
  .toolbar > :global(select) {
    flex: 1 1 9rem;
    min-width: 0;
  }

  .toolbar > button:last-child {
    margin-inline-start: auto;
  }

  .web-switch {
    cursor: pointer;
  }

  .chips {
    max-height: 5.5rem;
    padding: 0.65rem 0.75rem 0;
    overflow-y: auto;
  }

  .autosize {
    position: relative;
    max-height: 30vh;
    overflow: hidden;
    font-size: 1rem;
  }

  .autosize::after,
  textarea {
    padding: 0.8rem 1rem 0.5rem;
    white-space: pre-wrap;
  }

  .autosize::after {
    display: block;
    content: attr(data-text) ' ';
    visibility: hidden;
  }

  textarea {
    position: absolute;
    width: 100%;
    height: 100%;
    border: 0;
    outline: 0;
    background: none;
    resize: none;
  }
</style>
