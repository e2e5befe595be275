<!-- @component A labeled group of radio buttons. -->
<script lang="ts" generics="Id extends string">
  interface Props {
    label: string;
    options: readonly { id: Id; name: string }[];
    selectedId: Id;
    disabled?: boolean;
  }

  let { label, options, selectedId = $bindable(), disabled = false }: Props = $props();
</script>

<div role="radiogroup" aria-label={label}>
  {#each options as { id, name } (id)}
    <label><input type="radio" name={label} value={id} bind:group={selectedId} {disabled} /> {name}</label>
  {/each}
</div>

<style>
  div {
    display: flex;
    flex-wrap: wrap;
    gap: 0.25rem 1.25rem;
  }

  label {
    display: flex;
    align-items: center;
    gap: 0.4rem;
    min-height: 1.5rem;
  }
</style>
