<!-- @component Renders the block nodes of an answer, recursively. -->
<script lang="ts">
  import type { Block } from '../lib/protocol';
  import Blocks from './Blocks.svelte';
  import { getAnswerContext } from './context';
  import Inlines from './Inlines.svelte';
  import { selectRulingColor } from './ruling-color';
  import Table from './Table.svelte';

  let { blocks, isNested = false }: { blocks: Block[]; isNested?: boolean } = $props();
  const context = getAnswerContext();
  // `dir="auto"` ignores descendants that have their own `dir`, so only the outermost list or quote sets it.
  const dir = $derived(isNested ? undefined : 'auto');
</script>

{#each blocks as block, index (index)}
  {#if block.type === 'paragraph'}
    {const rulingColor = $derived(context.turn.mode === 'check' ? selectRulingColor(blocks, index) : undefined)}
    <p {dir} class={{ ruling: rulingColor }} style:--ruling-color={rulingColor}><Inlines content={block.content} /></p>
  {:else if block.type === 'heading'}
    <!-- The question is the level 2 heading, and a model's top-level headings are level 1 or 2. -->
    <div role="heading" aria-level={Math.max(3, block.level + 1)} {dir}><Inlines content={block.content} /></div>
  {:else if block.type === 'list'}
    <svelte:element this={block.start === null ? 'ul' : 'ol'} start={block.start} {dir}>
      {#each block.items as item, itemIndex (itemIndex)}
        <li><Blocks blocks={item} isNested /></li>
      {/each}
    </svelte:element>
  {:else if block.type === 'quote'}
    <blockquote {dir}><Blocks blocks={block.blocks} isNested /></blockquote>
  {:else if block.type === 'code'}
    <pre dir="ltr"><code>{block.text}</code></pre>
  {:else if block.type === 'table'}
    <Table alignments={block.align} rows={block.rows} />
  {:else if block.type === 'rule'}
    <hr />
  {/if}
{/each}

<style>
  .ruling {
    padding-inline-start: 0.6em;
    border-inline-start: 3px solid var(--ruling-color);
  }

  .ruling > :global(strong) {
    color: var(--ruling-color);
  }
</style>
