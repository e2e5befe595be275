<!--
@component
The menu for retrying a turn: edited, refreshed, in another mode, with another model or without a source.
-->
<script lang="ts">
  import RefreshCw from '@lucide/svelte/icons/refresh-cw';

  import * as backend from '../lib/backend';
  import type { Mode, ModelChoice, Turn } from '../lib/protocol';
  import Menu, { type MenuEntry } from '../shared/Menu.svelte';
  import type { AskOptions, ChatState } from '../state/chat.svelte';
  import { settings } from '../state/settings.svelte';

  const RETRY_MODES: { mode: Mode; name: string }[] = [
    { mode: 'quick', name: 'Quick' },
    { mode: 'deep', name: 'Deep' },
    { mode: 'table', name: 'As a table' },
    { mode: 'quotes', name: 'Quotes only' },
  ];
  const MAX_SECTION_ENTRIES = 5;
  const MAX_LABEL_LENGTH = 45;

  let { chat, turn }: { chat: ChatState; turn: Turn } = $props();
  let providerModels = $state.raw<ModelChoice[]>([]);
  const userSettings = $derived(settings.view?.settings);

  const otherModes = $derived(userSettings?.model ? RETRY_MODES.filter(({ mode }) => mode !== turn.mode) : []);
  const candidateModels = $derived(
    userSettings?.fallback ? [userSettings.fallback, ...providerModels] : providerModels,
  );
  const otherModels = $derived(candidateModels.filter(({ name, id }) => (name || id) !== turn.model));
  const citedSources = $derived(turn.sources.filter(({ n }) => turn.cited.includes(n)));

  const modeEntries = $derived(otherModes.map(({ mode, name }) => createRetryEntry(name, { mode })));
  const modelEntries = $derived(otherModels.map((model) => createRetryEntry(model.name || model.id, { model })));
  const sourceEntries = $derived(
    citedSources.map(({ n, title, url }) => createRetryEntry(`${n}. ${title}`, { excluded_url: url })),
  );
  const entries = $derived([
    { label: 'Edit the question', action: () => chat.editQuestion(turn.question) },
    ...(turn.web ? [createRetryEntry('Check again', { refresh: true })] : []),
    ...createSection('In another mode', modeEntries),
    ...createSection('Without a source', sourceEntries),
    // Last, because the models load after the menu opens and would move later entries under the pointer.
    ...createSection('With another model', modelEntries),
  ]);

  function createRetryEntry(label: string, options: AskOptions): MenuEntry {
    return { label: label.slice(0, MAX_LABEL_LENGTH), action: () => chat.retryTurn(turn, options) };
  }

  function createSection(heading: string, entries: MenuEntry[]): MenuEntry[] {
    return entries.length > 0 ? [{ label: heading }, ...entries.slice(0, MAX_SECTION_ENTRIES)] : [];
  }

  async function loadProviderModels(): Promise<void> {
    if (!userSettings?.model) return;
    // An error is ignored: the other entries of the menu do not depend on this list.
    providerModels = await backend.listModels(userSettings.model.provider).catch(() => providerModels);
  }
</script>

<Menu {entries} disabled={chat.isBusy} onOpen={loadProviderModels}><RefreshCw size={15} /> Retry</Menu>
