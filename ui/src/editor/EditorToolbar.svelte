<!-- @component The formatting, table and citation controls of the editor. -->
<script lang="ts">
  import Bold from '@lucide/svelte/icons/bold';
  import Italic from '@lucide/svelte/icons/italic';
  import List from '@lucide/svelte/icons/list';
  import ListOrdered from '@lucide/svelte/icons/list-ordered';
  import Quote from '@lucide/svelte/icons/quote';
  import Redo from '@lucide/svelte/icons/redo-2';
  import Table from '@lucide/svelte/icons/table';
  import TextQuote from '@lucide/svelte/icons/text-quote';
  import Undo from '@lucide/svelte/icons/undo-2';

  import type { Turn } from '../lib/protocol';
  import Menu, { type MenuEntry } from '../shared/Menu.svelte';
  import type { EditSession } from '../state/edit-session.svelte';
  import { pane } from '../state/pane.svelte';
  import type { CommandName } from './commands';

  const BLOCK_STYLES: [CommandName, string][] = [
    ['paragraph', 'Normal text'],
    ['heading', 'Heading'],
    ['subheading', 'Subheading'],
  ];
  const FORMATS = [
    ['bold', 'Bold', Bold],
    ['italic', 'Italic', Italic],
    ['bulletList', 'Bulleted list', List],
    ['orderedList', 'Numbered list', ListOrdered],
    ['quote', 'Block quotation', TextQuote],
  ] as const;
  const TABLE_COMMANDS: [CommandName, string][] = [
    ['addRow', 'Add a row below'],
    ['addColumn', 'Add a column after this one'],
    ['deleteRow', 'Delete this row'],
    ['deleteColumn', 'Delete this column'],
    ['deleteTable', 'Delete the table'],
  ];

  let { session, turn }: { session: EditSession; turn: Turn } = $props();
  const { editor, status } = $derived(session);
  const isInTable = $derived(status.isInTable);
  const blockStyle = $derived(BLOCK_STYLES.find(([name]) => status.activeCommands.includes(name))?.[0]);
  const tableEntries: MenuEntry[] = $derived(
    (isInTable ? TABLE_COMMANDS : ([['insertTable', 'Insert a table']] as const)).map(([name, label]) => ({
      label,
      action: () => editor.runCommand(name),
    })),
  );
  const citationEntries: MenuEntry[] = $derived([
    { label: 'Select words in a source…', action: () => pane.showTab('sources', turn.index) },
    { label: 'Cite at the cursor' },
    ...turn.sources.map(({ n, title }) => ({ label: `${n}. ${title}`, action: () => editor.insertCitation(n) })),
  ]);
</script>

<div role="group" aria-label="Formatting">
  <button class="button" disabled={!status.canUndo} onclick={() => editor.runCommand('undo')}>
    <Undo size={15} /> Undo
  </button>
  <button
    class="button"
    aria-label="Redo"
    title="Redo"
    disabled={!status.canRedo}
    onclick={() => editor.runCommand('redo')}
  >
    <Redo size={15} />
  </button>
  <select
    class="button"
    aria-label="Text style"
    disabled={isInTable}
    value={blockStyle}
    onchange={({ currentTarget }) => editor.runCommand(currentTarget.value as CommandName)}
  >
    {#each BLOCK_STYLES as [name, label] (name)}<option value={name}>{label}</option>{/each}
  </select>
  {#each FORMATS as [name, label, Icon] (name)}
    <button
      class="button"
      aria-label={label}
      title={label}
      aria-pressed={status.activeCommands.includes(name)}
      onclick={() => editor.runCommand(name)}
    >
      <Icon size={15} />
    </button>
  {/each}
  <Menu entries={tableEntries}><Table size={15} /> Table</Menu>
  {#if turn.sources.length > 0}<Menu entries={citationEntries}><Quote size={15} /> Cite</Menu>{/if}
</div>

<style>
  div {
    display: flex;
    flex-wrap: wrap;
    margin-inline: -0.5rem;
  }

  div > :global(button.button) {
    padding-inline: 0.45rem;
  }
</style>
