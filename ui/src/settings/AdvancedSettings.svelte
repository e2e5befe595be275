<!-- @component The auxiliary and fallback models, the order of search engines, and each service's key and base URL. -->
<script lang="ts">
  import ArrowUp from '@lucide/svelte/icons/arrow-up';

  import type { Connection, SettingsView } from '../lib/protocol';
  import ConnectionFields from './ConnectionFields.svelte';
  import ModelPicker from './ModelPicker.svelte';
  import RequestError from './RequestError.svelte';
  import { SettingsRequest } from './settings-request.svelte';

  let { settingsView }: { settingsView: SettingsView } = $props();
  const request = new SettingsRequest();
  let selectedServiceId = $state('');

  /** In the order in which they are tried. */
  const enabledEngineIds = $derived(settingsView.settings.engines);
  const sortedEngines = $derived(
    settingsView.search_engines.toSorted((left, right) => computeRank(left) - computeRank(right)),
  );
  const connections = $derived([
    ...settingsView.providers,
    ...settingsView.search_engines,
    ...settingsView.scholarly_engines,
  ]);
  const configurableConnections = $derived(
    connections.filter(({ service }) => service.is_self_hosted || service.key_requirement !== 'never'),
  );
  const selectedConnection = $derived(connections.find(({ service }) => service.id === selectedServiceId));

  /** Disabled engines rank after all enabled ones. */
  function computeRank({ service }: Connection): number {
    const index = enabledEngineIds.indexOf(service.id);
    return index === -1 ? enabledEngineIds.length : index;
  }

  function listOtherEngineIds(engineId: string): string[] {
    return enabledEngineIds.filter((otherId) => otherId !== engineId);
  }

  function moveEngineToFront(engineId: string): void {
    request.updateSettings({ search_engines: [engineId, ...listOtherEngineIds(engineId)] });
  }

  async function toggleEngine(engineId: string, checkbox: HTMLInputElement): Promise<void> {
    const engineIds = checkbox.checked ? [...enabledEngineIds, engineId] : listOtherEngineIds(engineId);
    const isSaved = await request.updateSettings({ search_engines: engineIds });
    if (!isSaved) checkbox.checked = !checkbox.checked;
  }
</script>

<ModelPicker {settingsView} role="auxiliary_model" label="Helper" emptyLabel="The same model" />
<ModelPicker {settingsView} role="fallback_model" label="Fallback" emptyLabel="None" />
<p class="note">
  A cheaper helper does plans and summaries, and checks each answer. The fallback takes over when the model is down.
</p>

<h4 class="group-heading">Search engines, tried in this order</h4>
{#if settingsView.is_search_overridden}
  <p class="note">The search engine was set outside Footnote, so it cannot be changed here.</p>
{/if}
<ol class="plain-list">
  {#each sortedEngines as { service, is_ready, is_key_rejected } (service.id)}
    <li class="row">
      <label class="row">
        <input
          type="checkbox"
          checked={enabledEngineIds.includes(service.id)}
          disabled={settingsView.is_search_overridden || !is_ready}
          onchange={({ currentTarget }) => toggleEngine(service.id, currentTarget)}
        />
        {service.name}
      </label>
      {#if !is_ready}
        <button class="link note" onclick={() => (selectedServiceId = service.id)}>Set up {service.name}</button>
      {:else if is_key_rejected}
        <button class="link note" onclick={() => (selectedServiceId = service.id)}>Key rejected: replace it</button>
      {:else if enabledEngineIds.indexOf(service.id) > 0}
        <button class="button" aria-label="Try {service.name} first" onclick={() => moveEngineToFront(service.id)}>
          <ArrowUp size={14} />
        </button>
      {/if}
    </li>
  {/each}
</ol>
<RequestError {request} />

<h4 class="group-heading">Keys and addresses</h4>
<select class="field" aria-label="Service" bind:value={selectedServiceId}>
  <option value="">Choose a service</option>
  {#each configurableConnections as { service } (service.id)}
    <option value={service.id}>{service.name}</option>
  {/each}
</select>
{#if selectedConnection}
  {#key selectedServiceId}
    <div class="stack" {@attach (container) => container.scrollIntoView({ block: 'nearest' })}>
      <ConnectionFields connection={selectedConnection} />
    </div>
  {/key}
{/if}

<style>
  li {
    height: 2rem;
  }

  h4 {
    margin-top: 0.5rem;
  }
</style>
