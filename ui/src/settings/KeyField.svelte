<!-- @component The input for an API key or, if a key is set, its status. -->
<script lang="ts">
  import Check from '@lucide/svelte/icons/check';
  import TriangleAlert from '@lucide/svelte/icons/triangle-alert';

  import * as backend from '../lib/backend';
  import type { Connection } from '../lib/protocol';
  import WebLink from '../shared/WebLink.svelte';
  import RequestError from './RequestError.svelte';
  import { SettingsRequest } from './settings-request.svelte';

  /** Without `connection`, the engine detects the service from the key's prefix. */
  let { connection }: { connection?: Connection } = $props();
  let key = $state('');
  const service = $derived(connection?.service);
  const label = $derived(service ? `${service.name} key` : 'Key');
  const placeholder = $derived(
    service ? `Paste your ${label}` : 'Paste a key from Anthropic, OpenAI, Gemini or OpenRouter',
  );
  const request = new SettingsRequest();

  async function saveKey(event: Event): Promise<void> {
    event.preventDefault();
    if (request.isPending || !key.trim()) return;
    const isSaved = await request.trackCommand(backend.saveKey(service?.id ?? null, key));
    if (isSaved) key = '';
  }

  /** Pasted text replaces the content of the input and is submitted immediately. */
  function handlePaste(event: ClipboardEvent): void {
    const pastedText = event.clipboardData?.getData('text/plain');
    if (!pastedText || request.isPending) return;
    key = pastedText;
    saveKey(event);
  }
</script>

{#snippet removeButton(serviceId: string)}
  <button
    class="button outlined"
    disabled={request.isPending}
    onclick={() => request.trackCommand(backend.removeKey(serviceId))}
  >
    Remove key
  </button>
{/snippet}

<div class="stack" role="group" aria-label={label}>
  {#if service && connection?.is_key_rejected}
    <div class="row rejected">
      <TriangleAlert size={16} />
      <p role="status">{service.name} no longer accepts this key. Replace it with a new one.</p>
      {#if connection.key_source !== 'environment'}{@render removeButton(service.id)}{/if}
    </div>
  {/if}
  {#if connection?.key_source === 'environment'}
    <p class="note">Your {label} was set outside Footnote, so it cannot be changed here.</p>
  {:else if service && connection && connection.key_source !== 'none' && !connection.is_key_rejected}
    <div class="row">
      <Check size={16} />
      <p role="status">
        Your {label}
        {connection.key_source === 'memory' ? 'is kept until Footnote closes' : 'is saved in this computer’s keychain'}.
      </p>
      {@render removeButton(service.id)}
    </div>
  {:else}
    <form class="row" onsubmit={saveKey}>
      <input
        class="field"
        type="password"
        autocomplete="off"
        aria-label={placeholder}
        aria-invalid={request.errorMessage !== ''}
        {placeholder}
        readonly={request.isPending}
        bind:value={key}
        onpaste={handlePaste}
      />
      <button class="button outlined" disabled={request.isPending || !key.trim()}>
        {request.isPending ? 'Testing…' : 'Test and save'}
      </button>
      {#if service?.key_page_url}<span class="note"><WebLink url={service.key_page_url}>Get a key</WebLink></span>{/if}
    </form>
  {/if}
  <RequestError {request} />
</div>

<style>
  .row :global(svg) {
    color: var(--accent);
  }

  .rejected,
  .rejected :global(svg) {
    color: var(--error);
  }

  p,
  input {
    flex: 1;
  }
</style>
