<!-- @component The buttons and the cost below a finished turn. -->
<script lang="ts">
  import BookOpen from '@lucide/svelte/icons/book-open';
  import Copy from '@lucide/svelte/icons/copy';
  import ListTree from '@lucide/svelte/icons/list-tree';

  import EditButton from '../editor/EditButton.svelte';
  import ExportButton from '../export/ExportButton.svelte';
  import { formatCost } from '../lib/format';
  import type { Turn } from '../lib/protocol';
  import type { ChatState } from '../state/chat.svelte';
  import { copyExport } from '../state/desktop';
  import { pane } from '../state/pane.svelte';
  import RetryMenu from './RetryMenu.svelte';

  let { chat, conversationId, turn }: { chat: ChatState; conversationId: string; turn: Turn } = $props();

  function copyAnswer(): void {
    copyExport({ conversation_id: conversationId, turn_index: turn.index, format: 'html' }, 'Copied, with its sources');
  }
</script>

{#if turn.status !== 'running'}
  <div class="actions">
    {#if turn.sources.length + turn.unread.length > 0}
      <button class="button" onclick={() => pane.showTab('sources', turn.index)}>
        <BookOpen size={15} />
        Sources
      </button>
    {/if}
    <button class="button" onclick={() => pane.showTab('steps', turn.index)}><ListTree size={15} /> Steps</button>
    {#if turn.answer.length > 0}
      <EditButton {chat} turnIndex={turn.index} />
      <button class="button" onclick={copyAnswer}><Copy size={15} /> Copy</button>
      <ExportButton {conversationId} turns={[turn]} turnIndex={turn.index} />
    {/if}
    <RetryMenu {chat} {turn} />
    {#if turn.usage.cost_usd !== 0}<span class="note cost">{formatCost(turn.usage.cost_usd)}</span>{/if}
  </div>
{/if}

<style>
  .actions {
    display: flex;
    flex-wrap: wrap;
    margin-inline: -0.6rem;
  }

  .cost {
    align-self: center;
    margin-inline: auto 0.6rem;
  }
</style>
