<!-- @component The list of which attachments may be sent to which hosts, each with a button to withdraw it. -->
<script lang="ts">
  import * as backend from '../lib/backend';
  import { toAppError } from '../lib/errors';
  import type { ConsentGrant } from '../lib/protocol';

  /** Null until the first response. */
  let grants = $state.raw<ConsentGrant[] | null>(null);
  let errorMessage = $state('');

  /** Reloads `grants` after `pendingChange` has resolved. */
  async function loadGrants(pendingChange?: Promise<unknown>): Promise<void> {
    try {
      await pendingChange;
      grants = await backend.listConsentGrants();
      errorMessage = '';
    } catch (error) {
      errorMessage = toAppError(error).message;
    }
  }

  loadGrants();
</script>

{#if grants?.length}
  <ul class="plain-list" aria-label="Files that may be sent">
    {#each grants as { attachment_id, attachment_name, host } (`${attachment_id} ${host} ${attachment_name}`)}
      <li>
        <span><bdi>{attachment_name}</bdi> <span class="note">to {host}</span></span>
        <button
          class="button outlined"
          aria-label="Withdraw {attachment_name} from {host}"
          onclick={() => loadGrants(backend.withdrawConsent(attachment_id, host))}
        >
          Withdraw
        </button>
      </li>
    {/each}
  </ul>
  <p class="note">Withdrawing stops further requests. It cannot take back what was sent.</p>
{:else if grants}
  <p class="note">None. Footnote asks before text from a file leaves this computer.</p>
{/if}
{#if errorMessage}<p role="alert">{errorMessage}</p>{/if}

<style>
  ul {
    display: grid;
    gap: 0.35rem;
  }

  li {
    display: grid;
    grid-template-columns: minmax(0, 1fr) auto;
    gap: 0.75rem;
    align-items: center;
    overflow-wrap: anywhere;
  }
</style>
