<!-- @component What the user can do about a marked claim: clear its mark with an optional note, undo that, or edit it. -->
<script lang="ts">
  import Pencil from '@lucide/svelte/icons/pencil';
  import UserCheck from '@lucide/svelte/icons/user-check';

  import type { CheckedClaim, Turn } from '../lib/protocol';
  import { workspace } from '../state/workspace.svelte';

  const MAX_NOTE_LENGTH = 1000;

  let { turn, claim }: { turn: Turn; claim: CheckedClaim } = $props();
  const chat = workspace.currentChat;
  const claimIndex = $derived(turn.claims.indexOf(claim));
  /** Null while the note field is hidden. */
  let note = $state<string | null>(null);

  async function saveReview(newNote: string | null): Promise<void> {
    if (await chat.edits.reviewClaim(turn.index, claimIndex, newNote)) note = null;
  }

  function submitNote(event: SubmitEvent): void {
    event.preventDefault();
    saveReview(note);
  }
</script>

{#if claim.review && note !== null}
  <form class="row" onsubmit={submitNote}>
    <input
      class="field"
      aria-label="Note"
      placeholder="How did you check it?"
      dir="auto"
      maxlength={MAX_NOTE_LENGTH}
      bind:value={note}
      {@attach (input) => input.focus()}
    />
    <button class="button primary" disabled={chat.isBusy}>Save note</button>
  </form>
{:else if claim.review}
  {#if claim.review.note}<p>Your note: <bdi>{claim.review.note}</bdi></p>{/if}
  <div class="chips">
    <button class="button outlined" onclick={() => (note = claim.review?.note ?? '')}>
      {claim.review.note ? 'Change the note' : 'Add a note'}
    </button>
    <button class="button outlined" disabled={chat.isBusy} onclick={() => saveReview(null)}>Mark it again</button>
  </div>
{:else if claim.warning && turn.status !== 'running'}
  <div class="chips">
    <button class="button outlined" onclick={() => chat.edits.startEditing(turn.index, claimIndex)}>
      <Pencil size={14} /> Correct it
    </button>
    <button class="button outlined" title="Clear this mark" disabled={chat.isBusy} onclick={() => saveReview('')}>
      <UserCheck size={14} /> I checked this
    </button>
  </div>
{/if}

<style>
  input {
    flex: 1;
    min-width: 0;
  }
</style>
