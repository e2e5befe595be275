<!-- @component The modal settings dialog. Each control saves its change immediately. -->
<script lang="ts">
  import type { SettingsView } from '../lib/protocol';
  import { preferences, type Theme } from '../state/preferences.svelte';
  import { settings } from '../state/settings.svelte';
  import AdvancedSettings from './AdvancedSettings.svelte';
  import BackupSettings from './BackupSettings.svelte';
  import ConsentSettings from './ConsentSettings.svelte';
  import DoctorSettings from './DoctorSettings.svelte';
  import LimitSettings from './LimitSettings.svelte';
  import MemorySettings from './MemorySettings.svelte';
  import ModelSettings from './ModelSettings.svelte';
  import RadioGroup from './RadioGroup.svelte';
  import SiteSettings from './SiteSettings.svelte';

  const THEME_OPTIONS: { id: Theme; name: string }[] = [
    { id: 'system', name: 'Like my computer' },
    { id: 'light', name: 'Light' },
    { id: 'dark', name: 'Dark' },
  ];

  let { settingsView }: { settingsView: SettingsView } = $props();
  let dialog: HTMLDialogElement;
  let isAdvancedOpen = $state(false);

  $effect(() => {
    dialog.showModal();
    // Focuses the key input, because most users open the dialog to paste a key.
    dialog.querySelector<HTMLElement>('section:first-child input')?.focus();
  });
</script>

<dialog bind:this={dialog} class="card" aria-labelledby="settings-title" onclose={settings.closeDialog}>
  <h2 id="settings-title">Settings</h2>
  <div class="sections">
    <section>
      <h3>AI for written answers</h3>
      <ModelSettings {settingsView} />
    </section>
    <section>
      <h3>Connections</h3>
      <DoctorSettings />
    </section>
    <section>
      <h3>Spending and limits</h3>
      <LimitSettings {settingsView} />
    </section>
    <section>
      <h3>Memory</h3>
      <MemorySettings {settingsView} />
    </section>
    <section>
      <h3>Files that may be sent</h3>
      <ConsentSettings />
    </section>
    <section>
      <h3>Sites</h3>
      <SiteSettings siteRules={settingsView.settings.sites} />
    </section>
    <section>
      <h3>Backups</h3>
      <BackupSettings />
    </section>
    <section>
      <h3>Appearance</h3>
      <RadioGroup
        label="Appearance"
        options={THEME_OPTIONS}
        bind:selectedId={() => preferences.values.theme, (theme) => preferences.setValue('theme', theme)}
      />
    </section>
    <section>
      <details bind:open={isAdvancedOpen}>
        <summary>Advanced</summary>
        {#if isAdvancedOpen}<div class="stack"><AdvancedSettings {settingsView} /></div>{/if}
      </details>
    </section>
  </div>
  <footer><button class="button primary" onclick={() => dialog.close()}>Done</button></footer>
</dialog>

<style>
  dialog {
    width: 37rem;
    padding: 0;
    border-radius: 12px;
    box-shadow: var(--shadow);
  }

  dialog[open] {
    display: flex;
    flex-direction: column;
  }

  h2,
  footer {
    padding: 0.85rem 1.5rem;
  }

  h2 {
    font: 600 1.35rem var(--font-serif);
  }

  .sections {
    padding-inline: 1.5rem;
    overflow-y: auto;
    border-block: 1px solid var(--border);
  }

  section {
    display: grid;
    grid-template-columns: 100%;
    gap: 0.55rem;
    padding-block: 1rem;
  }

  section + section {
    border-top: 1px solid var(--border);
  }

  h3 {
    font-size: 0.9375rem;
    font-weight: 600;
  }

  footer {
    text-align: end;
  }
</style>
