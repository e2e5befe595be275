<!-- @component In a narrow window, the button that shows the history sidebar. -->
<script lang="ts">
  import PanelLeft from '@lucide/svelte/icons/panel-left';

  import { shell } from '../state/shell.svelte';
</script>

<button class="button narrow-only" aria-label="Show the history" onclick={() => (shell.isHistoryOpen = true)}>
  <PanelLeft size={16} />
</button>
