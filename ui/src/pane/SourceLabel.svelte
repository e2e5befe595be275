<!-- @component The number, title, byline, caveats and omissions of a source. -->
<script lang="ts">
  import { formatByline } from '../lib/format';
  import type { Source } from '../lib/protocol';

  let { source }: { source: Source } = $props();
</script>

<span class="name">
  <span class="number">{source.n}</span>
  <span class="title" dir="auto">{source.title}</span>
  <span class="note">
    {formatByline(source)}
    {#if source.caveats.length > 0}· <em>{source.caveats.join(', ')}</em>{/if}
    {#if source.omissions}· {source.omissions.join('; ')}{/if}
  </span>
</span>

<style>
  .name {
    display: grid;
    flex: 1;
    grid-template-columns: auto 1fr;
    align-items: start;
    column-gap: 0.6rem;
    overflow-wrap: anywhere;
  }

  .number {
    grid-row: span 2;
    min-width: 1.3rem;
    padding-inline: 0.3rem;
    border-radius: 0.4rem;
    background: var(--accent-subtle);
    color: var(--accent);
    font: 600 0.72rem/1.25rem var(--font-sans);
    text-align: center;
  }

  .title {
    font-weight: 550;
    line-height: 1.4;
  }

  em {
    color: var(--error);
    font-style: normal;
  }
</style>
