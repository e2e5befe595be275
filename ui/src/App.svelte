<!-- @component The root: startup, the three-column layout and the dialogs. -->
<script lang="ts">
  import { onMount } from 'svelte';

  import ConversationView from './conversation/ConversationView.svelte';
  import DropTarget from './conversation/DropTarget.svelte';
  import GuideDialog from './GuideDialog.svelte';
  import HistorySidebar from './history/HistorySidebar.svelte';
  import * as backend from './lib/backend';
  import { toAppError } from './lib/errors';
  import type { AppError, Shortcut } from './lib/protocol';
  import { findShortcutItem } from './lib/shortcuts';
  import SidePane from './pane/SidePane.svelte';
  import ProjectView from './project/ProjectView.svelte';
  import SettingsDialog from './settings/SettingsDialog.svelte';
  import Logo from './shared/Logo.svelte';
  import Toast from './shared/Toast.svelte';
  import { preferences } from './state/preferences.svelte';
  import { settings } from './state/settings.svelte';
  import { shell } from './state/shell.svelte';
  import { workspace } from './state/workspace.svelte';

  /** In a narrower window the side pane is an overlay that covers the question box. See the styles of `SidePane`. */
  const SIDE_PANE_BREAKPOINT_PX = 700;

  let startupError = $state.raw<AppError | null>(null);
  let isStarting = $state(false);
  let shortcuts: Shortcut[] = [];
  const chat = $derived(workspace.currentChat);
  const project = $derived(workspace.currentProject);

  async function startApp(): Promise<void> {
    isStarting = true;
    startupError = await workspace.restoreSession().then(() => null, toAppError);
    isStarting = false;
  }

  /** Allows the web view's context menu for copy and paste only. Elsewhere it has Reload, which loses a running turn. */
  function restrictContextMenu(event: MouseEvent): void {
    const target = event.target as Element;
    const selection = getSelection();
    const isOnSelection = selection?.isCollapsed === false && selection.containsNode(target, true);
    if (!isOnSelection && !target.closest('input, textarea, [contenteditable]')) event.preventDefault();
  }

  function handleShortcut(event: KeyboardEvent): void {
    const item = findShortcutItem(shortcuts, event);
    if (!item) return;
    event.preventDefault();
    shell.handleMenuItem(item);
  }

  onMount(() => {
    startApp();
    if (innerWidth < SIDE_PANE_BREAKPOINT_PX) preferences.setValue('sidePane', false);
    backend.subscribeToMenuEvents(shell.handleMenuItem);
    backend.listShortcuts().then((list) => (shortcuts = list));
  });
  $effect(() => void backend.setZoom(preferences.values.zoom));
  $effect.pre(() => {
    document.documentElement.dataset.theme = preferences.values.theme;
  });
</script>

<svelte:document oncontextmenu={restrictContextMenu} onkeydowncapture={handleShortcut} />

{#if settings.view}
  <div class="columns">
    <HistorySidebar />
    {#if project}
      {#key project}<ProjectView {project} />{/key}
    {:else}
      {#key chat}
        <ConversationView {chat} settingsView={settings.view} />
        {#if chat.id && preferences.values.sidePane}
          <SidePane {chat} conversationId={chat.id} />
        {/if}
      {/key}
    {/if}
  </div>
  <DropTarget
    target={project ?? chat}
    label={project ? 'Drop files or folders to add them to the project' : 'Drop files or folders to ask about them'}
  />
  {#if shell.isGuideOpen}<GuideDialog />{/if}
  {#if settings.isDialogOpen}
    <SettingsDialog settingsView={settings.view} />
  {/if}
{:else if startupError}
  <main class="startup-error">
    <Logo size={56} />
    <h1>Footnote could not start</h1>
    <p role="alert">{startupError.message}</p>
    <button class="button primary" disabled={isStarting} onclick={startApp}>Try again</button>
  </main>
{/if}
<Toast />

<style>
  .columns {
    display: flex;
    height: 100%;
  }

  .startup-error {
    display: grid;
    place-content: center;
    justify-items: center;
    gap: 1rem;
    max-width: 30rem;
    height: 100%;
    margin-inline: auto;
    text-align: center;
  }

  h1 {
    font: 600 1.5rem var(--font-serif);
  }
</style>
