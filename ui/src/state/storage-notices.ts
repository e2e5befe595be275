// Display of the engine's notices about repaired or unreadable stored data.

import * as backend from '../lib/backend';
import { toast } from './toast.svelte';

/** Shows the pending notices, if any, in one toast. Call it after reading the history, which can produce them. */
export async function showStorageNotices(): Promise<void> {
  const notices = await backend.takeStorageNotices().catch(() => []);
  if (notices.length > 0) toast.showError({ code: 'storage', message: notices.join(' ') });
}
