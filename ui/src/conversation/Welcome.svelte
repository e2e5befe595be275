<!-- @component The screen of an empty chat: the question box, example questions and a privacy note. -->
<script lang="ts">
  import BookOpen from '@lucide/svelte/icons/book-open';
  import Search from '@lucide/svelte/icons/search';

  import type { Connection, SettingsView } from '../lib/protocol';
  import type { ChatState } from '../state/chat.svelte';
  import { historyState } from '../state/history.svelte';
  import { settings } from '../state/settings.svelte';
  import QuestionBox from './QuestionBox.svelte';

  const EXAMPLE_QUESTIONS = [
    'Why do leaves change colour in autumn?',
    'How much sleep do teenagers need?',
    'Do heat pumps work in very cold weather?',
  ];
  /** An example that is answered from the user guide, without network access. */
  const GUIDE_QUESTION = 'How do I check where a sentence comes from?';

  let { chat, settingsView }: { chat: ChatState; settingsView: SettingsView } = $props();
  const project = $derived(historyState.findProject(chat.projectId));
  const isQuotesMode = $derived((chat.mode ?? settingsView.mode) === 'quotes');
  const searchEngineName = $derived(findServiceName(settingsView.search_engines, settingsView.settings.engines[0]));
  const providerName = $derived(findServiceName(settingsView.providers, settingsView.settings.model?.provider));

  function findServiceName(connections: Connection[], serviceId: string | undefined): string | undefined {
    return connections.find(({ service }) => service.id === serviceId)?.service.name;
  }

  function askGuideQuestion(): void {
    chat.askQuestion(GUIDE_QUESTION, { attachments: [{ type: 'guide' }], no_web: true, mode: 'quotes' });
  }
</script>

<div class="welcome">
  <h1>What would you like to find out?</h1>
  <p class="tagline">
    {project
      ? `In the project “${project.name}”, with its files.`
      : 'Footnote reads the web for you, and shows where each answer comes from.'}
  </p>
  <QuestionBox {chat} placeholder="Ask a question" />

  <ul class="plain-list" aria-label="Examples">
    {#each project ? [] : EXAMPLE_QUESTIONS as question (question)}
      <li>
        <button class="button" disabled={chat.isBusy} onclick={() => chat.askQuestion(question)}>
          <Search size={15} />
          {question}
        </button>
      </li>
    {/each}
    <li>
      <button class="button" disabled={chat.isBusy} onclick={askGuideQuestion}>
        <BookOpen size={15} />
        {GUIDE_QUESTION}
      </button>
    </li>
  </ul>

  <div class="note privacy-note">
    <label class="row">
      <input type="checkbox" bind:checked={chat.isPrivate} /> Private: keep this conversation out of the history
    </label>
    {#if !chat.isWebEnabled}
      <p>
        The web is off.
        {isQuotesMode
          ? 'Nothing leaves this computer.'
          : `Your question goes to ${providerName}. Footnote asks before a file leaves this computer.`}
      </p>
    {:else if isQuotesMode}
      <p>Your question goes to the search engine {searchEngineName}, and Footnote opens the pages that it finds.</p>
      {#if !settingsView.settings.model}
        <p>
          For now, answers are quotes from those pages.
          <button class="link" onclick={settings.openDialog}>Connect an AI for written answers</button>
        </p>
      {/if}
    {:else}
      <p>
        Your question goes to {providerName}. Its search words go to {searchEngineName}, and Footnote opens the pages
        found.
      </p>
    {/if}
  </div>
</div>

<style>
  .welcome {
    margin-block: auto;
    padding: 2rem var(--content-margin) 3rem;
    overflow-y: auto;
  }

  h1 {
    font: 550 2.1rem/1.2 var(--font-serif);
    letter-spacing: -0.01em;
  }

  .tagline {
    margin-block: 0.5rem 1.5rem;
    color: var(--text-muted);
    font-size: 0.9375rem;
  }

  ul {
    margin-block: 1rem 1.5rem;
  }

  li .button {
    gap: 0.6rem;
    font: inherit;
  }

  .privacy-note {
    display: grid;
    gap: 0.25rem;
    padding-top: 1.25rem;
    border-top: 1px solid var(--border);
  }
</style>
