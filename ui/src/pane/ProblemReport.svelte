<!-- @component Saves a conversation as JSON for a bug report, after a dialog that lists what the file will contain. -->
<script lang="ts">
  import { formatCount } from '../lib/format';
  import type { Turn } from '../lib/protocol';
  import { saveExport } from '../state/desktop';

  const MAX_QUESTION_LENGTH = 200;

  let { conversationId, turns }: { conversationId: string; turns: Turn[] } = $props();
  let isDialogOpen = $state(false);
  const sourcesByNumber = $derived(new Map(turns.flatMap((turn) => turn.sources).map((source) => [source.n, source])));
  const userSources = $derived(
    [...sourcesByNumber.values()].filter(({ origin }) => origin.type === 'file' || origin.type === 'pasted'),
  );
  const hasUserContent = $derived(userSources.length > 0 || turns.some(({ attached }) => attached.length > 0));
</script>

<button
  class="button outlined open-button"
  disabled={turns.at(-1)?.status === 'running'}
  onclick={() => (isDialogOpen = true)}
>
  Save a problem report
</button>

{#if isDialogOpen}
  <dialog
    class="card"
    aria-label="Problem report"
    onclose={() => (isDialogOpen = false)}
    {@attach (dialog) => dialog.showModal()}
  >
    <form class="stack" method="dialog">
      <h2>What the report contains</h2>
      <p>It lets someone else see what Footnote did. It is saved as a file and sent nowhere.</p>
      <ul>
        <li>
          Each question of this conversation, with its answer and its steps
          <ul class="note">
            {#each turns as { index, question } (index)}
              <li><bdi>{question.slice(0, MAX_QUESTION_LENGTH)}</bdi></li>
            {/each}
          </ul>
        </li>
        <li>The text of {formatCount(sourcesByNumber.size - userSources.length, 'web page')}</li>
        {#if hasUserContent}
          <li>
            <strong>The names of the attached files, and the whole text of those that were used</strong>
            <ul class="note">
              {#each userSources as { n, title } (n)}<li><bdi>{title}</bdi></li>{/each}
            </ul>
          </li>
        {/if}
        <li>All that the AI was told except About me, including anything recalled from earlier research</li>
      </ul>
      <p>Your keys are not in it.</p>
      <div class="row">
        <button class="button primary" onclick={() => saveExport({ conversation_id: conversationId, format: 'json' })}>
          Save as a file
        </button>
        <button class="button">Cancel</button>
      </div>
    </form>
  </dialog>
{/if}

<style>
  .open-button {
    margin-top: 1rem;
  }

  dialog {
    width: 34rem;
    padding: 1.5rem;
    overflow-wrap: anywhere;
  }

  ul {
    padding-inline-start: 1.25rem;
  }
</style>
