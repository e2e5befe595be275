<!-- @component A project in the list: a heading that opens it, and a button for a new question in it. -->
<script lang="ts">
  import Library from '@lucide/svelte/icons/library';
  import Plus from '@lucide/svelte/icons/plus';

  import type { ProjectSummary } from '../lib/protocol';
  import { shell } from '../state/shell.svelte';
  import { workspace } from '../state/workspace.svelte';

  let { project }: { project: ProjectSummary } = $props();
  const isCurrent = $derived(workspace.currentProject?.id === project.id);

  function openProject(): void {
    shell.isHistoryOpen = false;
    workspace.openProject(project.id);
  }

  function startChat(): void {
    shell.isHistoryOpen = false;
    workspace.startProjectChat(project.id);
  }
</script>

<div class={['history-row', { current: isCurrent }]}>
  <h2>
    <button class="row" title="Open {project.name} and its files" aria-current={isCurrent} onclick={openProject}>
      <Library size={14} /> <bdi class="truncate">{project.name}</bdi>
    </button>
  </h2>
  <button class="button" aria-label="New question in {project.name}" onclick={startChat}><Plus size={14} /></button>
</div>

<style>
  div {
    margin-top: 0.35rem;
  }

  h2 {
    flex: 1;
    min-width: 0;
    font-size: var(--font-size-small);
    font-weight: 600;
  }

  h2 button {
    width: 100%;
    padding: 0.35rem 0 0.35rem 0.6rem;
  }
</style>
