<!-- @component A button that opens a dropdown menu. -->
<script lang="ts" module>
  /** An entry without `action` is a heading. */
  export type MenuEntry = { label: string; action?: () => void };
</script>

<script lang="ts">
  import type { Snippet } from 'svelte';

  import { positionAtAnchor } from './position';

  type Props = { entries: MenuEntry[]; disabled?: boolean; label?: string; onOpen?: () => void; children: Snippet };
  let { entries, disabled = false, label, onOpen, children }: Props = $props();
  let trigger = $state<HTMLElement>();
  let isOpen = $state(false);

  function toggleMenu(): void {
    isOpen = !isOpen;
    if (isOpen) onOpen?.();
  }

  function closeMenu(): void {
    isOpen = false;
    trigger?.focus();
  }

  function runAction(action: () => void): void {
    closeMenu();
    action();
  }

  function handleKeydown(event: KeyboardEvent & { currentTarget: HTMLElement }): void {
    if (event.key === 'Escape' || event.key === 'Tab') closeMenu();
    const offset = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!offset) return;
    event.preventDefault();
    const buttons = [...event.currentTarget.querySelectorAll('button')];
    const focusedIndex = buttons.indexOf(document.activeElement as HTMLButtonElement);
    buttons.at((focusedIndex + offset) % buttons.length)?.focus();
  }

  function closeOnOutsideClick({ target }: Event): void {
    if (!(target as Element).closest('[role="menu"]') && !trigger?.contains(target as Node)) isOpen = false;
  }
</script>

<svelte:document onpointerdown={isOpen ? closeOnOutsideClick : undefined} />

<button
  bind:this={trigger}
  type="button"
  class="button"
  aria-label={label}
  aria-haspopup="menu"
  aria-expanded={isOpen}
  {disabled}
  onclick={toggleMenu}
>
  {@render children()}
</button>
{#if isOpen && trigger}
  <div
    role="menu"
    class="card floating"
    tabindex="-1"
    onkeydown={handleKeydown}
    {@attach positionAtAnchor(trigger)}
    {@attach (menu) => menu.querySelector('button')?.focus()}
  >
    {#each entries as { label, action }, index (index)}
      {#if action}
        <button type="button" role="menuitem" class="button" tabindex="-1" onclick={() => runAction(action)}>
          <bdi class="truncate">{label}</bdi>
        </button>
      {:else}
        <span class="group-heading" role="presentation">{label}</span>
      {/if}
    {/each}
  </div>
{/if}

<style>
  div {
    display: grid;
    grid-template-columns: fit-content(24rem);
    padding: 0.3rem;
  }

  div .button {
    min-width: 0;
    color: var(--text);
  }

  span {
    padding: 0.5rem 0.65rem 0.15rem;
  }
</style>
