<!-- @component The plan of a turn (the steps of Deep or the approaches of Explore) and the notes taken so far. -->
<script lang="ts">
  import Check from '@lucide/svelte/icons/check';
  import Circle from '@lucide/svelte/icons/circle';
  import CircleDot from '@lucide/svelte/icons/circle-dot';
  import X from '@lucide/svelte/icons/x';

  import { formatCount } from '../lib/format';
  import type { Turn } from '../lib/protocol';
  import { pane } from '../state/pane.svelte';

  const STATUS_INDICATORS = {
    waiting: { Icon: Circle, label: 'Not started' },
    running: { Icon: CircleDot, label: 'Under way' },
    done: { Icon: Check, label: 'Done' },
    dropped: { Icon: X, label: 'Given up' },
  };

  let { turn }: { turn: Turn } = $props();
  const isDeepMode = $derived(turn.mode === 'deep');
  const isOpen = $derived(!isDeepMode || turn.answer.length === 0);
  const doneCount = $derived(turn.plan.filter(({ progress }) => progress === 'done').length);
</script>

<details class="plan card" open={isOpen}>
  <summary>
    {isDeepMode
      ? `Plan: ${doneCount} of ${formatCount(turn.plan.length, 'step')} done, ${formatCount(turn.notes.length, 'note')}`
      : 'Approaches, best first'}
  </summary>
  <ol class="plain-list stack">
    {#each turn.plan as { text, remark, progress: status }, index (index)}
      {const { Icon, label } = $derived(STATUS_INDICATORS[status])}
      <li class={status}>
        <Icon size={15} role="img" aria-label={label} />
        <span dir="auto">{text}</span>
        {#if remark && (!isDeepMode || status === 'dropped')}<span class="note" dir="auto">{remark}</span>{/if}
      </li>
    {/each}
  </ol>
  {#if turn.notes.length > 0}
    <ul class="stack note" aria-label="Notes">
      {#each turn.notes as { finding, evidence }, index (index)}
        <li dir="auto">
          {finding}
          <button class="link" onclick={() => pane.showSelection(turn.index, { sourceNumber: evidence.n, evidence })}>
            Source {evidence.n}
          </button>
        </li>
      {/each}
    </ul>
  {/if}
</details>

<style>
  details {
    padding: 0.6rem 0.85rem;
  }

  summary {
    color: var(--text-muted);
    font-size: var(--font-size-small);
  }

  ol li {
    display: grid;
    grid-template-columns: 1.5rem 1fr;
  }

  ol li :global(svg) {
    margin-top: 0.2rem;
    color: var(--text-muted);
  }

  ol :is(.running, .done) :global(svg) {
    color: var(--accent);
  }

  ol .note {
    grid-column: 2;
  }

  ul {
    max-height: 12rem;
    padding: 0.6rem 0 0 1.5rem;
    overflow-y: auto;
    border-top: 1px solid var(--border);
  }
</style>
