<!--
@component
The scrolling list of turns. A new turn is scrolled to the top, so that its answer can be read from the start while it
streams. Auto-scrolling begins only when the user scrolls to the bottom.
-->
<script lang="ts">
  import type { ChatState } from '../state/chat.svelte';
  import { pane } from '../state/pane.svelte';
  import TurnView from './TurnView.svelte';

  const BOTTOM_THRESHOLD_PX = 8;

  let { chat, conversationId }: { chat: ChatState; conversationId: string } = $props();
  let scrollContainer: HTMLElement;
  let isAutoScrolling = false;
  let previousScrollTop = 0;
  /** `scrollHeight` at the last resize. The live value may be larger by the time a scroll event is dispatched. */
  let renderedHeight = 0;

  function handleScroll(): void {
    const { scrollTop, clientHeight } = scrollContainer;
    const isAtBottom = renderedHeight - scrollTop - clientHeight < BOTTOM_THRESHOLD_PX;
    if (scrollTop < previousScrollTop) isAutoScrolling = false;
    else if (scrollTop > previousScrollTop && isAtBottom) isAutoScrolling = true;
    previousScrollTop = scrollTop;
  }

  /** Scrolls `turnElement` to the top and observes its size. Returns the cleanup function. */
  function trackLatestTurn(turnElement: HTMLElement): () => void {
    scrollContainer.scrollTop = turnElement.offsetTop;
    previousScrollTop = scrollContainer.scrollTop;
    isAutoScrolling = false;
    pane.followLatestTurn();

    const resizeObserver = new ResizeObserver(() => {
      renderedHeight = scrollContainer.scrollHeight;
      if (isAutoScrolling) scrollContainer.scrollTop = renderedHeight;
    });
    resizeObserver.observe(turnElement);
    return () => resizeObserver.disconnect();
  }

  const turnCount = $derived(chat.turns.length);
  $effect(() => trackLatestTurn(scrollContainer.children[turnCount - 1] as HTMLElement));
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex (in WebKit, keyboard scrolling requires a focusable element) -->
<section bind:this={scrollContainer} class="transcript" aria-label="Conversation" tabindex="0" onscroll={handleScroll}>
  {#each chat.turns as turn (turn.index)}
    <article><TurnView {chat} {conversationId} turn={chat.mergeDraft(turn)} /></article>
  {/each}
</section>

<style>
  .transcript {
    position: relative;
    flex: 1;
    padding-inline: var(--content-margin);
    overflow-y: auto;
    outline-offset: -2px;
  }

  article {
    display: flex;
    flex-direction: column;
    gap: 0.9rem;
    padding-block: 1.75rem 1.5rem;
  }

  article:not(:last-child) {
    border-bottom: 1px solid var(--border);
  }

  article:last-child {
    min-height: 100%;
  }
</style>
