<!-- @component One attachment in a list of class `chips`. Its name is a button if `onOpen` is given. -->
<script lang="ts">
  import Folder from '@lucide/svelte/icons/folder';
  import Library from '@lucide/svelte/icons/library';
  import Paperclip from '@lucide/svelte/icons/paperclip';
  import X from '@lucide/svelte/icons/x';
  import type { Snippet } from 'svelte';

  import type { AttachmentKind } from '../lib/protocol';

  const ICONS = { file: Paperclip, text: Paperclip, directory: Folder, project: Library };

  type Props = {
    name: string;
    kind?: AttachmentKind | 'project';
    onOpen?: () => void;
    onRemove?: () => void;
    /** What `onRemove` removes it from, such as "this project". */
    ownerLabel?: string;
    isRemoveDisabled?: boolean;
    /** Further buttons. */
    children?: Snippet;
  };
  let { name, kind = 'file', onOpen, onRemove, ownerLabel, isRemoveDisabled = false, children }: Props = $props();
  const Icon = $derived(ICONS[kind]);
  const removeLabel = $derived(ownerLabel ? `Remove ${name} from ${ownerLabel}` : `Remove ${name}`);
</script>

<li>
  <Icon size={13} />
  {#if onOpen}
    <button type="button" class="link truncate" title="Show the list of files" onclick={onOpen}>
      <bdi>{name}</bdi>
    </button>
  {:else}
    <bdi class="truncate">{name}</bdi>
  {/if}
  {@render children?.()}
  {#if onRemove}
    <button type="button" aria-label={removeLabel} title={removeLabel} disabled={isRemoveDisabled} onclick={onRemove}>
      <X size={13} />
    </button>
  {/if}
</li>

<style>
  li > :global(button:not(.link)) {
    display: flex;
  }
</style>
