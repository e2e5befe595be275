<!-- @component Renders the inline nodes of an answer, recursively. -->
<script lang="ts">
  import type { Inline } from '../lib/protocol';
  import WebLink from '../shared/WebLink.svelte';
  import Citation from './Citation.svelte';
  import { isPlainRemark } from './citations';
  import Claim from './Claim.svelte';
  import { getAnswerContext } from './context';
  import Formula from './Formula.svelte';
  import Inlines from './Inlines.svelte';

  const TAG_NAMES = { strong: 'strong', emphasis: 'em' };

  /** `claimIndex` identifies the enclosing claim, if there is one. */
  let { content, claimIndex }: { content: Inline[]; claimIndex?: number } = $props();
  const context = getAnswerContext();

  /** A claim's trailing whitespace goes after its badge, because it would allow a line break before the badge. */
  function splitTrailingSpace(inlines: Inline[]): [Inline[], string] {
    const lastInline = inlines.at(-1);
    if (lastInline?.type !== 'text') return [inlines, ''];
    const text = lastInline.text.trimEnd();
    return [[...inlines.slice(0, -1), { ...lastInline, text }], lastInline.text.slice(text.length)];
  }
</script>

{#each content as inline, index (index)}
  {#if inline.type === 'text'}
    {inline.text}
  {:else if inline.type === 'mark'}
    <mark>{inline.text}</mark>
  {:else if inline.type === 'citation'}
    <Citation citation={inline} {claimIndex} />
  {:else if inline.type === 'claim' && isPlainRemark(context.turn.claims[inline.index])}
    <Inlines content={inline.content} />
  {:else if inline.type === 'claim'}
    {const [claimContent, trailingSpace] = $derived(splitTrailingSpace(inline.content))}
    <Claim claimIndex={inline.index} showsBadge={inline.bears_mark}>
      <Inlines content={claimContent} claimIndex={inline.index} />
    </Claim>{trailingSpace}
  {:else if inline.type === 'code'}
    <code>{inline.text}</code>
  {:else if inline.type === 'math'}
    <Formula latex={inline.latex} isDisplay={inline.is_display} />
  {:else if inline.type === 'link'}
    <WebLink url={inline.url}><Inlines content={inline.content} /></WebLink>
  {:else if inline.type === 'break'}
    <br />
  {:else}
    <svelte:element this={TAG_NAMES[inline.type]}><Inlines content={inline.content} {claimIndex} /></svelte:element>
  {/if}
{/each}
