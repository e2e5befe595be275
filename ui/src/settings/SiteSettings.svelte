<!-- @component Inputs for the allowlist and the blocklist of sites. -->
<script lang="ts">
  import type { SiteRules } from '../lib/protocol';
  import RequestError from './RequestError.svelte';
  import { SettingsRequest } from './settings-request.svelte';

  const SITE_LISTS: { key: keyof SiteRules; label: string }[] = [
    { key: 'only', label: 'Only these sites' },
    { key: 'never', label: 'Never these sites' },
  ];

  let { siteRules }: { siteRules: SiteRules } = $props();
  const request = new SettingsRequest();

  /** The engine splits `text` into sites. */
  function saveSiteList(key: keyof SiteRules, text: string): void {
    request.updateSettings({ site_rules: { ...siteRules, [key]: [text] } });
  }
</script>

{#each SITE_LISTS as { key, label } (key)}
  <label class="row">
    <span>{label}</span>
    <input
      class="field"
      placeholder="example.org, example.com"
      value={siteRules[key].join(', ')}
      onchange={({ currentTarget }) => saveSiteList(key, currentTarget.value)}
    />
  </label>
{/each}
<RequestError {request} />

<style>
  span {
    width: 7.5rem;
  }

  input {
    flex: 1;
  }
</style>
