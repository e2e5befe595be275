<!-- @component Selects a provider and one of its models for `role`. -->
<script lang="ts">
  import * as backend from '../lib/backend';
  import { toAppError } from '../lib/errors';
  import type { ModelChoice, SettingsPatch, SettingsView } from '../lib/protocol';
  import RequestError from './RequestError.svelte';
  import { SettingsRequest } from './settings-request.svelte';

  /** The field of `UserSettings` that stores the model of each role. A role is a key of `SettingsPatch`. */
  const SETTINGS_FIELDS = { model: 'model', auxiliary_model: 'helper', fallback_model: 'fallback' } as const;
  const TYPICAL_INPUT_TOKENS = 5000;
  const TYPICAL_OUTPUT_TOKENS = 600;

  /** `emptyLabel` is the label of the option that clears the model. */
  type Props = { settingsView: SettingsView; role: keyof typeof SETTINGS_FIELDS; label: string; emptyLabel: string };
  let { settingsView, role, label, emptyLabel }: Props = $props();
  const request = new SettingsRequest();
  const savedModel = $derived(settingsView.settings[SETTINGS_FIELDS[role]]);
  // A separate derived value, so that the user's selection is reset only when the saved provider changes.
  const savedProviderId = $derived(savedModel?.provider ?? '');
  let providerId = $derived(savedProviderId);
  let providerModels = $state.raw<ModelChoice[]>([]);
  const selectedModel = $derived(savedModel?.provider === providerId ? savedModel : null);
  const models = $derived(
    selectedModel && !providerModels.some(({ id }) => id === selectedModel.id)
      ? [selectedModel, ...providerModels]
      : providerModels,
  );

  function saveModel(model: ModelChoice | null): void {
    request.updateSettings({ [role]: model } as SettingsPatch);
  }

  function handleProviderChange(): void {
    if (!providerId) saveModel(null);
  }

  function formatModelOption({ name, id, price }: ModelChoice): string {
    // Prices are in dollars per million tokens.
    const cents = price && (price.input * TYPICAL_INPUT_TOKENS + price.output * TYPICAL_OUTPUT_TOKENS) / 10_000;
    if (!cents) return name || id;
    const estimate = cents < 0.1 ? 'under 0.1' : `about ${Number(cents.toPrecision(1))}`;
    return `${name || id} (${estimate}¢ a question)`;
  }

  $effect(() => {
    providerModels = [];
    request.errorMessage = '';
    if (!providerId) return;
    let isStale = false;
    backend.listModels(providerId).then(
      (results) => {
        if (!isStale) providerModels = results;
      },
      (error) => {
        if (!isStale) request.errorMessage = toAppError(error).message;
      },
    );
    return () => (isStale = true);
  });
</script>

<div class="row" role="group" aria-label={label}>
  <span>{label}</span>
  <select
    class="field"
    aria-label="{label}: service"
    disabled={role === 'model' && settingsView.is_provider_overridden}
    bind:value={providerId}
    onchange={handleProviderChange}
  >
    <option value="">{emptyLabel}</option>
    {#each settingsView.providers.filter(({ is_ready }) => is_ready) as { service } (service.id)}
      <option value={service.id}>{service.name}</option>
    {/each}
  </select>
  {#if providerId}
    <select
      class="field model"
      aria-label="{label}: model"
      disabled={role === 'model' && settingsView.is_model_overridden}
      value={selectedModel?.id ?? ''}
      onchange={({ currentTarget }) => saveModel(models.find(({ id }) => id === currentTarget.value) ?? null)}
    >
      {#if !selectedModel}<option value="" disabled>Choose a model</option>{/if}
      {#each models as model (model.id)}<option value={model.id}>{formatModelOption(model)}</option>{/each}
    </select>
  {/if}
</div>
<RequestError {request} />

<style>
  span {
    min-width: 3.6rem;
  }

  .model {
    flex: 1;
    width: 0;
  }
</style>
