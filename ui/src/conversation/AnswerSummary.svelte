<!--
@component
One line on how an answer was produced and how its claims were checked. It replaces the activity line when the turn
ends, which avoids a layout shift.
-->
<script lang="ts">
  import CircleQuestionMark from '@lucide/svelte/icons/circle-question-mark';
  import Info from '@lucide/svelte/icons/info';
  import Quote from '@lucide/svelte/icons/quote';
  import Sparkles from '@lucide/svelte/icons/sparkles';
  import TriangleAlert from '@lucide/svelte/icons/triangle-alert';

  import { isFactualClaim } from '../answer/citations';
  import { formatCount } from '../lib/format';
  import type { Turn } from '../lib/protocol';
  import type { ChatState } from '../state/chat.svelte';
  import { settings } from '../state/settings.svelte';

  type Props = { chat: ChatState; turn: Turn; isLatestTurn: boolean; onShowRepairs: () => void };
  let { chat, turn, isLatestTurn, onShowRepairs }: Props = $props();
  // Without a tally, the warnings are rulings on the text of Check mode, and not faults of the answer.
  const hasSevereWarning = $derived(turn.tally !== null && turn.claims.some(({ warning }) => warning?.is_alarm));
  const isFullyJudged = $derived(turn.claims.every(({ judgement, review }) => judgement ?? review));
  const hasUnjudgedFact = $derived(
    turn.claims.some((claim) => !claim.judgement && !claim.review && isFactualClaim(claim)),
  );
</script>

{#if turn.mode !== 'quotes' || turn.is_edited}
  <p class={['note', { severe: hasSevereWarning, unjudged: hasUnjudgedFact }]}>
    {#if turn.tally || (turn.mode === 'check' && turn.claims.some(isFactualClaim))}
      {#if hasSevereWarning}<TriangleAlert size={14} />{:else if hasUnjudgedFact}<CircleQuestionMark
          size={14}
        />{:else}<Sparkles size={14} />{/if}
      <span>
        {#if turn.tally}
          <span class="claim-summary">{turn.tally}.</span>
        {:else if hasUnjudgedFact}
          <span class="claim-summary">Meaning of some statements not checked.</span>
        {/if}
        {#if chat.doubleCheckingTurnIndex === turn.index}
          <span role="status">Double-checking…</span>
          <button class="link" onclick={() => chat.stopTurn()}>Stop</button>
        {:else if isFullyJudged}
          {#if turn.claims.some(({ judgement }) => judgement)}Meaning checked by AI.{/if}
        {:else}
          <button
            class="link"
            title="The AI reads each statement against its sources"
            disabled={chat.isBusy}
            onclick={() => chat.doubleCheckTurn(turn.index)}
          >
            Double-check
          </button>
        {/if}
        {#if turn.repairs.length > 0}<button class="link" onclick={onShowRepairs}>See corrections</button>{/if}
      </span>
    {:else if turn.cited.length > 0}
      <Sparkles size={14} />
      Written by AI, citing {formatCount(turn.cited.length, 'source')}. Click a number to see what its source says.
    {:else if turn.sources.length > 0}
      <Info size={14} />
      <span><strong>This answer cites no source,</strong> although some were read.</span>
    {:else if turn.model}
      <Info size={14} />
      <span>
        <strong>This answer uses no source.</strong> It comes from the AI’s general knowledge and this conversation.
      </span>
    {/if}
  </p>
{:else if turn.cited.length > 0}
  <p class="note">
    <Quote size={14} />
    <span>
      <strong>Word-for-word quotes</strong> from the sources.
      {#if isLatestTurn && settings.view?.mode === 'quotes'}
        <button class="link" onclick={() => settings.requestModelConnection(() => chat.retryTurn(turn))}>
          Connect and answer this
        </button>
      {/if}
    </span>
  </p>
{/if}

<style>
  p {
    display: flex;
    gap: 0.5rem;
  }

  p :global(svg) {
    margin-top: 0.2rem;
  }

  .unjudged {
    padding: 0.45rem 0.7rem;
    border: 1px solid var(--warning);
    border-radius: 0.5rem;
    background: color-mix(in srgb, var(--highlight) 35%, transparent);
    color: var(--warning);
  }

  .severe {
    color: var(--error);
  }

  :is(.severe, .unjudged) .claim-summary {
    font-weight: 600;
  }

  strong {
    color: var(--text);
    font-weight: 600;
  }
</style>
