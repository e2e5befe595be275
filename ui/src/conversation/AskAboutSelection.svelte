<!-- @component A button that quotes the text selected in an answer or a snapshot in the question box. -->
<script lang="ts">
  import type { ChatState } from '../state/chat.svelte';

  const MAX_SELECTION_LENGTH = 500;
  const CITATION_PATTERN = /\[\d+\]/g;

  let { chat }: { chat: ChatState } = $props();
  let selectedText = $state('');

  function readSelectedText(): string {
    const selection = getSelection();
    const element = selection?.anchorNode?.parentElement;
    if (!element?.closest('.answer, .snapshot') || element.closest('.editor')) return '';
    const text = String(selection).replace(CITATION_PATTERN, '').replace(/\s+/g, ' ').trim();
    return text.slice(0, MAX_SELECTION_LENGTH);
  }
</script>

<svelte:document onselectionchange={() => (selectedText = readSelectedText())} />

{#if selectedText}
  <button
    class="button outlined"
    onmousedown={(event) => event.preventDefault()}
    onclick={() => chat.editQuestion(`About “${selectedText}”: ${chat.questionText}`)}
  >
    Ask about the selected text
  </button>
{/if}

<style>
  button {
    position: absolute;
    box-shadow: var(--shadow);
    translate: 0 -2.4rem;
  }
</style>
