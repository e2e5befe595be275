<!-- @component A notice under an answer. -->
<script lang="ts">
  import WebLink from '../shared/WebLink.svelte';

  /** The URLs that a licence requires to be links. Any other stays text, because a notice can quote a service. */
  const ATTRIBUTION_URL_PATTERN = /(?<=\()(https:\/\/(?:open-meteo\.com|creativecommons\.org)\/[\w./]*)(?=\))/;

  let { text }: { text: string } = $props();
  /** The captured URLs are at the odd indexes. */
  const parts = $derived(text.split(ATTRIBUTION_URL_PATTERN));
</script>

<p class="note notice">
  {#each parts as part, index (index)}{#if index % 2}<WebLink url={part}>{part}</WebLink>{:else}{part}{/if}{/each}
</p>
