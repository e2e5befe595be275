<!-- @component This month's spending, and inputs for the cost, step and time limits. -->
<script lang="ts">
  import { formatCost, formatCount, formatDate } from '../lib/format';
  import type { SettingsView } from '../lib/protocol';
  import { LIMIT_FIELDS, type LimitField, parseLimit } from './limit-fields';
  import RequestError from './RequestError.svelte';
  import { SettingsRequest } from './settings-request.svelte';

  const MIN_BAR_HEIGHT_PX = 2;
  const MAX_BAR_HEIGHT_PX = 44;

  let { settingsView }: { settingsView: SettingsView } = $props();
  const request = new SettingsRequest();
  const limits = $derived(settingsView.settings.caps);
  const {
    usd: monthlyUsd,
    unpriced_tokens: unpricedTokens,
    assumed_usd: assumedUsd,
  } = $derived(settingsView.monthly_spending);
  const maxDailyUsd = $derived(Math.max(...settingsView.daily_spending.map(([, { usd }]) => usd)));

  function computeBarHeight(costUsd: number): number {
    return Math.max(MIN_BAR_HEIGHT_PX, (costUsd / maxDailyUsd) * MAX_BAR_HEIGHT_PX);
  }

  function saveLimit(field: LimitField, text: string): void {
    const value = parseLimit(text, field);
    if (value === null) request.errorMessage = `“${text}” is not an amount. Type a number such as 5.`;
    else request.updateSettings({ limits: { ...limits, [field.key]: value } });
  }
</script>

<p>
  This month: {monthlyUsd > 0 ? formatCost(monthlyUsd) : 'no known charges'}{#if unpricedTokens > 0}, and
    {formatCount(unpricedTokens, 'token')} at an unknown price{#if assumedUsd}. Against the caps, those count as {formatCost(
        assumedUsd,
      )}{/if}{/if}.
</p>
{#if maxDailyUsd > 0}
  <ol class="plain-list chart" aria-label="Spending by day">
    {#each settingsView.daily_spending as [date, { usd }] (date)}
      {const description = $derived(`${formatDate(date)}: ${formatCost(usd)}`)}
      {const dayOfMonth = $derived(Number(date.slice('YYYY-MM-'.length)))}
      <li title={description} style:grid-column={dayOfMonth}>
        <span class="column" style:height="{computeBarHeight(usd)}px"></span>
        <span aria-hidden="true">{dayOfMonth}</span><span class="visually-hidden">{description}</span>
      </li>
    {/each}
  </ol>
{/if}
<div class="limits">
  {#each LIMIT_FIELDS as field (field.key)}
    <label class="stack note">
      {field.label}
      <input
        class="field"
        inputmode="decimal"
        value={limits[field.key] / field.multiplier}
        onchange={({ currentTarget }) => saveLimit(field, currentTarget.value)}
      />
    </label>
  {/each}
</div>
<p class="note">In Deep and Check this text, the steps are for each researcher, who takes five at most.</p>
<RequestError {request} />

<style>
  .limits {
    display: grid;
    grid-template-columns: repeat(4, minmax(0, 1fr));
    gap: 0.6rem;
  }

  label {
    gap: 0.15rem;
  }

  .chart {
    display: grid;
    grid-template-columns: repeat(31, 1fr);
    align-items: end;
    gap: 2px;
    color: var(--text-muted);
    font-size: 0.68rem;
    text-align: center;
  }

  .chart li {
    position: relative;
    grid-row: 1;
  }

  .column {
    display: block;
    border-radius: 2px 2px 0 0;
    background: var(--accent);
  }
</style>
