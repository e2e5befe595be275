<!-- @component The fields of one service: its base URL if it is self-hosted, and its key if it accepts one. -->
<script lang="ts">
  import type { Connection } from '../lib/protocol';
  import KeyField from './KeyField.svelte';
  import RequestError from './RequestError.svelte';
  import { SettingsRequest } from './settings-request.svelte';

  let { connection }: { connection: Connection } = $props();
  const service = $derived(connection.service);
  const request = new SettingsRequest();

  function saveBaseUrl(url: string): void {
    request.updateSettings({ base_url: { service: service.id, base_url: url } });
  }
</script>

<p class="note">{service.terms}</p>
{#if service.is_self_hosted}
  <input
    class="field"
    aria-label="{service.name} address"
    placeholder="Its address"
    value={connection.base_url}
    onchange={({ currentTarget }) => saveBaseUrl(currentTarget.value)}
  />
  <RequestError {request} />
{/if}
{#if service.key_requirement !== 'never' && connection.base_url}<KeyField {connection} />{/if}
