<!-- @component Asks for a project's name. If `onSubmit` rejects, the dialog stays open and shows the error. -->
<script lang="ts">
  import { toAppError } from '../lib/errors';
  import Modal from '../shared/Modal.svelte';

  type Props = { currentName?: string; onSubmit: (name: string) => Promise<void>; onClose: () => void };
  let { currentName, onSubmit, onClose }: Props = $props();
  let name = $derived(currentName ?? '');
  let errorMessage = $state('');
  let isPending = false;

  async function submitName(event: SubmitEvent, closeDialog: () => void): Promise<void> {
    event.preventDefault();
    if (isPending) return;
    isPending = true;
    await onSubmit(name).then(closeDialog, (error) => (errorMessage = toAppError(error).message));
    isPending = false;
  }
</script>

<Modal heading={currentName ? 'Rename the project' : 'New project'} {onClose}>
  {#snippet children(closeDialog)}
    <form class="stack" onsubmit={(event) => submitName(event, closeDialog)}>
      {#if !currentName}<p>A project keeps conversations together, with files that all of them can use.</p>{/if}
      <input
        class="field"
        aria-label="Project name"
        placeholder="Project name"
        dir="auto"
        aria-invalid={errorMessage !== ''}
        bind:value={name}
        oninput={() => (errorMessage = '')}
        {@attach (input) => queueMicrotask(() => input.select())}
      />
      {#if errorMessage}<p class="error-text" role="alert">{errorMessage}</p>{/if}
      <div class="dialog-actions">
        <button type="button" class="button outlined" onclick={closeDialog}>Cancel</button>
        <button class="button primary">{currentName ? 'Save' : 'Create'}</button>
      </div>
    </form>
  {/snippet}
</Modal>
