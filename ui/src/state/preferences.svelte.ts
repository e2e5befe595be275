// Window preferences, which the shell persists in `window.json`.

import { type ExportOptions, parseExportOptions } from '../export/export-options';
import * as backend from '../lib/backend';
import { toast } from './toast.svelte';

export const MIN_ZOOM = 0.7;
export const MAX_ZOOM = 2;
/** The key in `drafts` of a conversation that has no ID yet. */
export const NEW_CONVERSATION_KEY = '';

export type Theme = 'system' | 'light' | 'dark';

/** The property names are the keys of `window.json`. */
interface PreferenceValues {
  theme: Theme;
  /** Whether the side pane is visible. */
  sidePane: boolean;
  zoom: number;
  /** The ID of the conversation to reopen at launch. */
  conversation: string | null;
  /** IDs whose deletion can still be undone. Persisted, so that closing the window does not cancel the deletion. */
  deleting: string[];
  /** Unsent question text by conversation ID. */
  drafts: Record<string, string>;
  /** The last choices in the export dialog. */
  exportOptions: ExportOptions;
}

/** Users can edit the file, so each missing or invalid value is replaced with its default. */
function parsePreferences(storedValues: Record<string, unknown>): PreferenceValues {
  const { theme, sidePane, zoom, conversation, deleting, drafts } = storedValues;
  return {
    theme: theme === 'light' || theme === 'dark' ? theme : 'system',
    sidePane: sidePane !== false,
    zoom: typeof zoom === 'number' && zoom >= MIN_ZOOM && zoom <= MAX_ZOOM ? zoom : 1,
    conversation: typeof conversation === 'string' ? conversation : null,
    deleting: Array.isArray(deleting) ? deleting.filter((id) => typeof id === 'string') : [],
    drafts: Object.fromEntries(Object.entries(drafts ?? {}).filter(([, text]) => typeof text === 'string')),
    exportOptions: parseExportOptions(storedValues.exportOptions),
  };
}

class PreferencesState {
  values = $state(parsePreferences({}));
  #saveQueue = Promise.resolve();

  async loadValues(): Promise<void> {
    // An unusable data directory is reported by the next step of startup, which opens the engine.
    this.values = parsePreferences(await backend.getPreferences().catch(() => ({})));
  }

  setValue<Key extends keyof PreferenceValues>(key: Key, value: PreferenceValues[Key]): void {
    if (this.values[key] === value) return;
    this.values[key] = value;
    // Writes are sequential, because with concurrent commands an older value could overwrite a newer one.
    this.#saveQueue = this.#saveQueue.then(() => backend.setPreference(key, value)).catch(toast.showError);
  }

  getDraft(conversationId: string): string {
    return this.values.drafts[conversationId] ?? '';
  }

  /** An empty `text` removes the draft. */
  saveDraft(conversationId: string, text: string): void {
    if (this.getDraft(conversationId) === text) return;
    const entries = Object.entries({ ...this.values.drafts, [conversationId]: text });
    this.setValue('drafts', Object.fromEntries(entries.filter(([, draft]) => draft)));
  }
}

export const preferences = new PreferencesState();
