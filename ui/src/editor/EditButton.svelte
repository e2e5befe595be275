<!-- @component The button that opens the editor of an answer. -->
<script lang="ts">
  import Pencil from '@lucide/svelte/icons/pencil';

  import type { ChatState } from '../state/chat.svelte';

  let { chat, turnIndex }: { chat: ChatState; turnIndex: number } = $props();
</script>

<button class="button" title="Change the words of this answer" onclick={() => chat.edits.startEditing(turnIndex)}>
  <Pencil size={15} /> Edit
</button>
