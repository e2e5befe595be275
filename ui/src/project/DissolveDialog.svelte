<!-- @component Says what dissolving `project` does, and asks for confirmation. -->
<script lang="ts">
  import type { ProjectSummary } from '../lib/protocol';
  import Modal from '../shared/Modal.svelte';
  import { dissolveProject } from '../state/projects';

  let { project, onClose }: { project: ProjectSummary; onClose: () => void } = $props();
</script>

<Modal heading="Dissolve “{project.name}”?" {onClose}>
  {#snippet children(closeDialog)}
    <p>Its conversations are kept, among your others. Each keeps the files that it had at its last question.</p>
    <p>Footnote forgets the project’s other files. The files themselves stay where they are on your computer.</p>
    <div class="dialog-actions">
      <button class="button outlined" onclick={closeDialog}>Cancel</button>
      <button
        class="button primary"
        onclick={() => {
          dissolveProject(project.id);
          closeDialog();
        }}
      >
        Dissolve the project
      </button>
    </div>
  {/snippet}
</Modal>
