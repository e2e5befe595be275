// The pending and error state of a settings change, for display beside the control that made it.

import * as backend from '../lib/backend';
import { toAppError } from '../lib/errors';
import type { SettingsPatch, SettingsView } from '../lib/protocol';
import { settings } from '../state/settings.svelte';

export class SettingsRequest {
  isPending = $state(false);
  /** Empty if there is no error. */
  errorMessage = $state('');
  /** True if the key was valid but could not be stored in the keychain. */
  isKeychainError = $state(false);

  /** Resolves to true if `patch` was saved. */
  updateSettings(patch: SettingsPatch): Promise<boolean> {
    return this.trackCommand(backend.updateSettings(patch));
  }

  /** Awaits `command` and stores the settings that it returns. Resolves to true on success, and never rejects. */
  async trackCommand(command: Promise<SettingsView>): Promise<boolean> {
    this.isPending = true;
    this.errorMessage = '';
    try {
      settings.view = await command;
      return true;
    } catch (error) {
      const { code, message } = toAppError(error);
      this.errorMessage = message;
      this.isKeychainError = code === 'keychain';
      return false;
    } finally {
      this.isPending = false;
    }
  }
}
