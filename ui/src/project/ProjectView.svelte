<!-- @component The main column for a project: its actions, the attachments that were added, and their files. -->
<script lang="ts">
  import FolderOpen from '@lucide/svelte/icons/folder-open';
  import Paperclip from '@lucide/svelte/icons/paperclip';
  import Plus from '@lucide/svelte/icons/plus';
  import { onMount } from 'svelte';

  import type { AttachmentEntry } from '../lib/protocol';
  import AttachmentChip from '../shared/AttachmentChip.svelte';
  import HistoryButton from '../shared/HistoryButton.svelte';
  import { pickAttachments } from '../state/desktop';
  import type { ProjectState } from '../state/project.svelte';
  import { renameProject } from '../state/projects';
  import { workspace } from '../state/workspace.svelte';
  import DissolveDialog from './DissolveDialog.svelte';
  import FileList from './FileList.svelte';
  import ProjectNameDialog from './ProjectNameDialog.svelte';
  import RemoveAttachmentDialog from './RemoveAttachmentDialog.svelte';

  let { project }: { project: ProjectState } = $props();
  let openDialog = $state<'rename' | 'dissolve' | null>(null);
  let attachmentToRemove = $state.raw<AttachmentEntry | null>(null);
  let addButton: HTMLButtonElement;

  async function removeAttachment(attachment: AttachmentEntry): Promise<void> {
    if (await project.removeAttachment(attachment)) addButton.focus();
  }

  onMount(() => {
    project.loadAttachments();
    addButton.focus();
  });
</script>

<main>
  <header class="bar">
    <HistoryButton />
    <h1 class="truncate" dir="auto">{project.name}</h1>
    <button class="button" onclick={() => (openDialog = 'rename')}>Rename</button>
    <button class="button" onclick={() => (openDialog = 'dissolve')}>Dissolve</button>
    <button class="button primary" onclick={() => workspace.startProjectChat(project.id)}>
      <Plus size={16} /> Ask in this project
    </button>
  </header>
  <div class="content">
    <div class="row">
      <p class="note">Every conversation here can use these files. Footnote asks before one leaves this computer.</p>
      <button bind:this={addButton} class="button outlined" onclick={() => pickAttachments(project, 'files')}>
        <Paperclip size={15} /> Add files
      </button>
      <button class="button outlined" onclick={() => pickAttachments(project, 'directories')}>
        <FolderOpen size={15} /> Add a folder
      </button>
    </div>
    {#if project.attachments?.length}
      <ul class="plain-list chips" aria-label="Added to this project">
        {#each project.attachments as attachment (attachment.id)}
          <AttachmentChip
            name={attachment.name}
            kind={attachment.kind}
            ownerLabel="this project"
            onRemove={() => (attachmentToRemove = attachment)}
          />
        {/each}
      </ul>
      <FileList fileList={project.fileList} />
    {:else if project.attachments}
      <p class="empty-state">No files yet. Add some, or drop files and folders on this window.</p>
    {/if}
  </div>
</main>
{#if openDialog === 'rename'}
  <ProjectNameDialog
    currentName={project.name}
    onSubmit={(name) => renameProject(project.id, name)}
    onClose={() => (openDialog = null)}
  />
{:else if openDialog === 'dissolve'}
  <DissolveDialog {project} onClose={() => (openDialog = null)} />
{:else if attachmentToRemove}
  {const attachment = $derived(attachmentToRemove)}
  <RemoveAttachmentDialog
    name={attachment.name}
    onConfirm={() => removeAttachment(attachment)}
    onClose={() => (attachmentToRemove = null)}
  />
{/if}

<style>
  main,
  .content {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-width: 0;
    min-height: 0;
  }

  header {
    border-bottom: 1px solid var(--border);
  }

  h1 {
    flex: 1;
    padding-inline: 0.75rem;
    font: 600 1.25rem var(--font-serif);
  }

  .content {
    gap: 0.75rem;
    padding: 1rem max(1.5rem, (100% - 56rem) / 2);
    overflow-y: auto;
  }

  .row {
    flex-wrap: wrap;
  }

  .note {
    flex: 1 1 16rem;
  }

  ul {
    flex: none;
    max-height: 5.5rem;
    overflow-y: auto;
  }

  .empty-state {
    padding: 4rem 1rem;
    border: 1px dashed var(--control-border);
    border-radius: 12px;
    color: var(--text-muted);
    text-align: center;
  }
</style>
