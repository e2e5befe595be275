<!-- @component A list of text entries that the user can edit, exclude and append to. -->
<script lang="ts" module>
  export type ListEntry = { text: string; isIncluded: boolean };
</script>

<script lang="ts">
  import Plus from '@lucide/svelte/icons/plus';

  /** `entryName` is the singular noun used in the labels, such as "step". */
  let { entries = $bindable(), entryName }: { entries: ListEntry[]; entryName: string } = $props();

  function focusIfEmpty(input: HTMLInputElement): void {
    if (!input.value) input.focus();
  }
</script>

<ol class="plain-list stack">
  {#each entries as entry, index (index)}
    <li class="row">
      <input type="checkbox" aria-label="Keep {entryName} {index + 1}" bind:checked={entry.isIncluded} />
      <input
        class="field"
        dir="auto"
        aria-label="{entryName} {index + 1}"
        disabled={!entry.isIncluded}
        bind:value={entry.text}
        {@attach focusIfEmpty}
      />
    </li>
  {/each}
</ol>
<button type="button" class="button" onclick={() => entries.push({ text: '', isIncluded: true })}>
  <Plus size={14} /> Add a {entryName}
</button>

<style>
  .field {
    flex: 1;
  }

  .field:disabled {
    color: var(--text-muted);
    text-decoration: line-through;
  }

  button {
    justify-self: start;
  }
</style>
