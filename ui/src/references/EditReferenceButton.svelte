<!-- @component A button that opens the reference form of one source. `onClose` is called when the form closes. -->
<script lang="ts">
  import Pencil from '@lucide/svelte/icons/pencil';

  import * as backend from '../lib/backend';
  import type { ReferenceView } from '../lib/protocol';
  import { toast } from '../state/toast.svelte';
  import ReferenceForm from './ReferenceForm.svelte';

  type Props = { conversationId: string; sourceNumber: number; onClose?: () => void };
  let { conversationId, sourceNumber, onClose }: Props = $props();
  let reference = $state.raw<ReferenceView>();

  function openForm(): void {
    backend.getReference(conversationId, sourceNumber).then((view) => (reference = view), toast.showError);
  }

  function closeForm(): void {
    reference = undefined;
    onClose?.();
  }
</script>

<button type="button" class="button" aria-label="Correct reference {sourceNumber}" onclick={openForm}>
  <Pencil size={14} /> Correct reference
</button>
{#if reference}
  <!-- svelte-ignore a11y_no_static_element_interactions (Escape must close only the form, not what contains it) -->
  <div onkeydown={(event) => event.key === 'Escape' && event.stopPropagation()}>
    <ReferenceForm {conversationId} {reference} onClose={closeForm} />
  </div>
{/if}

<style>
  div {
    display: contents;
  }
</style>
