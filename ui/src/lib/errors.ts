// Conversion of rejected IPC calls to `AppError`.

import type { AppError } from './protocol';

/** Commands reject with an `AppError`, but Tauri's own failures (such as an invalid argument) are plain strings. */
export function toAppError(error: unknown): AppError {
  if (typeof error === 'object' && error !== null && 'code' in error && 'message' in error) return error as AppError;
  return { code: 'service', message: `Something went wrong inside Footnote (${error}). Try again, or restart it.` };
}
