<!--
@component
The form for a running turn's `UserInputRequest`. Its state is initialized once, so key it by `request`.
-->
<script lang="ts">
  import { untrack } from 'svelte';

  import { formatCost } from '../lib/format';
  import type { UserInputRequest } from '../lib/protocol';
  import ConsentRequest from './ConsentRequest.svelte';
  import EditableList from './EditableList.svelte';

  const BUTTON_LABELS: Record<UserInputRequest['type'], { accept: string; decline: string }> = {
    clarify: { accept: 'Continue', decline: 'Skip' },
    plan: { accept: 'Start the research', decline: 'Cancel' },
    columns: { accept: 'Make the table', decline: 'Cancel' },
    write: { accept: 'Save', decline: 'Don’t save' },
    add_to_about_me: { accept: 'Remember it', decline: 'Don’t remember' },
    follow_link: { accept: 'Open it', decline: 'Don’t open' },
    consent: { accept: 'Send', decline: 'Don’t send' },
  };

  /** `onReply` receives null if the user declines. */
  type Props = { request: UserInputRequest; onReply: (lines: string[] | null) => void };
  let { request, onReply }: Props = $props();
  const proposedLines = untrack(getProposedLines);
  let entries = $state(proposedLines.map((text) => ({ text, isIncluded: true })));
  let clarification = $state('');
  let excludedIds = $state<string[]>([]);
  const includedLines = $derived(
    entries.filter(({ text, isIncluded }) => isIncluded && text.trim()).map(({ text }) => text),
  );
  const isSelectionEmpty = $derived(
    request.type === 'consent'
      ? excludedIds.length === request.attachments.length
      : proposedLines.length > 0 && includedLines.length === 0,
  );

  function getProposedLines(): string[] {
    if (request.type === 'plan') return request.steps;
    return request.type === 'columns' ? request.columns : [];
  }

  function submitReply(event: Event): void {
    event.preventDefault();
    if (request.type === 'clarify') onReply([clarification]);
    else onReply(request.type === 'consent' ? excludedIds : includedLines);
  }
</script>

<form
  class="prompt card stack"
  aria-label="Footnote asks"
  onsubmit={submitReply}
  {@attach (form) => form.scrollIntoView({ block: 'nearest' })}
>
  {#if request.type === 'clarify'}
    <h3 dir="auto"><span role="alert">{request.question}</span></h3>
    <input
      class="field"
      aria-label="Your reply"
      dir="auto"
      bind:value={clarification}
      {@attach (input) => input.focus()}
    />
  {:else if request.type === 'plan'}
    <h3><span role="alert">Here is the plan. Change whatever you like.</span></h3>
    <EditableList bind:entries entryName="step" />
    {const costUsd = $derived(
      request.step_cost_usd === null
        ? null
        : request.step_cost_usd * includedLines.length + (request.report_cost_usd ?? 0),
    )}
    <p class="note">
      Estimated cost: {formatCost(costUsd)}. It stops at your cap of ${request.cost_limit_usd.toFixed(2)}.
    </p>
  {:else if request.type === 'columns'}
    <h3><span role="alert">Which columns should the table have?</span></h3>
    <EditableList bind:entries entryName="column" />
  {:else if request.type === 'write'}
    <h3>
      <span role="alert">
        {request.overwrites_file ? 'Replace this file? What is in it now will be lost.' : 'Save this new file?'}
      </span>
    </h3>
    <p><bdi>{request.path}</bdi></p>
    <textarea class="field" aria-label="Its content" readonly value={request.content}></textarea>
  {:else if request.type === 'add_to_about_me'}
    <h3><span role="alert">Add this to About me?</span></h3>
    <p dir="auto">{request.fact}</p>
    <p class="note">About me goes with every question. You can change it in Settings.</p>
  {:else if request.type === 'follow_link'}
    <h3><span role="alert">Open this link from a page?</span></h3>
    <p><bdi>{request.url}</bdi></p>
    <p class="note">
      The site will see the visit, and the choice of link can hint at what your files or earlier research say.
    </p>
  {:else}
    <ConsentRequest {request} bind:excludedIds />
  {/if}
  <div class="row">
    <button class="button primary" disabled={isSelectionEmpty}>
      {request.type === 'write' && request.overwrites_file ? 'Replace' : BUTTON_LABELS[request.type].accept}
    </button>
    <button type="button" class="button outlined" onclick={() => onReply(null)}>
      {BUTTON_LABELS[request.type].decline}
    </button>
  </div>
</form>

<style>
  form {
    padding: 1rem;
    border-color: var(--accent);
  }

  form :global(h3) {
    font-size: 0.9375rem;
    font-weight: 600;
  }

  textarea {
    height: 9rem;
    padding-block: 0.4rem;
    font: var(--font-size-small) var(--font-mono);
  }
</style>
