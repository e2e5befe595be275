<!-- @component The editable list of a reference's authors, each a person or an organisation. -->
<script lang="ts">
  import ArrowUp from '@lucide/svelte/icons/arrow-up';
  import Plus from '@lucide/svelte/icons/plus';
  import X from '@lucide/svelte/icons/x';
  import { tick } from 'svelte';

  import type { Author } from '../lib/protocol';
  import { formatAuthorName } from './reference-labels';

  let { authors = $bindable() }: { authors: Author[] } = $props();
  let fieldset: HTMLElement;

  function toggleAuthorType(index: number, author: Author): void {
    const name = formatAuthorName(author);
    const words = name.split(' ');
    authors[index] =
      author.type === 'person'
        ? { type: 'organization', name }
        : { type: 'person', family_name: words.pop() ?? '', given_name: words.join(' ') };
  }

  async function addAuthor(): Promise<void> {
    authors.push({ type: 'person', family_name: '', given_name: '' });
    await tick();
    fieldset.querySelector<HTMLElement>('.row:last-of-type input')?.focus();
  }
</script>

<fieldset bind:this={fieldset} class="stack">
  <legend class="group-heading">Authors (given names, then family name)</legend>
  {#each authors as author, index (index)}
    {const number = $derived(index + 1)}
    <div class="row">
      <select
        class="field"
        aria-label="Type of author {number}"
        value={author.type}
        onchange={() => toggleAuthorType(index, author)}
      >
        <option value="person">Person</option>
        <option value="organization">Organisation</option>
      </select>
      {#if author.type === 'person'}
        <input
          class="field"
          dir="auto"
          aria-label="Given names of author {number}"
          placeholder="Given names"
          bind:value={author.given_name}
        />
        <input
          class="field"
          dir="auto"
          aria-label="Family name of author {number}"
          placeholder="Family name"
          bind:value={author.family_name}
        />
      {:else}
        <input class="field" dir="auto" aria-label="Name of author {number}" bind:value={author.name} />
      {/if}
      <button
        type="button"
        class="button"
        aria-label="Move author {number} up"
        disabled={index === 0}
        onclick={() => authors.splice(index - 1, 0, ...authors.splice(index, 1))}
      >
        <ArrowUp size={14} />
      </button>
      <button type="button" class="button" aria-label="Remove author {number}" onclick={() => authors.splice(index, 1)}>
        <X size={14} />
      </button>
    </div>
  {/each}
  <p><button type="button" class="button" onclick={addAuthor}><Plus size={14} /> Add an author</button></p>
</fieldset>

<style>
  fieldset {
    min-width: 0;
    padding: 0;
    border: 0;
  }

  legend {
    padding: 0 0 0.15rem;
  }

  input {
    flex: 1;
    min-width: 0;
  }
</style>
