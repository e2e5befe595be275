<!-- @component Buttons to create and restore a backup, and the status of the last operation. -->
<script lang="ts">
  import * as backend from '../lib/backend';
  import { toAppError } from '../lib/errors';
  import { formatCount } from '../lib/format';
  import { settings } from '../state/settings.svelte';
  import { workspace } from '../state/workspace.svelte';

  let statusText = $state('');

  /** `operation` resolves to the status text, which is empty if the user canceled. */
  async function runOperation(operation: () => Promise<string>): Promise<void> {
    statusText = 'Working…';
    statusText = await operation().catch((error) => toAppError(error).message);
  }

  async function createBackup(): Promise<string> {
    const path = await backend.createBackup();
    return path ? `Saved as ${path}` : '';
  }

  async function restoreBackup(): Promise<string> {
    const report = await backend.restoreBackup().finally(() => workspace.reloadHistory());
    settings.refreshView();
    if (!report) return '';
    return [`${formatCount(report.conversation_count, 'conversation')} restored.`, ...report.details].join(' ');
  }
</script>

<div class="row">
  <button class="button outlined" onclick={() => runOperation(createBackup)}>Back up</button>
  <button class="button outlined" onclick={() => runOperation(restoreBackup)}>Restore</button>
  <p class="note" role="status">
    {statusText || 'Everything but your keys and permissions to send files, as one file. Restoring removes nothing.'}
  </p>
</div>
