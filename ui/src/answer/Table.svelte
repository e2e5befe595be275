<!-- @component A table of an answer, with sorting, spreadsheet export and charts of its numeric columns. -->
<script lang="ts">
  import ArrowDown from '@lucide/svelte/icons/arrow-down';
  import ArrowUp from '@lucide/svelte/icons/arrow-up';
  import ArrowUpDown from '@lucide/svelte/icons/arrow-up-down';
  import ChartBar from '@lucide/svelte/icons/chart-bar';
  import Download from '@lucide/svelte/icons/download';

  import Chart from '../chart/Chart.svelte';
  import { planCharts } from '../chart/chart-plan';
  import type { Align, ExportFormat, Inline, TableView } from '../lib/protocol';
  import Menu, { type MenuEntry } from '../shared/Menu.svelte';
  import { saveExport } from '../state/desktop';
  import { registerTable } from '../state/table-views';
  import { getAnswerContext } from './context';
  import Inlines from './Inlines.svelte';
  import { toPlainText } from './plain-text';
  import { collectTables, type SortOrder, sortRowIndexes } from './table-order';

  /** A claim in a cell of up to this many characters, such as "95 kWh", stays on one line. */
  const MAX_UNWRAPPED_CELL_LENGTH = 12;
  const SORT_ICONS = { ascending: ArrowUp, descending: ArrowDown, none: ArrowUpDown };

  let { alignments, rows }: { alignments: Align[]; rows: Inline[][][] } = $props();
  const context = getAnswerContext();
  let sortOrder = $state<SortOrder>();
  let isChartVisible = $state(false);

  const [headerCells = [], ...bodyRows] = $derived(rows);
  const tableIndex = $derived(collectTables(context.turn.answer).indexOf(rows));
  /** Empty until the turn has ended. */
  const columns = $derived(
    (context.turn.tables?.[tableIndex] ?? []).map((column, columnIndex) => ({
      ...column,
      header: toPlainText(headerCells[columnIndex] ?? []).trim(),
      texts: bodyRows.map((cells) => toPlainText(cells[columnIndex] ?? []).trim()),
    })),
  );
  const sortedRowIndexes = $derived(sortRowIndexes(columns, bodyRows.length, sortOrder));
  const { plans, refusals } = $derived(planCharts(columns, sortedRowIndexes, sortOrder));
  const saveEntries: MenuEntry[] = [
    { label: 'Excel workbook', action: () => saveTable('xlsx') },
    { label: 'CSV', action: () => saveTable('csv') },
  ];

  $effect(() => {
    if (columns.length > 0) return registerTable({ conversationId: context.conversationId, buildView });
  });

  async function buildView(includesCharts: boolean): Promise<TableView> {
    const renderer = includesCharts && isChartVisible ? await import('../chart/chart-renderer') : undefined;
    const charts = renderer ? plans.map(renderer.renderChartImage) : [];
    return { turn_index: context.turn.index, table_index: tableIndex, row_order: sortedRowIndexes, charts };
  }

  /** Cycles through ascending, descending and the order in which the table was written. */
  function toggleSort(columnIndex: number): void {
    if (sortOrder?.columnIndex !== columnIndex) sortOrder = { columnIndex, direction: 'ascending' };
    else sortOrder = sortOrder.direction === 'ascending' ? { columnIndex, direction: 'descending' } : undefined;
  }

  function saveTable(format: ExportFormat): void {
    const { conversationId, turn } = context;
    saveExport({ conversation_id: conversationId, turn_index: turn.index, format, table_index: tableIndex });
  }
</script>

<div class="table-container" dir="auto">
  <div class="scroller">
    <table>
      <thead>
        <tr>
          {#each headerCells as content, columnIndex (columnIndex)}
            {#if toPlainText(content)}
              {const direction = $derived(sortOrder?.columnIndex === columnIndex ? sortOrder.direction : undefined)}
              {const SortIcon = $derived(SORT_ICONS[direction ?? 'none'])}
              <th style:text-align={alignments[columnIndex]} aria-sort={direction}>
                <Inlines {content} /><span class="sort">
                  <button
                    aria-label="Sort by {toPlainText(content)}"
                    disabled={columns.length === 0}
                    onclick={() => toggleSort(columnIndex)}
                  >
                    <SortIcon size={12} />
                  </button>
                </span>
              </th>
            {:else}
              <td></td>
            {/if}
          {/each}
        </tr>
      </thead>
      <tbody>
        {#each sortedRowIndexes as rowIndex (rowIndex)}
          <tr>
            {#each bodyRows[rowIndex] as content, columnIndex (columnIndex)}
              <td
                class={{ short: toPlainText(content).length <= MAX_UNWRAPPED_CELL_LENGTH }}
                style:text-align={alignments[columnIndex]}
              >
                <Inlines {content} />
              </td>
            {/each}
          </tr>
        {/each}
      </tbody>
    </table>
  </div>
  {#if columns.length > 0}
    <div class="table-tools">
      <div class="row">
        {#if plans.length > 0 || refusals.length > 0}
          <button class="button" aria-pressed={isChartVisible} onclick={() => (isChartVisible = !isChartVisible)}>
            <ChartBar size={14} /> Chart
          </button>
        {/if}
        <Menu entries={saveEntries}><Download size={14} /> Save as a spreadsheet</Menu>
      </div>
      {#if isChartVisible}
        {#each plans as plan, index (index)}<Chart {plan} />{/each}
        {#each refusals as refusal, index (index)}<p class="note">{refusal}</p>{/each}
      {/if}
    </div>
  {/if}
</div>

<style>
  /* The padding keeps an overlay scrollbar off the last row. */
  .scroller {
    position: relative;
    padding-bottom: 0.5rem;
    overflow-x: auto;
  }

  .sort,
  .short :global(.claim) {
    white-space: nowrap;
  }

  /* U+00A0 NO-BREAK SPACE keeps the button on the line of the header's last word. */
  .sort::before {
    content: '\a0';
  }

  .sort button {
    color: var(--text-muted);
  }

  .table-tools {
    font-family: var(--font-sans);
    user-select: none;
  }

  .row {
    justify-content: end;
  }

  table {
    width: 100%;
    border-collapse: collapse;
    font: 0.875rem/1.5 var(--font-sans);
    font-variant-numeric: tabular-nums;
  }

  tr > * {
    padding: 0.45rem 0.6rem;
    border-bottom: 1px solid var(--border);
    vertical-align: baseline;
  }

  thead tr > * {
    border-color: var(--control-border);
    font-weight: 600;
  }
</style>
