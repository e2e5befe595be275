<!-- @component Finds and highlights text in the transcript. -->
<script lang="ts">
  import X from '@lucide/svelte/icons/x';

  import { shell } from '../state/shell.svelte';
  import { findTextRanges } from './text-search';

  let query = $state('');
  /** The net number of moves to the next match. It is unbounded and can be negative; `matchIndex` wraps it. */
  let matchOffset = $state(0);
  const matches = $derived(findMatches(query));
  const matchIndex = $derived(((matchOffset % matches.length) + matches.length) % matches.length);

  function findMatches(query: string): Range[] {
    const transcript = document.querySelector('.transcript');
    return transcript ? findTextRanges(transcript, query) : [];
  }

  function closeFindBar(): void {
    shell.findRequestCount = 0;
  }

  function focusOnRequest(input: HTMLInputElement): void {
    if (shell.findRequestCount > 0) input.focus();
  }

  function handleKeydown({ key, shiftKey }: KeyboardEvent): void {
    if (key === 'Enter') matchOffset += shiftKey ? -1 : 1;
    if (key === 'Escape') closeFindBar();
  }

  $effect(() => {
    const currentMatch = matches[matchIndex];
    currentMatch?.startContainer.parentElement?.scrollIntoView({ block: 'center' });
    CSS.highlights?.set('find-match', new Highlight(...matches));
    CSS.highlights?.set('current-match', currentMatch ? new Highlight(currentMatch) : new Highlight());
    return () => CSS.highlights?.clear();
  });
</script>

<search class="bar">
  <input
    class="field"
    aria-label="Find in this conversation"
    placeholder="Find"
    bind:value={query}
    oninput={() => (matchOffset = 0)}
    onkeydown={handleKeydown}
    {@attach focusOnRequest}
  />
  <span class="note" role="status">
    {matches.length > 0 ? `${matchIndex + 1} of ${matches.length}` : query && 'Not found'}
  </span>
  <button class="button" aria-label="Close" onclick={closeFindBar}><X size={16} /></button>
</search>

<style>
  search {
    gap: 0.6rem;
    justify-content: end;
    border-bottom: 1px solid var(--border);
  }
</style>
