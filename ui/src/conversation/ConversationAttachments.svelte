<!-- @component The project and the attachments that the conversation's next question can use. -->
<script lang="ts">
  import FolderPlus from '@lucide/svelte/icons/folder-plus';

  import * as backend from '../lib/backend';
  import type { AttachmentEntry, FileScope } from '../lib/protocol';
  import FileListDialog from '../project/FileListDialog.svelte';
  import AttachmentChip from '../shared/AttachmentChip.svelte';
  import type { ChatState } from '../state/chat.svelte';
  import { historyState } from '../state/history.svelte';
  import { toast } from '../state/toast.svelte';

  let { chat, conversationId }: { chat: ChatState; conversationId: string } = $props();
  let attachments = $state.raw<AttachmentEntry[]>([]);
  let openFileList = $state.raw<{ name: string; scope: FileScope } | null>(null);
  const addedAttachmentCount = $derived(chat.turns.reduce((count, turn) => count + turn.attached.length, 0));
  const project = $derived(historyState.findProject(chat.projectId));

  $effect(() => {
    // The list excludes the attachments of the project, so it changes when the conversation is moved.
    void chat.projectId;
    let isStale = false;
    if (addedAttachmentCount === 0) {
      attachments = [];
    } else {
      backend.listAttachments(conversationId).then((entries) => {
        if (!isStale) attachments = entries;
      }, toast.showError);
    }
    return () => (isStale = true);
  });

  function removeChipAfter(command: Promise<void>, attachmentId: string, confirmation: string): void {
    command.then(() => {
      attachments = attachments.filter(({ id }) => id !== attachmentId);
      toast.showConfirmation(confirmation);
      chat.focusRequestCount += 1;
    }, toast.showError);
  }

  function removeAttachment(id: string): void {
    const confirmation = 'Later questions will use neither it nor the answers based on it';
    removeChipAfter(backend.removeAttachment(conversationId, id), id, confirmation);
  }

  function shareAttachment(id: string): void {
    removeChipAfter(
      backend.shareAttachment(conversationId, id),
      id,
      'Every conversation in the project can now use it',
    );
  }
</script>

{#if project || attachments.length > 0}
  <ul class="plain-list chips" aria-label="Attached to this conversation">
    {#if project}
      {const scope: FileScope = $derived({ type: 'project', project_id: project.id })}
      <AttachmentChip
        name={project.name}
        kind="project"
        onOpen={() => (openFileList = { name: project.name, scope })}
      />
    {/if}
    {#each attachments as { id, name, kind } (id)}
      {const scope: FileScope = $derived({ type: 'attachment', conversation_id: conversationId, attachment_id: id })}
      <AttachmentChip
        {name}
        {kind}
        ownerLabel="this conversation"
        isRemoveDisabled={chat.isBusy}
        onOpen={kind === 'directory' ? () => (openFileList = { name, scope }) : undefined}
        onRemove={() => removeAttachment(id)}
      >
        {#if project && kind !== 'text' && !chat.isPrivate}
          <button aria-label="Add {name} to the project" title="Add to the project" onclick={() => shareAttachment(id)}>
            <FolderPlus size={13} />
          </button>
        {/if}
      </AttachmentChip>
    {/each}
  </ul>
{/if}
{#if openFileList}<FileListDialog {...openFileList} onClose={() => (openFileList = null)} />{/if}

<style>
  ul {
    max-height: 4rem;
    margin-bottom: 0.5rem;
    overflow-y: auto;
  }
</style>
