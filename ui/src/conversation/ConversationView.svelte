<!-- @component The main column: the transcript and question box of `chat`, or the welcome screen if it is empty. -->
<script lang="ts">
  import PanelRight from '@lucide/svelte/icons/panel-right';
  import Trash from '@lucide/svelte/icons/trash-2';

  import ExportButton from '../export/ExportButton.svelte';
  import type { SettingsView } from '../lib/protocol';
  import HistoryButton from '../shared/HistoryButton.svelte';
  import type { ChatState } from '../state/chat.svelte';
  import { preferences } from '../state/preferences.svelte';
  import { shell } from '../state/shell.svelte';
  import { workspace } from '../state/workspace.svelte';
  import AskAboutSelection from './AskAboutSelection.svelte';
  import ConversationAttachments from './ConversationAttachments.svelte';
  import FindBar from './FindBar.svelte';
  import QuestionBox from './QuestionBox.svelte';
  import ScanStatus from './ScanStatus.svelte';
  import Transcript from './Transcript.svelte';
  import Welcome from './Welcome.svelte';

  let { chat, settingsView }: { chat: ChatState; settingsView: SettingsView } = $props();
  const title = $derived(chat.title || chat.turns[0]?.question);
</script>

<main>
  {#if chat.id}
    {const conversationId = $derived(chat.id)}
    <header class="bar">
      <HistoryButton />
      <h1 class="truncate" dir="auto">{chat.isPrivate ? 'Private: not saved' : title}</h1>
      <ExportButton {conversationId} turns={chat.turns} disabled={chat.isBusy} />
      {#if !chat.isPrivate}
        <button
          class="button"
          aria-label="Delete conversation"
          title="Delete conversation"
          onclick={() => workspace.deleteConversation(conversationId)}
        >
          <Trash size={15} />
        </button>
      {/if}
      {#if !preferences.values.sidePane}
        <button class="button" onclick={() => preferences.setValue('sidePane', true)}>
          <PanelRight size={16} /> Show sources
        </button>
      {/if}
    </header>
    {#if shell.findRequestCount > 0}<FindBar />{/if}
    <Transcript {chat} {conversationId} />
    <footer>
      <AskAboutSelection {chat} />
      {#if !chat.isBusy}{#key conversationId}<ScanStatus {chat} {conversationId} />{/key}{/if}
      <ConversationAttachments {chat} {conversationId} />
      <QuestionBox {chat} placeholder={settingsView.mode === 'quotes' ? 'Ask another question' : 'Ask a follow-up'} />
    </footer>
  {:else}
    <div><HistoryButton /></div>
    <Welcome {chat} {settingsView} />
  {/if}
</main>

<style>
  main {
    --content-margin: max(1.5rem, (100% - var(--content-width)) / 2);

    display: flex;
    flex: 1;
    flex-direction: column;
    min-width: 0;
  }

  header {
    border-bottom: 1px solid var(--border);
  }

  h1 {
    flex: 1;
    padding-inline: 0.75rem;
    color: var(--text-muted);
    font: inherit;
  }

  footer {
    padding: 0.5rem var(--content-margin) 1rem;
  }
</style>
