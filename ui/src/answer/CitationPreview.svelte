<!-- @component The tooltip of a citation: its evidence, if any, and its source. -->
<script lang="ts">
  import { formatByline } from '../lib/format';
  import type { Evidence, Source } from '../lib/protocol';
  import { positionAtAnchor } from '../shared/position';

  type Props = { id: string; anchor: HTMLElement; source: Source; evidence?: Evidence };
  let { id, anchor, source, evidence }: Props = $props();
</script>

<span {id} role="tooltip" class="card floating" {@attach positionAtAnchor(anchor)}>
  {#if evidence}
    {#each evidence.heads as tableHeader, index (index)}<span class="note" dir="auto">{tableHeader}</span>{/each}
    <q dir="auto">{evidence.quote}</q>
    {#if evidence.is_recognized}<span class="note">Recognised text: it may differ from the page.</span>{/if}
  {/if}
  <span class="title" dir="auto">{source.title}</span>
  <span class="note">{formatByline(source)}{evidence?.page ? ` · page ${evidence.page}` : ''}</span>
  {#if source.caveats.length > 0}<span class="error-text">{source.caveats.join(', ')}</span>{/if}
  {#if source.omissions}<span class="note">{source.omissions.join('; ')}</span>{/if}
</span>

<style>
  .card {
    display: grid;
    width: 22rem;
    padding: 0.7rem 0.85rem;
    font: var(--font-size-small) / 1.45 var(--font-sans);
    text-align: start;
    pointer-events: none;
  }

  q {
    margin-bottom: 0.5rem;
    font: 0.9375rem/1.5 var(--font-serif);
  }

  .title {
    font-weight: 550;
  }
</style>
