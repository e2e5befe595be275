<!-- @component One turn: its question, progress, answer, notices, error and actions. -->
<script lang="ts">
  import Answer from '../answer/Answer.svelte';
  import EditButton from '../editor/EditButton.svelte';
  import EditNotice from '../editor/EditNotice.svelte';
  import EditorPanel from '../editor/EditorPanel.svelte';
  import type { Turn } from '../lib/protocol';
  import AttachmentChip from '../shared/AttachmentChip.svelte';
  import type { ChatState } from '../state/chat.svelte';
  import { pane } from '../state/pane.svelte';
  import AnswerSummary from './AnswerSummary.svelte';
  import ErrorNotice from './ErrorNotice.svelte';
  import EvidenceDiff from './EvidenceDiff.svelte';
  import { summarizeFailedFiles } from './failed-files';
  import InputRequestCard from './InputRequestCard.svelte';
  import Plan from './Plan.svelte';
  import Repairs from './Repairs.svelte';
  import TurnActions from './TurnActions.svelte';
  import TurnNotice from './TurnNotice.svelte';

  /** A longer question is usually pasted text, and is displayed in a smaller font. */
  const MAX_HEADLINE_LENGTH = 160;
  /** The actions below a longer answer are out of view, so it has an Edit button at its start too. */
  const MAX_SHORT_ANSWER_BLOCKS = 6;

  let { chat, conversationId, turn }: { chat: ChatState; conversationId: string; turn: Turn } = $props();
  let repairList = $state<ReturnType<typeof Repairs>>();

  const isRunning = $derived(turn.status === 'running');
  const isLatestTurn = $derived(turn.index === chat.turns.length - 1);
  const hasAnswer = $derived(turn.answer.length > 0);
  const editSession = $derived(chat.edits.sessions.get(turn.index));
  const failedFileGroups = $derived(summarizeFailedFiles(turn.unread));
  /** The most recent earlier turn that has the same question and at least one claim. */
  const previousTurn = $derived(
    chat.turns.slice(0, turn.index).findLast(({ question, claims }) => question === turn.question && claims.length > 0),
  );
  const onRetry = $derived(isLatestTurn ? () => chat.retryTurn(turn) : undefined);
</script>

<h2 dir="auto" class={{ long: turn.question.length > MAX_HEADLINE_LENGTH }}>{turn.question}</h2>

{#if turn.attached.length > 0}
  <ul class="plain-list chips" aria-label="Attached">
    {#each turn.attached as name, index (index)}
      <AttachmentChip {name} />
    {/each}
  </ul>
{/if}

{#each turn.guidance as text, index (index)}<p class="note" dir="auto">You added: {text}</p>{/each}

{#if (isRunning || chat.doubleCheckingTurnIndex === turn.index) && chat.inputRequest}
  {#key chat.inputRequest}
    <InputRequestCard request={chat.inputRequest} onReply={(reply) => chat.sendTurnInput({ reply })} />
  {/key}
{:else if isLatestTurn}
  <p role="status" class={isRunning ? 'activity' : 'visually-hidden'}>
    {#if isRunning}
      <span class="truncate" dir="auto">{chat.isStopping ? 'Stopping…' : chat.activity || 'Starting…'}</span>
    {:else if turn.status === 'answered'}
      The answer is ready.
    {/if}
  </p>
{/if}

{#if turn.plan.length > 0}
  <Plan {turn} />
  {#if isRunning && turn.mode === 'deep' && !hasAnswer}
    <p><button class="button outlined" onclick={() => chat.sendTurnInput('answer_now')}>Answer now</button></p>
  {/if}
{/if}

{#if hasAnswer && !isRunning && (!editSession || chat.doubleCheckingTurnIndex === turn.index)}
  <AnswerSummary {chat} {turn} {isLatestTurn} onShowRepairs={() => repairList?.scrollIntoView()} />
{/if}

{#if editSession}
  {#key editSession}<EditorPanel {chat} {conversationId} {turn} session={editSession} />{/key}
{:else}
  {#if turn.is_edited}<EditNotice {chat} {conversationId} {turn} />{/if}
  {#if turn.answer.length > MAX_SHORT_ANSWER_BLOCKS && !isRunning}
    <p class="edit-shortcut"><EditButton {chat} turnIndex={turn.index} /></p>
  {/if}
  <Answer {conversationId} {turn} />
{/if}

{#if turn.repairs.length > 0}<Repairs bind:this={repairList} repairs={turn.repairs} />{/if}

{#each turn.notices as notice (notice)}<TurnNotice text={notice} />{/each}

{#if turn.has_withheld_text && isLatestTurn && !chat.isBusy}
  <p>
    <button class="button outlined" onclick={() => chat.retryTurn(turn, { should_review_refusals: true })}>
      Allow it and ask again…
    </button>
  </p>
{/if}

{#if failedFileGroups.length > 0}
  <p class="note">
    {#each failedFileGroups as { label, subject } (label)}
      <span class="failed-files">{label}: <bdi>{subject}</bdi>.</span>
    {/each}
    <button class="link" onclick={() => pane.showFailedSources(turn.index)}>See why</button>
  </p>
{/if}

{#if turn.status === 'stopped'}
  <p class="note">
    You stopped this answer.
    {#if onRetry}<button class="link" onclick={onRetry}>Ask again</button>{/if}
  </p>
{:else if turn.error}
  <ErrorNotice
    error={turn.error}
    isInterrupted={turn.status === 'interrupted'}
    {onRetry}
    onResume={() => chat.retryTurn(turn, { resume: true })}
    onContinue={() => chat.askQuestion('Keep going from where you stopped.')}
    onEditQuestion={() => chat.editQuestion(turn.question)}
  />
{/if}

{#if previousTurn && turn.claims.length > 0}<EvidenceDiff {previousTurn} {turn} />{/if}

{#if !editSession}<TurnActions {chat} {conversationId} {turn} />{/if}

{#if isLatestTurn && turn.follow_ups.length > 0}
  <ul class="plain-list stack" aria-label="Ask next">
    {#each turn.follow_ups as question, index (index)}
      <li><button class="link" dir="auto" onclick={() => chat.askQuestion(question)}>{question}</button></li>
    {/each}
  </ul>
{/if}

<style>
  h2 {
    font: 600 1.5rem/1.3 var(--font-serif);
    white-space: pre-wrap;
  }

  h2.long {
    font-size: 1.0938rem;
    line-height: 1.5;
  }

  .edit-shortcut {
    margin: -0.5rem -0.6rem;
  }

  .failed-files:not(:last-of-type) {
    margin-inline-end: 0.25em;
  }

  .activity {
    display: flex;
    align-items: center;
    gap: 0.55rem;
    color: var(--accent);
    font-size: var(--font-size-small);
  }

  .activity::before {
    flex: none;
    width: 0.5rem;
    height: 0.5rem;
    border-radius: 50%;
    background: currentColor;
    animation: pulse 0.9s steps(6) infinite alternate;
    content: '';
  }

  @keyframes pulse {
    to {
      opacity: 0.25;
    }
  }
</style>
