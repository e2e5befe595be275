<!-- @component Says what removing the attachment `name` from a project does, and asks for confirmation. -->
<script lang="ts">
  import Modal from '../shared/Modal.svelte';

  let { name, onConfirm, onClose }: { name: string; onConfirm: () => void; onClose: () => void } = $props();
</script>

<Modal heading="Remove “{name}” from this project?" {onClose}>
  {#snippet children(closeDialog)}
    <p>Later questions in this project will use neither it nor the answers based on it. You can still read those.</p>
    <p>It stays where it is on your computer.</p>
    <div class="dialog-actions">
      <button class="button outlined" onclick={closeDialog}>Cancel</button>
      <button
        class="button primary"
        onclick={() => {
          onConfirm();
          closeDialog();
        }}
      >
        Remove it
      </button>
    </div>
  {/snippet}
</Modal>
