<!-- @component The text and the choice of attachments of a request for consent to send attachments to one host. -->
<script lang="ts">
  import type { RecipientKind, UserInputRequest } from '../lib/protocol';

  const EXPLANATIONS: Record<RecipientKind, { purpose: string; refusal: string }> = {
    model: {
      purpose: 'The AI runs on their computers. It would get passages, file names and earlier answers based on them.',
      refusal: 'If you decline, none of that is sent there.',
    },
    search_engine: {
      purpose: 'The AI wants to search the web, and its search words may come from what it read.',
      refusal: 'If you decline, it answers without searching.',
    },
    weather: {
      purpose: 'The AI wants to look up the weather, and the place may come from what it read.',
      refusal: 'If you decline, it answers without the weather.',
    },
  };

  /** `excludedIds` are the ids of the attachments that the user has unchecked. */
  type Props = { request: Extract<UserInputRequest, { type: 'consent' }>; excludedIds: string[] };
  let { request, excludedIds = $bindable() }: Props = $props();
  const hasChoice = $derived(request.attachments.length > 1);
  const { purpose, refusal } = $derived(EXPLANATIONS[request.recipient_kind]);

  function setIncluded(id: string, isIncluded: boolean): void {
    excludedIds = isIncluded ? excludedIds.filter((otherId) => otherId !== id) : [...excludedIds, id];
  }
</script>

<h3>
  <span role="alert">Send text from {hasChoice ? 'these' : 'this'} to {request.service_name} ({request.host})?</span>
</h3>
<ul class="plain-list chips" aria-label="What would be sent">
  {#each request.attachments as { id, name, kind } (id)}
    <li title={name}>
      {#if hasChoice}
        <input
          type="checkbox"
          aria-label="Send {name}"
          checked={!excludedIds.includes(id)}
          onchange={(event) => setIncluded(id, event.currentTarget.checked)}
        />
      {/if}
      <bdi class="truncate">{name}</bdi>
      {#if kind === 'directory'}<span class="note">(folder)</span>{/if}
    </li>
  {/each}
</ul>
{#if request.attachments.some(({ kind }) => kind === 'directory')}
  <p>Allowing a folder allows every file in it and in its subfolders, including files that are added later.</p>
{/if}
{#if request.has_recalled_text}
  <p>The AI looked through your earlier research, and found something that you attached to another conversation.</p>
{/if}
<p>{purpose}</p>
<p class="note">{refusal} If you agree, you can withdraw it in Settings.</p>

<style>
  li .note {
    flex: none;
  }
</style>
