// The engine's settings as last loaded, and the visibility of the settings dialog.

import * as backend from '../lib/backend';
import type { SettingsView } from '../lib/protocol';
import { toast } from './toast.svelte';

class SettingsState {
  /** Null until the engine has opened. */
  view = $state.raw<SettingsView | null>(null);
  isDialogOpen = $state(false);
  #onModelConnected?: () => void;

  /** `view` becomes stale without user action: a turn adds to the spending and can replace a retired model. */
  refreshView(): void {
    backend.getSettings().then((view) => (this.view = view), toast.showError);
  }

  openDialog = (): void => {
    this.isDialogOpen = true;
    this.refreshView();
  };

  /** Opens the dialog, and calls `onModelConnected` if a model is connected when it closes. */
  requestModelConnection(onModelConnected: () => void): void {
    this.openDialog();
    this.#onModelConnected = onModelConnected;
  }

  closeDialog = (): void => {
    this.isDialogOpen = false;
    if (this.view?.mode !== 'quotes') this.#onModelConnected?.();
    this.#onModelConnected = undefined;
  };
}

export const settings = new SettingsState();
