<!-- @component The answer of a turn, with a table of contents if it has many headings. -->
<script lang="ts">
  import type { Snippet } from 'svelte';

  import type { Turn } from '../lib/protocol';
  import Blocks from './Blocks.svelte';
  import { setAnswerContext } from './context';
  import { toPlainText } from './plain-text';

  const MIN_CONTENTS_HEADINGS = 4;

  /** `children` is shown in the styles of an answer, instead of the blocks of `turn`. */
  let { conversationId, turn, children }: { conversationId: string; turn: Turn; children?: Snippet } = $props();
  setAnswerContext({
    get conversationId() {
      return conversationId;
    },
    get turn() {
      return turn;
    },
  });
  let container: HTMLElement;
  const headings = $derived(
    turn.status === 'running' || children
      ? []
      : turn.answer.flatMap((block) => (block.type === 'heading' ? toPlainText(block.content) : [])),
  );

  function scrollToHeading(index: number): void {
    container.querySelectorAll(':scope > [role="heading"]')[index]?.scrollIntoView();
  }
</script>

{#if headings.length >= MIN_CONTENTS_HEADINGS && turn.mode !== 'check'}
  <ul class="plain-list chips" aria-label="Contents">
    {#each headings as heading, index (index)}
      <li><button class="link truncate" onclick={() => scrollToHeading(index)}>{heading}</button></li>
    {/each}
  </ul>
{/if}
<div bind:this={container} class="answer" aria-busy={turn.status === 'running'}>
  {#if children}{@render children()}{:else}<Blocks blocks={turn.answer} />{/if}
</div>

<style>
  .answer {
    font: 1.0938rem/1.65 var(--font-serif);
  }

  .answer:not(:has(*)) {
    display: none;
  }

  .answer :global {
    :is(p, ul, ol, blockquote, pre, hr, .table-container):not(:first-child) {
      margin-top: 0.8em;
    }

    [role='heading'] {
      font-weight: 650;
      line-height: 1.3;
    }

    [role='heading']:not(:first-child) {
      margin-top: 1.3em;
    }

    [aria-level='3'] {
      font-size: 1.12em;
    }

    strong {
      font-weight: 650;
    }

    ul,
    ol {
      padding-inline-start: 1.6em;
    }

    li + li,
    li > :is(ul, ol):not(:first-child) {
      margin-top: 0.3em;
    }

    blockquote {
      padding-inline-start: 1em;
      border-inline-start: 3px solid var(--accent-subtle);
    }

    code {
      font-size: 0.82em;
    }

    pre,
    :not(pre) > code {
      padding: 0.1em 0.3em;
      border-radius: 4px;
      background: var(--panel);
    }

    pre {
      padding: 0.7em 0.9em;
      line-height: 1.4;
      white-space: pre-wrap;
    }

    hr {
      border: 0;
      border-top: 1px solid var(--border);
    }
  }
</style>
