// The download of the OCR models. It is shared by every view that offers it, and outlasts them.

import * as backend from '../lib/backend';
import { toAppError } from '../lib/errors';

class OcrDownloadState {
  /** From 0 to 1, or null unless a download is running. */
  progress = $state<number | null>(null);
  /** Empty if there is no error. */
  errorMessage = $state('');
  /** Whether a download has succeeded since the window opened. */
  isInstalled = $state(false);

  /** Resolves to true once the models are installed, and never rejects. */
  async downloadModels(): Promise<boolean> {
    this.progress = 0;
    this.errorMessage = '';
    try {
      // A message can arrive after the command has returned.
      await backend.downloadOcrModels((fraction) => (this.progress = this.progress === null ? null : fraction));
      this.isInstalled = true;
      return true;
    } catch (error) {
      this.errorMessage = toAppError(error).message;
      return false;
    } finally {
      this.progress = null;
    }
  }
}

export const ocrDownload = new OcrDownloadState();
