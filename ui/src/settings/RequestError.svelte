<!--
@component
The error of a `SettingsRequest`. After a keychain error it offers to use the key for this session only.
-->
<script lang="ts">
  import * as backend from '../lib/backend';
  import type { SettingsRequest } from './settings-request.svelte';

  let { request, onKeyKept }: { request: SettingsRequest; onKeyKept?: () => void } = $props();

  async function keepKey(): Promise<void> {
    if (await request.trackCommand(backend.useValidatedKey())) onKeyKept?.();
  }
</script>

{#if request.errorMessage}
  <p class="error-text" role="alert">{request.errorMessage}</p>
  {#if request.isKeychainError}
    <p>
      <button class="button outlined" onclick={keepKey}> Keep the key until Footnote closes </button>
    </p>
  {/if}
{/if}
