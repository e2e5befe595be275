<!-- @component A link that opens in the system browser. -->
<script lang="ts">
  import type { Snippet } from 'svelte';

  import { openUrl } from '../state/desktop';

  let { url, children }: { url: string; children: Snippet } = $props();

  function handleClick(event: MouseEvent): void {
    event.preventDefault();
    openUrl(url);
  }
</script>

<a href={url} title={url} onclick={handleClick}>{@render children()}</a>
