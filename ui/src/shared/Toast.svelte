<!-- @component Displays the current toast message. -->
<script lang="ts">
  import X from '@lucide/svelte/icons/x';

  import { toast } from '../state/toast.svelte';
</script>

<div role="status">
  {#if toast.message}
    <div class={['toast card', { error: toast.message.isError }]}>
      <p>{toast.message.text}</p>
      {#if toast.message.onUndo}<button class="button outlined" onclick={toast.message.onUndo}>Undo</button>{/if}
      <button class="button" aria-label="Dismiss" onclick={toast.dismissMessage}><X size={16} /></button>
    </div>
  {/if}
</div>

<style>
  .toast {
    position: fixed;
    z-index: 3;
    top: 0.6rem;
    left: 50%;
    display: flex;
    align-items: center;
    gap: 0.5rem;
    max-width: 34rem;
    padding: 0.3rem 0.3rem 0.3rem 1rem;
    box-shadow: var(--shadow);
    overflow-wrap: anywhere;
    transform: translateX(-50%);
  }

  .error {
    border-color: var(--error);
    background: var(--error-subtle);
  }
</style>
