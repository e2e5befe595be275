<!-- @component An answer that is being edited, below a bar with its controls that stays in view. -->
<script lang="ts">
  import Check from '@lucide/svelte/icons/check';
  import { untrack } from 'svelte';

  import Answer from '../answer/Answer.svelte';
  import type { Turn } from '../lib/protocol';
  import type { ChatState } from '../state/chat.svelte';
  import type { EditSession } from '../state/edit-session.svelte';
  import EditorToolbar from './EditorToolbar.svelte';

  type Props = { chat: ChatState; conversationId: string; turn: Turn; session: EditSession };
  let { chat, conversationId, turn, session }: Props = $props();
  const warning = $derived(session.status.warning);
  const formula = $derived(session.status.formula);
  const claims = $derived(turn.claims);

  $effect(() => {
    if (claims.length > 0) untrack(() => session.editor.refreshWarnings());
  });

  function submitFormula(event: Event & { currentTarget: HTMLFormElement }): void {
    event.preventDefault();
    session.editor.setFormula(String(new FormData(event.currentTarget).get('latex')));
  }
</script>

<section class="editor card" aria-label="Editing the answer">
  <header>
    <div class="row">
      {#if formula !== null}
        <form class="row status" onsubmit={submitFormula} onchange={submitFormula}>
          <input class="field" name="latex" aria-label="Formula in LaTeX" dir="ltr" value={formula} />
          <button class="button outlined">Change formula</button>
        </form>
      {:else}
        <p class="note status">
          {#if chat.edits.isSaving}
            <strong role="status">Saving and checking…</strong>
          {:else if warning}
            <strong class={warning.is_alarm ? 'severe' : 'doubtful'}>Marked: {warning.label}.</strong>
          {:else if session.isRecovered}
            <strong>Your unfinished changes were kept.</strong> Done checks them.
          {:else}
            <strong>Editing.</strong> Done checks what you changed.
          {/if}
        </p>
      {/if}
      <button class="button" disabled={chat.edits.isSaving} onclick={() => chat.edits.discardEdit(turn.index)}>
        Discard changes
      </button>
      <button
        class="button primary"
        disabled={chat.isBusy}
        title={chat.isBusy ? 'Available when the running answer or check has ended' : undefined}
        onclick={() => chat.edits.finishEditing(turn.index)}
      >
        <Check size={15} /> Done
      </button>
    </div>
    <EditorToolbar {session} {turn} />
    {#if session.errorMessage}<p class="error-text" role="alert">{session.errorMessage}</p>{/if}
  </header>
  <Answer {conversationId} {turn}>
    <div class="content" {@attach (container) => untrack(() => session.editor.mountView(container))}></div>
  </Answer>
</section>

<style>
  /* The margin offsets the padding, so that the lines break as they do in the answer. */
  .editor {
    margin-inline: calc(-0.9rem - 1px);
    border-color: var(--accent);
  }

  header {
    position: sticky;
    z-index: 1;
    top: 0;
    padding: 0.5rem 0.9rem 0.25rem;
    border-bottom: 1px solid var(--border);
    border-radius: var(--radius) var(--radius) 0 0;
    background: var(--panel);
  }

  header > .row {
    min-height: 2.5rem;
  }

  .status,
  input {
    flex: 1;
    min-width: 0;
  }

  strong {
    color: var(--text);
    font-weight: 600;
  }

  .severe {
    color: var(--error);
  }

  .doubtful {
    color: var(--warning);
  }

  .content {
    overflow-x: auto;
  }

  .content > :global(*) {
    padding: 0.9rem;
  }
</style>
