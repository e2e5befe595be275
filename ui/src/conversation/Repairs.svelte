<!-- @component The sentences that were corrected after the answer had been written: what each said, and why. -->
<script lang="ts">
  import { formatCount } from '../lib/format';
  import type { Repair } from '../lib/protocol';

  let { repairs }: { repairs: Repair[] } = $props();
  let section: HTMLElement;

  export function scrollIntoView(): void {
    section.scrollIntoView({ block: 'center' });
    section.focus({ preventScroll: true });
  }
</script>

<section bind:this={section} tabindex="-1" class="repairs card note" aria-label="Corrections">
  <strong>{formatCount(repairs.length, 'statement')} corrected after checking</strong>
  {#each repairs as { before, after, reason }, index (index)}
    <dl>
      <dt>Before</dt>
      <dd dir="auto"><del>{before}</del></dd>
      {#if after}
        <dt>Now</dt>
        <dd dir="auto">{after}</dd>
      {/if}
      {#if reason}
        <dt>Why</dt>
        <dd dir="auto">{reason}</dd>
      {/if}
    </dl>
  {/each}
</section>

<style>
  .repairs {
    display: grid;
    gap: 0.5rem;
    padding: 0.55rem 0.7rem;
  }

  strong {
    color: var(--text);
    font-weight: 600;
  }

  dl {
    display: grid;
    grid-template-columns: max-content minmax(0, 1fr);
    gap: 0.1rem 0.75rem;
    margin: 0;
  }

  dd {
    margin: 0;
    color: var(--text);
    overflow-wrap: anywhere;
  }
</style>
