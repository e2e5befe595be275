<!-- @component One conversation in the list, with its menu and an inline editor for its title. -->
<script lang="ts">
  import Ellipsis from '@lucide/svelte/icons/ellipsis';

  import type { ConversationSummary, Status } from '../lib/protocol';
  import { isComposingText } from '../lib/shortcuts';
  import ProjectNameDialog from '../project/ProjectNameDialog.svelte';
  import Menu from '../shared/Menu.svelte';
  import { historyState } from '../state/history.svelte';
  import { createProject, moveConversation } from '../state/projects';
  import { shell } from '../state/shell.svelte';
  import { workspace } from '../state/workspace.svelte';

  const STATUS_LABELS: Record<Status, string | null> = {
    running: 'Researching…',
    answered: null,
    partial: 'Unfinished',
    failed: 'Not answered',
    stopped: 'Stopped',
    interrupted: 'Interrupted',
  };

  let { summary }: { summary: ConversationSummary } = $props();
  let isEditing = $state(false);
  let isCreatingProject = $state(false);
  const isCurrent = $derived(!workspace.currentProject && summary.id === workspace.currentChat.id);
  const entries = $derived([
    { label: 'Rename', action: () => (isEditing = true) },
    { label: summary.is_pinned ? 'Unpin' : 'Pin', action: togglePin },
    { label: 'Delete', action: () => workspace.deleteConversation(summary.id) },
    ...(summary.project_id
      ? [{ label: 'Take out of the project', action: () => moveConversation(summary.id, null) }]
      : []),
    { label: 'Move to a project' },
    ...historyState.projects
      .filter(({ id }) => id !== summary.project_id)
      .map((project) => ({ label: project.name, action: () => moveConversation(summary.id, project) })),
    { label: 'A new project…', action: () => (isCreatingProject = true) },
  ]);

  async function moveToNewProject(name: string): Promise<void> {
    // Not awaited: the move replaces this row, and the dialog must close before that.
    moveConversation(summary.id, await createProject(name));
  }

  function togglePin(): void {
    workspace.updateConversation(summary.id, { pinned: !summary.is_pinned });
  }

  function handleKeydown(event: KeyboardEvent & { currentTarget: HTMLInputElement }): void {
    if (isComposingText(event)) return;
    if (event.key === 'Escape') isEditing = false;
    if (event.key === 'Enter') saveEdit(event.currentTarget.value);
  }

  function saveEdit(title: string): void {
    if (!isEditing) return;
    workspace.updateConversation(summary.id, { title });
    isEditing = false;
  }

  function selectInputText(input: HTMLInputElement): void {
    input.focus();
    input.select();
  }

  function openConversation(): void {
    shell.isHistoryOpen = false;
    workspace.openConversation(summary.id);
  }
</script>

<li class={['history-row', { current: isCurrent }]}>
  {#if isEditing}
    <input
      class="field"
      aria-label="Name"
      value={summary.title}
      onkeydown={handleKeydown}
      onblur={({ currentTarget }) => saveEdit(currentTarget.value)}
      {@attach selectInputText}
    />
  {:else}
    <button class="name" title={summary.title} aria-current={isCurrent} onclick={openConversation}>
      <span class="truncate" dir="auto">{summary.title}</span>
      {#if STATUS_LABELS[summary.status]}<span class="note">{STATUS_LABELS[summary.status]}</span>{/if}
    </button>
    <Menu {entries} label="More for {summary.title}"><Ellipsis size={15} /></Menu>
  {/if}
  {#if isCreatingProject}<ProjectNameDialog
      onSubmit={moveToNewProject}
      onClose={() => (isCreatingProject = false)}
    />{/if}
</li>

<style>
  li:not(:hover, :focus-within, .current) > :global(.button) {
    opacity: 0;
  }

  .name,
  input {
    display: grid;
    flex: 1;
    min-width: 0;
    padding: 0.35rem 0 0.35rem 0.6rem;
  }
</style>
