<!-- @component "Test connections": runs the probes, and lists each with its result, its time and the next step. -->
<script lang="ts">
  import CircleCheck from '@lucide/svelte/icons/circle-check';
  import CircleMinus from '@lucide/svelte/icons/circle-minus';
  import CircleX from '@lucide/svelte/icons/circle-x';
  import TriangleAlert from '@lucide/svelte/icons/triangle-alert';

  import * as backend from '../lib/backend';
  import { toAppError } from '../lib/errors';
  import type { DoctorReport } from '../lib/protocol';
  import { settings } from '../state/settings.svelte';

  const STATUS_STYLES = {
    passed: { Icon: CircleCheck, label: 'Works', color: 'var(--accent)' },
    warning: { Icon: TriangleAlert, label: 'Warning', color: 'var(--warning)' },
    failed: { Icon: CircleX, label: 'Failed', color: 'var(--error)' },
    skipped: { Icon: CircleMinus, label: 'Not tested', color: 'var(--text-muted)' },
  };

  let report = $state.raw<DoctorReport | null>(null);
  let isRunning = $state(false);
  let statusText = $state('Sends a fixed test message, and nothing of yours. It costs a few cents at most.');

  async function runDoctor(): Promise<void> {
    if (isRunning) return;
    isRunning = true;
    report = null;
    statusText = 'Testing…';
    try {
      report = await backend.runDoctor();
      statusText = report.summary;
      // The probes change the spending and the state of the keys.
      settings.refreshView();
    } catch (error) {
      statusText = toAppError(error).message;
    }
    isRunning = false;
  }

  async function copyReport(): Promise<void> {
    statusText = await backend.copyDoctorReport().then(
      () => 'Copied. The report holds no key and none of your text.',
      (error) => toAppError(error).message,
    );
  }

  function formatSeconds(durationMs: number): string {
    return durationMs < 100 ? '< 0.1 s' : `${(durationMs / 1000).toFixed(1)} s`;
  }
</script>

<div class="row">
  <!-- Not `disabled`, which would drop the keyboard focus. -->
  <button class="button outlined" aria-disabled={isRunning} onclick={runDoctor}>Test connections</button>
  <p class="note" role="status">{statusText}</p>
</div>
{#if report}
  <ul class="plain-list stack" aria-label="Connection test results">
    {#each report.probes as probe (probe)}
      {const { Icon, label, color } = $derived(STATUS_STYLES[probe.status])}
      <li data-status={probe.status}>
        <span class="icon" style:color role="img" aria-label={label} title={label}><Icon size={16} /></span>
        <strong>{probe.name}</strong>
        <p>
          <span class="note">{probe.message}</span>
          {probe.next_step}
        </p>
        <span class="note duration">{probe.ms === null ? '' : formatSeconds(probe.ms)}</span>
      </li>
    {/each}
  </ul>
  <p><button class="button outlined" onclick={copyReport}>Copy report</button></p>
{/if}

<style>
  li {
    display: grid;
    grid-template-columns: 16px 6rem minmax(0, 1fr) 3rem;
    gap: 0.5rem;
    font-size: var(--font-size-small);
    overflow-wrap: anywhere;
  }

  strong {
    font-weight: 600;
  }

  .icon {
    display: flex;
    padding-top: 0.1rem;
  }

  .duration {
    text-align: end;
    font-variant-numeric: tabular-nums;
  }
</style>
