<!-- @component Opens the export dialog for one turn or a whole conversation. -->
<script lang="ts">
  import Download from '@lucide/svelte/icons/download';

  import type { Turn } from '../lib/protocol';
  import { workspace } from '../state/workspace.svelte';
  import ExportDialog from './ExportDialog.svelte';

  /** `turns` are those to export. Without `turnIndex`, they are the whole conversation. */
  type Props = { conversationId: string; turns: Turn[]; turnIndex?: number; disabled?: boolean };
  let { conversationId, turns, turnIndex, disabled }: Props = $props();
  const label = $derived(turnIndex === undefined ? 'Export conversation' : 'Export answer');
  let isOpen = $state(false);
  /** The titles that the user has typed, by conversation ID, so that one outlasts the dialog. */
  const titles = $state<Record<string, string | undefined>>({});

  async function openDialog(): Promise<void> {
    isOpen = await workspace.currentChat.edits.finishAllEditing();
  }
</script>

<button class="button" aria-haspopup="dialog" {disabled} onclick={openDialog}>
  <Download size={15} />
  {label}
</button>

{#if isOpen}
  <ExportDialog
    heading={label}
    {conversationId}
    {turns}
    {turnIndex}
    bind:customTitle={titles[conversationId]}
    onClose={() => (isOpen = false)}
  />
{/if}
