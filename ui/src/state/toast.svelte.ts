// State of the toast, which shows the result of the user's last action.

import { toAppError } from '../lib/errors';

export const TOAST_DURATION_MS = 6000;

class ToastState {
  message = $state.raw<{ text: string; isError: boolean; onUndo?: () => void } | null>(null);
  #timeoutId: number | undefined;

  /** Shows `text` for `TOAST_DURATION_MS`, with an Undo button if `onUndo` is given. */
  showConfirmation(text: string, onUndo?: () => void): void {
    this.dismissMessage();
    this.message = { text, isError: false, onUndo };
    this.#timeoutId = window.setTimeout(this.dismissMessage, TOAST_DURATION_MS);
  }

  /** Shows the message of `error` until it is dismissed or replaced. */
  showError = (error: unknown): void => {
    this.dismissMessage();
    this.message = { text: toAppError(error).message, isError: true };
  };

  dismissMessage = (): void => {
    window.clearTimeout(this.#timeoutId);
    this.message = null;
  };
}

export const toast = new ToastState();
