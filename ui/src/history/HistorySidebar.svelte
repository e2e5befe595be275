<!-- @component The left column: the searchable conversation list, and buttons for a new question, settings and help. -->
<script lang="ts">
  import CircleHelp from '@lucide/svelte/icons/circle-help';
  import Library from '@lucide/svelte/icons/library';
  import Plus from '@lucide/svelte/icons/plus';
  import Settings from '@lucide/svelte/icons/settings';
  import X from '@lucide/svelte/icons/x';

  import * as backend from '../lib/backend';
  import ProjectNameDialog from '../project/ProjectNameDialog.svelte';
  import Logo from '../shared/Logo.svelte';
  import { historyState } from '../state/history.svelte';
  import { createProject } from '../state/projects';
  import { settings } from '../state/settings.svelte';
  import { shell } from '../state/shell.svelte';
  import { toast } from '../state/toast.svelte';
  import { workspace } from '../state/workspace.svelte';
  import { groupConversations } from './groups';
  import HistoryRow from './HistoryRow.svelte';
  import ProjectHeading from './ProjectHeading.svelte';

  let query = $state('');
  let isCreatingProject = $state(false);
  const groups = $derived(groupConversations(historyState.summaries ?? [], historyState.projects, query));

  function startNewChat(): void {
    shell.isHistoryOpen = false;
    workspace.startNewChat();
  }

  async function createAndOpenProject(name: string): Promise<void> {
    workspace.openProject((await createProject(name)).id);
    shell.isHistoryOpen = false;
  }

  function focusOnRequest(input: HTMLInputElement): void {
    if (shell.searchRequestCount > 0) input.focus();
  }
</script>

<nav aria-label="History" class={{ open: shell.isHistoryOpen }}>
  <div class="bar brand">
    <Logo size={26} /> Footnote
    <button class="button narrow-only" aria-label="Hide the history" onclick={() => (shell.isHistoryOpen = false)}>
      <X size={16} />
    </button>
  </div>
  <button class="button outlined" onclick={startNewChat}><Plus size={16} /> New question</button>
  <button class="button" onclick={() => (isCreatingProject = true)}><Library size={16} /> New project</button>
  <input
    class="field"
    type="search"
    aria-label="Search the history"
    placeholder="Search"
    bind:value={query}
    oninput={({ currentTarget }) => historyState.searchConversations(currentTarget.value)}
    onfocus={() => backend.preloadSearchIndex().catch(toast.showError)}
    {@attach focusOnRequest}
  />

  <div class="conversation-list">
    {#each groups as { heading, project, summaries } (project?.id ?? heading)}
      {#if project}
        <ProjectHeading {project} />
      {:else}
        <h2 class="group-heading truncate">{heading}</h2>
      {/if}
      <ul class={['plain-list', { nested: project }]}>
        {#each summaries as summary (summary.id)}<HistoryRow {summary} />{/each}
      </ul>
    {:else}
      {#if historyState.summaries}
        <p class="note">
          {query.trim() ? 'No conversation has those words.' : 'Your questions will be kept here, on this computer.'}
        </p>
      {/if}
    {/each}
    {#if historyState.hasOlder}<button class="button" onclick={historyState.loadNextPage}>Show older</button>{/if}
  </div>

  <div class="bar">
    <button class="button" onclick={settings.openDialog}><Settings size={16} /> Settings</button>
    <button class="button" onclick={() => shell.handleMenuItem('guide')}><CircleHelp size={16} /> Help</button>
  </div>
</nav>
{#if isCreatingProject}<ProjectNameDialog
    onSubmit={createAndOpenProject}
    onClose={() => (isCreatingProject = false)}
  />{/if}

<style>
  nav {
    display: flex;
    flex: none;
    flex-direction: column;
    width: clamp(12rem, 18vw, 16rem);
    border-inline-end: 1px solid var(--border);
    background: var(--panel);
  }

  nav > :is(.button, .field) {
    flex: none;
    margin: 0 0.75rem 0.5rem;
    appearance: none;
  }

  .brand {
    gap: 0.5rem;
    font: 600 1.2rem var(--font-serif);
  }

  .conversation-list {
    flex: 1;
    padding-inline: 0.75rem;
    overflow-y: auto;
  }

  .conversation-list :global {
    .history-row {
      display: flex;
      align-items: center;
      margin-bottom: 2px;
      border-radius: var(--radius);
    }

    .history-row:is(:hover, .current) {
      background: var(--hover);
    }

    .history-row.current {
      box-shadow: inset 3px 0 var(--accent);
    }
  }

  .nested {
    margin-inline-start: 1.375rem;
  }

  h2,
  p {
    padding: 0.6rem 0.6rem 0.35rem;
  }

  @media (width < 880px) {
    nav {
      position: fixed;
      z-index: 2;
      inset-block: 0;
      width: 16rem;
      box-shadow: var(--shadow);
    }

    nav:not(.open) {
      display: none;
    }
  }
</style>
