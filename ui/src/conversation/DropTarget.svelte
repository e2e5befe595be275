<!-- @component Adds files dropped anywhere on the window to `target`, and shows `label` during the drag. -->
<script lang="ts">
  import Paperclip from '@lucide/svelte/icons/paperclip';
  import { onMount } from 'svelte';

  import * as backend from '../lib/backend';
  import type { DragEvent } from '../lib/protocol';
  import type { AttachmentTarget } from '../state/desktop';
  import { toast } from '../state/toast.svelte';

  let { target, label }: { target: AttachmentTarget; label: string } = $props();
  let isDraggingOver = $state(false);

  function handleDragEvent(event: DragEvent): void {
    isDraggingOver = event.type === 'over';
    if (event.type === 'dropped') target.addAttachments(event.files);
    if (event.type === 'refused') toast.showError(event.error);
  }

  onMount(() => void backend.subscribeToDragEvents(handleDragEvent).catch(toast.showError));
</script>

{#if isDraggingOver}
  <div class="drop-target"><Paperclip size={28} /> {label}</div>
{/if}

<style>
  .drop-target {
    position: fixed;
    inset: 0.75rem;
    display: flex;
    align-items: center;
    justify-content: center;
    gap: 0.75rem;
    border: 2px dashed var(--accent);
    border-radius: 14px;
    background: color-mix(in srgb, var(--accent-subtle) 94%, transparent);
    color: var(--accent);
    font: 550 1.4rem var(--font-serif);
    pointer-events: none;
  }
</style>
