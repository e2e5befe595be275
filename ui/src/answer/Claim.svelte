<!-- @component A checked sentence or table cell. It is styled only when hovered, selected or given a warning. -->
<script lang="ts">
  import Calculator from '@lucide/svelte/icons/calculator';
  import Eye from '@lucide/svelte/icons/eye';
  import Pencil from '@lucide/svelte/icons/pencil';
  import TriangleAlert from '@lucide/svelte/icons/triangle-alert';
  import UserCheck from '@lucide/svelte/icons/user-check';
  import type { Snippet } from 'svelte';

  import { pane } from '../state/pane.svelte';
  import { findRepair, findSelectedClaimIndex } from './citations';
  import { getAnswerContext } from './context';

  /** A claim can consist of several spans. `showsBadge` is true for the one that displays its badge. */
  type Props = { claimIndex: number; showsBadge: boolean; children: Snippet };
  let { claimIndex, showsBadge, children }: Props = $props();
  const context = getAnswerContext();
  const turn = $derived(context.turn);
  const claim = $derived(turn.claims[claimIndex]);
  const warning = $derived(showsBadge ? claim?.warning : null);
  const isCalculated = $derived(showsBadge && Boolean(claim?.working.length));
  const review = $derived(showsBadge ? claim?.review : undefined);
  const isRepaired = $derived(showsBadge && findRepair(turn, claim) !== undefined);
  const isSelected = $derived(
    pane.turnIndex === turn.index && findSelectedClaimIndex(turn, pane.selection) === claimIndex,
  );
  let textElement = $state<HTMLElement>();
  /** A claim with neither a citation nor a badge has no focusable element, so it gets an invisible button. */
  const needsKeyboardTarget = $derived(showsBadge && textElement?.querySelector('.citation') === null);

  function selectClaim(event: MouseEvent & { currentTarget: HTMLElement }): void {
    const isSelectingText = event.currentTarget === textElement && getSelection()?.isCollapsed === false;
    if (isSelectingText || event.defaultPrevented) return;
    pane.showSelection(turn.index, { claimIndex, trigger: event.currentTarget });
  }
</script>

<!-- svelte-ignore a11y_click_events_have_key_events, a11y_no_static_element_interactions (the buttons below provide keyboard access) -->
<span
  bind:this={textElement}
  class={['claim', { selected: isSelected, 'has-warning': warning, severe: warning?.is_alarm }]}
  onclick={selectClaim}
>
  {@render children()}
</span>{#if warning || review || isCalculated || isRepaired}
  <span class="badges">
    {#if warning}<button class={['badge', { severe: warning.is_alarm }]} title={claim?.reason} onclick={selectClaim}>
        {#if warning.is_alarm}<TriangleAlert size={13} />{:else}<Eye size={13} />{/if}
        {warning.label}
      </button>{:else if review}<button class="badge subtle" title={review.note} onclick={selectClaim}>
        <UserCheck size={13} /> checked by you
      </button>{:else if isCalculated}<button class="badge subtle" onclick={selectClaim}>
        <Calculator size={13} /> calculated
      </button>{/if}{#if isRepaired}<button class="badge repaired" onclick={selectClaim}>
        <Pencil size={13} /> corrected
      </button>{/if}
  </span>
{:else if needsKeyboardTarget}
  <button class="badge subtle keyboard-target" aria-label="Show the source of this statement" onclick={selectClaim}
  ></button>
{/if}

<style>
  .claim {
    border-radius: 2px;
    cursor: pointer;
  }

  .claim:hover,
  .claim:has(+ :focus-visible, + .badges :focus-visible) {
    background: var(--panel);
  }

  .claim.selected {
    background: var(--highlight);
  }

  /* WebKit ignores the `text-decoration` shorthand if it has a style or a color. */
  .has-warning {
    text-decoration-line: underline;
    text-decoration-style: dotted;
    text-decoration-color: var(--warning);
    text-decoration-thickness: 1px;
    text-underline-offset: 0.25em;
  }

  .has-warning.severe {
    text-decoration-style: wavy;
    text-decoration-color: var(--error);
  }

  .badges {
    margin-inline-end: 0.4rem;
    white-space: nowrap;
  }

  /* U+2060 WORD JOINER prevents a line break between the claim and its badges, except in a table cell. */
  .badges:not(:global(td *, th *))::before {
    content: '\2060' / '';
  }

  .badge {
    display: inline-flex;
    align-items: center;
    gap: 0.25rem;
    margin-inline-start: 0.2rem;
    padding: 0.1rem 0.4rem;
    border: 1px solid;
    border-radius: 0.5em;
    color: var(--warning);
    font: 550 0.72rem/1.3 var(--font-sans);
    vertical-align: -0.05em;
  }

  .badge.severe {
    background: var(--error-subtle);
    color: var(--error);
  }

  .repaired {
    color: var(--accent);
  }

  .subtle {
    border-color: var(--border);
    color: var(--text-muted);
  }

  .keyboard-target {
    position: absolute;
    margin: 0;
    padding: 0;
    opacity: 0;
    pointer-events: none;
  }

  .claim:has(+ .keyboard-target:focus-visible) {
    outline: 2px solid var(--accent);
  }
</style>
