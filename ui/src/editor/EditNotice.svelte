<!-- @component The line above an edited answer, and the dialog that shows and restores the original. -->
<script lang="ts">
  import Pencil from '@lucide/svelte/icons/pencil';

  import Answer from '../answer/Answer.svelte';
  import * as backend from '../lib/backend';
  import type { Turn } from '../lib/protocol';
  import Modal from '../shared/Modal.svelte';
  import type { ChatState } from '../state/chat.svelte';
  import { toast } from '../state/toast.svelte';

  let { chat, conversationId, turn }: { chat: ChatState; conversationId: string; turn: Turn } = $props();
  /** An attachment that renders the original answer. Null while the dialog is closed. */
  let renderOriginal = $state.raw<((container: HTMLElement) => () => void) | null>(null);

  async function showOriginal(): Promise<void> {
    const [{ renderReadOnly }, content] = await Promise.all([
      import('./answer-editor'),
      backend.loadOriginalAnswer(conversationId, turn.index),
    ]);
    renderOriginal = (container) => renderReadOnly(container, content);
  }

  function restoreOriginal(closeDialog: () => void): void {
    closeDialog();
    chat.edits.restoreOriginal(turn.index);
  }
</script>

<p class="note row edit-notice">
  <Pencil size={14} />
  <span>
    You edited this answer.
    <button class="link" onclick={() => showOriginal().catch(toast.showError)}>See or restore the original</button>
  </span>
</p>

{#if renderOriginal}
  <Modal heading="The original answer" isWide onClose={() => (renderOriginal = null)}>
    {#snippet children(closeDialog)}
      <!-- svelte-ignore a11y_no_noninteractive_tabindex (in WebKit, keyboard scrolling requires a focusable element) -->
      <div class="original" role="document" tabindex="0">
        <Answer {conversationId} {turn}><div {@attach renderOriginal}></div></Answer>
      </div>
      <div class="dialog-actions">
        <button class="button outlined" disabled={chat.isBusy} onclick={() => restoreOriginal(closeDialog)}>
          Restore the original
        </button>
        <button class="button primary" onclick={closeDialog}>Keep my version</button>
      </div>
    {/snippet}
  </Modal>
{/if}

<style>
  .original {
    flex: 1;
    margin-inline: -0.75rem;
    padding: 0.5rem 0.75rem;
    overflow-y: auto;
    outline-offset: -2px;
  }
</style>
