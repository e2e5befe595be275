<!-- @component The evidence that was added and removed between two turns with the same question. -->
<script lang="ts">
  import type { Turn } from '../lib/protocol';

  let { previousTurn, turn }: { previousTurn: Turn; turn: Turn } = $props();
  const previousQuotes = $derived(collectQuotes(previousTurn));
  const currentQuotes = $derived(collectQuotes(turn));
  const addedQuotes = $derived(currentQuotes.filter((quote) => !previousQuotes.includes(quote)));
  const removedQuotes = $derived(previousQuotes.filter((quote) => !currentQuotes.includes(quote)));
  const changes = $derived([
    ...addedQuotes.map((quote) => ({ label: 'New', quote })),
    ...removedQuotes.map((quote) => ({ label: 'No longer used', quote })),
  ]);

  /** Returns the best-matching quote of each claim, without duplicates. */
  function collectQuotes({ claims }: Turn): string[] {
    return [...new Set(claims.flatMap(({ evidence }) => evidence[0]?.quote ?? []))];
  }
</script>

<section class="changes stack note" aria-label="What changed">
  {#each changes as { label, quote }, index (index)}
    <p><strong>{label}:</strong> <q dir="auto">{quote}</q></p>
  {:else}
    <p>This answer rests on the same passages as the last one.</p>
  {/each}
</section>

<style>
  section {
    padding: 0.6rem 0.85rem;
    border-radius: var(--radius);
    background: var(--panel);
  }
</style>
