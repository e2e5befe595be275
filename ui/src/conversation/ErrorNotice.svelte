<!-- @component An error message, with the recovery action that suits its code. -->
<script lang="ts">
  import type { AppError, ErrorCode } from '../lib/protocol';
  import { settings } from '../state/settings.svelte';
  import { workspace } from '../state/workspace.svelte';

  const SETTINGS_ERROR_CODES: ErrorCode[] = [
    'bad_key',
    'keychain',
    'monthly_budget',
    'no_model',
    'no_tools',
    'unknown_model',
  ];
  const LIMIT_ERROR_CODES: ErrorCode[] = ['budget', 'cut_short', 'deadline', 'step_limit'];
  /** A retry with the same input would fail again. */
  const NON_RETRYABLE_ERROR_CODES: ErrorCode[] = ['bad_input', 'key_in_question', 'no_consent'];

  type Props = {
    error: AppError;
    isInterrupted?: boolean;
    /** Omitted for the error of an earlier turn, which has no action and is not announced. */
    onRetry?: () => void;
    onResume?: () => void;
    onContinue?: () => void;
    onEditQuestion?: () => void;
  };
  let { error, isInterrupted, onRetry, onResume, onContinue, onEditQuestion }: Props = $props();
  /** The error for which the user has opened the settings. Its action is then a retry. */
  let acknowledgedError = $state.raw<AppError | null>(null);

  function openSettings(): void {
    acknowledgedError = error;
    settings.openDialog();
  }
</script>

<div class="error-notice">
  <p role={onRetry && 'alert'} dir="auto">{error.message}</p>
  {#if onRetry}
    {#if SETTINGS_ERROR_CODES.includes(error.code) && acknowledgedError !== error}
      <button class="button outlined" onclick={openSettings}>Open Settings</button>
    {:else if onResume && isInterrupted}
      <button class="button outlined" onclick={onResume}>Resume</button>
    {:else if onContinue && LIMIT_ERROR_CODES.includes(error.code)}
      <button class="button outlined" onclick={onContinue}>Keep going</button>
    {:else if error.code === 'refused'}
      <button class="button outlined" onclick={onEditQuestion}>Reword the question</button>
    {:else if error.code === 'too_long'}
      <button class="button outlined" onclick={workspace.startNewChat}>Start a new question</button>
    {:else if !NON_RETRYABLE_ERROR_CODES.includes(error.code)}
      <button class="button outlined" onclick={() => (onResume ?? onRetry)()}>Try again</button>
    {/if}
  {/if}
</div>

<style>
  .error-notice {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 0.6rem 1rem;
    padding: 0.75rem 1rem;
    border-inline-start: 3px solid var(--error);
    border-radius: 4px;
    background: var(--error-subtle);
  }

  p {
    flex: 1 1 16rem;
    min-width: 0;
  }
</style>
