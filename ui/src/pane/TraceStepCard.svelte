<!-- @component One model call or tool call, with its timeline bar. It expands to show the input and output. -->
<script lang="ts">
  import BookOpen from '@lucide/svelte/icons/book-open';
  import Calculator from '@lucide/svelte/icons/calculator';
  import ChevronRight from '@lucide/svelte/icons/chevron-right';
  import Search from '@lucide/svelte/icons/search';
  import Sparkles from '@lucide/svelte/icons/sparkles';
  import Wrench from '@lucide/svelte/icons/wrench';

  import { formatDuration, formatUsage } from '../lib/format';
  import type { TraceStep } from '../lib/protocol';

  const TOOL_ICONS = new Map([
    ['web_search', Search],
    ['read_page', BookOpen],
    ['calculate', Calculator],
  ]);
  /** Added to the width of every bar, so that a very short step is visible. */
  const MIN_BAR_PERCENT = 2;

  /** `timelineMs` is the duration that the full width of the timeline represents. */
  let { step, timelineMs, isTurnRunning }: { step: TraceStep; timelineMs: number; isTurnRunning: boolean } = $props();
  let isOpen = $state(false);

  const Icon = $derived(step.tool === null ? Sparkles : (TOOL_ICONS.get(step.tool) ?? Wrench));
  const unfinishedLabel = $derived(isTurnRunning ? 'Running…' : 'Unfinished');
  const barDurationMs = $derived(step.ms ?? timelineMs - step.started_ms);

  const toTimelinePercent = (durationMs: number): number => (durationMs / timelineMs) * (100 - MIN_BAR_PERCENT);
</script>

{#snippet rawText(heading: string, text: string)}
  <h3 class="group-heading">{heading}</h3>
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (in WebKit, keyboard scrolling requires a focusable element) -->
  <pre dir="auto" tabindex="0">{text || '(nothing)'}</pre>
{/snippet}

<details class="step card" bind:open={isOpen}>
  <summary>
    <Icon size={15} />
    <span class="summary">
      <bdi>{step.summary}</bdi>
      {#if step.is_error}<span class="error-text">Failed</span>{/if}
      <span class="timeline">
        <i
          style:margin-left="{toTimelinePercent(step.started_ms)}%"
          style:width="{toTimelinePercent(barDurationMs) + MIN_BAR_PERCENT}%"
        ></i>
      </span>
    </span>
    <span class="note">{step.ms === null ? unfinishedLabel : formatDuration(step.ms)}</span>
    <ChevronRight size={15} class="chevron" />
  </summary>
  {#if isOpen}
    <div class="step-details">
      <p class="note">
        {step.tool === null ? 'Model call' : `Tool ${step.tool}`}, started after {formatDuration(step.started_ms)}
        {#if step.usage}<br />{formatUsage(step.usage)}{/if}
      </p>
      {@render rawText('Input', typeof step.input === 'string' ? step.input : JSON.stringify(step.input, null, 2))}
      {#if step.ms !== null}{@render rawText('Output', step.output)}{/if}
    </div>
  {/if}
</details>

<style>
  summary {
    display: flex;
    gap: 0.5rem;
    padding: 0.6rem 0.5rem 0.6rem 0.75rem;
    border-radius: var(--radius);
    font-size: var(--font-size-small);
    cursor: pointer;
  }

  summary::-webkit-details-marker {
    display: none;
  }

  summary :global(svg) {
    margin-top: 0.15rem;
    color: var(--text-muted);
  }

  [open] :global(.chevron) {
    rotate: 90deg;
  }

  .summary {
    flex: 1;
    overflow-wrap: anywhere;
  }

  .timeline,
  i {
    display: block;
    height: 3px;
    border-radius: 2px;
    background: var(--accent);
  }

  .timeline {
    margin-top: 0.35rem;
    background: var(--border);
  }

  summary .note {
    min-width: 3.2rem;
    text-align: end;
  }

  .step-details {
    padding: 0 0.75rem 0.75rem;
  }

  h3 {
    margin-block: 0.6rem 0.2rem;
  }

  pre {
    max-height: 16rem;
    padding: 0.5rem 0.6rem;
    overflow-y: auto;
    border-radius: 4px;
    background: var(--panel);
    font-size: 0.72rem;
    white-space: pre-wrap;
  }
</style>
