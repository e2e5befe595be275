<!-- @component The main model, and the ways to connect a provider: OAuth, a local server or an API key. -->
<script lang="ts">
  import * as backend from '../lib/backend';
  import type { Connection, SettingsView } from '../lib/protocol';
  import KeyField from './KeyField.svelte';
  import ModelPicker from './ModelPicker.svelte';
  import RequestError from './RequestError.svelte';
  import { SettingsRequest } from './settings-request.svelte';

  let { settingsView }: { settingsView: SettingsView } = $props();
  const signInRequest = new SettingsRequest();
  const localModelRequest = new SettingsRequest();
  const activeConnection = $derived(
    settingsView.providers.find(({ service }) => service.id === settingsView.settings.model?.provider),
  );

  function isConfigured({ key_source, service, base_url }: Connection): boolean {
    return key_source !== 'none' || (service.id === 'custom' && Boolean(base_url));
  }
</script>

{#snippet connectionOptions()}
  <div class="row">
    <button class="button outlined" onclick={() => signInRequest.trackCommand(backend.signInWithOauth())}>
      Sign in with OpenRouter
    </button>
    <p class="note" role="status">
      {signInRequest.isPending
        ? 'Finish signing in in your browser, where Footnote is called “localhost”.'
        : 'Many AIs from one account. A few cents a question. Its approval page calls Footnote “localhost”.'}
    </p>
  </div>
  <RequestError request={signInRequest} />
  <div class="row">
    <button
      class="button outlined"
      disabled={localModelRequest.isPending}
      onclick={() => localModelRequest.trackCommand(backend.useLocalModel())}
    >
      Use a model on this computer
    </button>
    <p class="note">Free and private, but slower. Needs Ollama or LM Studio.</p>
  </div>
  <RequestError request={localModelRequest} />
  <KeyField />
  <p class="note">
    With a key you pay its maker a few cents a question. A ChatGPT or Claude subscription is not a key.
  </p>
{/snippet}

{#if activeConnection}
  <ModelPicker {settingsView} role="model" label="Model" emptyLabel="None: quotes only" />
  {#if activeConnection.key_source !== 'none' || !activeConnection.is_ready}
    <KeyField connection={activeConnection} />
  {/if}
  {#if !settingsView.is_provider_overridden}
    {#key activeConnection.service.id}
      <details>
        <summary>Connect another AI</summary>
        <div class="stack">{@render connectionOptions()}</div>
      </details>
    {/key}
  {/if}
{:else}
  {@render connectionOptions()}
  {#if settingsView.providers.some(isConfigured)}
    <ModelPicker {settingsView} role="model" label="Model" emptyLabel="None: quotes only" />
  {/if}
{/if}
