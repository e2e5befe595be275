<!-- @component A modal dialog with a heading. `children` receives a function that closes it and restores the focus. -->
<script lang="ts">
  import type { Snippet } from 'svelte';

  type Props = { heading: string; isWide?: boolean; onClose: () => void; children: Snippet<[() => void]> };
  let { heading, isWide = false, onClose, children }: Props = $props();
  const headingId = $props.id();
  let dialog: HTMLDialogElement;

  $effect(() => dialog.showModal());
</script>

<dialog bind:this={dialog} class={['card', { wide: isWide }]} aria-labelledby={headingId} onclose={onClose}>
  <h2 id={headingId} dir="auto">{heading}</h2>
  {@render children(() => dialog.close())}
</dialog>

<style>
  dialog {
    width: 28rem;
    padding: 1.25rem 1.5rem;
    border-radius: 12px;
    box-shadow: var(--shadow);
  }

  dialog[open] {
    display: flex;
    flex-direction: column;
    gap: 0.75rem;
  }

  .wide {
    width: 46rem;
    height: 38rem;
  }

  h2 {
    font: 600 1.25rem var(--font-serif);
  }

  dialog :global(.dialog-actions) {
    display: flex;
    justify-content: end;
    gap: 0.5rem;
    margin-top: 0.25rem;
  }
</style>
