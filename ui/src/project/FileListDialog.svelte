<!-- @component The file list of `scope` in a modal dialog. -->
<script lang="ts">
  import type { FileScope } from '../lib/protocol';
  import Modal from '../shared/Modal.svelte';
  import { FileListState } from '../state/file-list.svelte';
  import FileList from './FileList.svelte';

  let { name, scope, onClose }: { name: string; scope: FileScope; onClose: () => void } = $props();
  const fileList = $derived(new FileListState(scope));
</script>

<Modal heading="Files in {name}" isWide {onClose}>
  {#snippet children(closeDialog)}
    <FileList {fileList} />
    <div class="dialog-actions"><button class="button primary" onclick={closeDialog}>Done</button></div>
  {/snippet}
</Modal>
