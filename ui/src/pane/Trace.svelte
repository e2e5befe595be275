<!-- @component The model calls and tool calls of a turn, and its egress log. -->
<script lang="ts">
  import * as backend from '../lib/backend';
  import { toAppError } from '../lib/errors';
  import { formatCost, formatCount, formatDuration } from '../lib/format';
  import type { TraceStep, Turn } from '../lib/protocol';
  import TraceStepCard from './TraceStepCard.svelte';

  let { conversationId, turn }: { conversationId: string; turn: Turn } = $props();
  let steps = $state.raw<TraceStep[]>([]);
  let errorMessage = $state('');
  const stepEndTimesMs = $derived(steps.map(({ started_ms, ms }) => started_ms + (ms ?? 0)));
  // At least 1, because it is a divisor.
  const timelineMs = $derived(Math.max(turn.ms, ...stepEndTimesMs, 1));

  // `turn` is replaced after every log entry, so this effect also reloads the trace of a running turn.
  $effect(() => {
    let isStale = false;
    function applyResult(loadedSteps: TraceStep[], message = ''): void {
      if (isStale) return;
      steps = loadedSteps;
      errorMessage = message;
    }
    backend
      .getTrace(conversationId, turn.index)
      .then(applyResult, (error) => applyResult([], toAppError(error).message));
    return () => (isStale = true);
  });
</script>

<h2 class="group-heading">How this answer came about</h2>
<p class="note totals">
  {steps.length > 0 ? `${formatCount(steps.length, 'step')} in` : 'Took'}
  {formatDuration(turn.ms)}
  {#if turn.model}<br />{turn.model}<br />Cost: {formatCost(turn.usage.cost_usd)}{/if}
</p>
{#if errorMessage}<p class="error-text" role="alert">{errorMessage}</p>{/if}
<ol class="plain-list">
  {#each steps as step, index (index)}
    <li><TraceStepCard {step} {timelineMs} isTurnRunning={turn.status === 'running'} /></li>
  {/each}
</ol>
<details class="egress-log">
  <summary class="group-heading">What left this computer</summary>
  <dl class="stack note">
    {#each turn.sent as { host, what: descriptions } (host)}
      <dt>{host}</dt>
      {#each descriptions as description (description)}<dd><bdi>{description}</bdi></dd>{/each}
    {:else}
      <dt>Nothing</dt>
      <dd>All of it was done here.</dd>
    {/each}
  </dl>
</details>

<style>
  .totals {
    margin-block: 0.2rem 0.75rem;
  }

  li + li {
    margin-top: 0.5rem;
  }

  .egress-log {
    margin-top: 1rem;
    overflow-wrap: anywhere;
  }

  dl {
    gap: 0.2rem;
  }

  dt {
    color: var(--text);
    font-weight: 600;
  }
</style>
