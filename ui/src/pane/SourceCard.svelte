<!-- @component A source in the list. A click opens it in the source viewer. -->
<script lang="ts">
  import ChevronRight from '@lucide/svelte/icons/chevron-right';

  import type { Source } from '../lib/protocol';
  import { pane } from '../state/pane.svelte';
  import SourceLabel from './SourceLabel.svelte';

  let { turnIndex, source }: { turnIndex: number; source: Source } = $props();
</script>

<button
  id="source-{source.n}"
  class="source card"
  onclick={() => pane.showSelection(turnIndex, { sourceNumber: source.n })}
>
  <SourceLabel {source} />
  <ChevronRight size={16} />
</button>

<style>
  button {
    display: flex;
    padding: 0.65rem 0.5rem 0.65rem 0.75rem;
  }

  button:hover {
    border-color: var(--control-border);
  }

  button :global(svg) {
    margin-top: 0.15rem;
    color: var(--text-muted);
  }
</style>
