<!-- @component Selects the research mode of the next question. -->
<script lang="ts">
  import type { Mode } from '../lib/protocol';
  import { settings } from '../state/settings.svelte';
  import { formatModeOption, PRIMARY_MODE_OPTIONS, SECONDARY_MODE_OPTIONS } from './mode-options';

  let { mode = $bindable(), isWebEnabled }: { mode: Mode | undefined; isWebEnabled: boolean } = $props();
  const model = $derived(settings.view?.settings.model ?? null);
  const helper = $derived(settings.view?.settings.helper ?? null);
  const searchPriceUsd = $derived(isWebEnabled ? (settings.view?.search_price_usd ?? 0) : 0);
  // Without a model, the default option is already Quotes.
  const secondaryOptions = $derived(SECONDARY_MODE_OPTIONS.filter((option) => model || option.mode !== 'quotes'));
</script>

<select class="button" aria-label="How to research" bind:value={mode}>
  {#each PRIMARY_MODE_OPTIONS as option (option.name)}
    <option value={option.mode}>{formatModeOption(option, { model, helper }, searchPriceUsd)}</option>
  {/each}
  <optgroup label="More">
    {#each secondaryOptions as option (option.name)}
      <option value={option.mode}>{formatModeOption(option, { model, helper }, searchPriceUsd)}</option>
    {/each}
  </optgroup>
</select>

<style>
  select {
    max-width: 12.5rem;
  }
</style>
