<!-- @component Rows of a sheet under their headers, with the cited rows and cells highlighted. -->
<script lang="ts">
  import ChevronDown from '@lucide/svelte/icons/chevron-down';
  import ChevronUp from '@lucide/svelte/icons/chevron-up';
  import type { Snippet } from 'svelte';

  import type { GridRow, GridView } from '../lib/protocol';
  import type { OriginalLoader } from './original-loader.svelte';

  /** Digits with at most a short prefix and suffix, such as a sign, a currency or a unit. */
  const NUMBER_PATTERN = /^\P{L}*\d\P{L}*(?: ?\p{L}{1,3})?$/u;

  /** `toolbar` renders its argument among the controls that all views share. */
  type Props = { grid: GridView; loader: OriginalLoader; toolbar: Snippet<[Snippet]> };
  let { grid, loader, toolbar }: Props = $props();

  const formatRowNumber = (rowNumber = 0): string => rowNumber.toLocaleString('en');

  /** Centers the cited cell in the area that the sticky headers leave. Without one, scrolls to the first row. */
  function scrollToHighlight(viewport: HTMLElement): void {
    const row = viewport.querySelector<HTMLTableRowElement>('tbody [data-highlight-index="0"]');
    if (!row) return viewport.scrollTo({ top: 0 });
    const labelCell = row.cells[1];
    const citedCell = row.querySelector<HTMLElement>('.cited');
    const headerHeight = viewport.querySelector('thead')?.offsetHeight ?? 0;
    const top = row.offsetTop - (viewport.clientHeight + headerHeight - row.offsetHeight) / 2;
    if (!labelCell || !citedCell) return viewport.scrollTo({ top });
    if (citedCell.offsetLeft + citedCell.offsetWidth <= viewport.clientWidth)
      return viewport.scrollTo({ top, left: 0 });

    // The offset is rounded up to a column boundary, so that the sticky columns cover no column partly.
    const stickyWidth = (row.cells[0]?.offsetWidth ?? 0) + labelCell.offsetWidth;
    const centeredLeft = citedCell.offsetLeft - (viewport.clientWidth + stickyWidth - citedCell.offsetWidth) / 2;
    const maxLeft = viewport.scrollWidth - viewport.clientWidth;
    const columnOffsets = Array.from(row.cells, (cell) => cell.offsetLeft - stickyWidth);
    const boundaryLeft = columnOffsets.find((offset) => offset >= Math.min(centeredLeft, maxLeft)) ?? Infinity;
    const left = Math.min(boundaryLeft, citedCell.offsetLeft - stickyWidth);
    if (left > maxLeft) viewport.querySelector('table')?.style.setProperty('padding-right', `${left - maxLeft}px`);
    viewport.scrollTo({ top, left });
  }
</script>

{#snippet controls()}
  <button
    class="button"
    aria-label="Earlier rows"
    title="Earlier rows"
    disabled={grid.earlier_position === null}
    onclick={() => loader.loadPosition(grid.earlier_position)}
  >
    <ChevronUp size={16} />
  </button>
  <button
    class="button"
    aria-label="Later rows"
    title="Later rows"
    disabled={grid.later_position === null}
    onclick={() => loader.loadPosition(grid.later_position)}
  >
    <ChevronDown size={16} />
  </button>
  {#if grid.body_rows.length > 0}
    <span class="note row-range">
      Rows {formatRowNumber(grid.body_rows[0]?.number)}–{formatRowNumber(grid.body_rows.at(-1)?.number)} of
      {formatRowNumber(grid.last_row_number)}
    </span>
  {/if}
{/snippet}

{#snippet gridRow(row: GridRow, isHeader: boolean)}
  <tr data-highlight-index={row.highlight_index}>
    <th class="address" scope="row">{row.number}</th>
    {#each row.cells as cell, cellIndex (cellIndex)}
      {const isCited = $derived(row.cited_cell_indexes.includes(cellIndex))}
      <svelte:element
        this={isHeader && cell ? 'th' : 'td'}
        scope={isHeader && cell ? 'col' : undefined}
        class={{ cited: isCited, numeric: NUMBER_PATTERN.test(cell) }}
      >
        <div dir="auto">
          {#if isCited}<mark>{cell}</mark>{:else}{cell}{/if}
        </div>
      </svelte:element>
    {/each}
  </tr>
{/snippet}

{@render toolbar(controls)}
{#if grid.sheet_name !== null || grid.captions.length > 0}
  <p class="note grid-caption">
    {#if grid.sheet_name !== null}Sheet <strong><bdi>{grid.sheet_name}</bdi></strong>{/if}
    {#each grid.captions as caption, index (index)}
      {index > 0 || grid.sheet_name !== null ? ' · ' : ''}<bdi>{caption}</bdi>
    {/each}
  </p>
{/if}
{#key grid}
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (in WebKit, keyboard scrolling requires a focusable element) -->
  <div class="grid-view" role="document" tabindex="0" aria-busy={loader.isLoading} {@attach scrollToHighlight}>
    <table>
      <thead>
        <tr>
          <td class="address"></td>
          {#each grid.column_labels as label, index (index)}<th class="address" scope="col">{label}</th>{/each}
        </tr>
        {#each grid.header_rows as row, index (index)}{@render gridRow(row, true)}{/each}
      </thead>
      <tbody>
        {#each grid.body_rows as row, index (index)}{@render gridRow(row, false)}{/each}
      </tbody>
    </table>
  </div>
{/key}

<style>
  .grid-caption {
    max-height: 4.6em;
    overflow-y: auto;
  }

  strong {
    color: var(--text);
    font-weight: 600;
  }

  .grid-view {
    --address-width: 3.8rem;

    position: relative;
    overflow: auto;
    border-top: 1px solid var(--border);
    container-type: inline-size;
    outline-offset: -2px;
    background: var(--card);
    font-size: var(--font-size-small);
    line-height: 1.3;
  }

  table {
    border-spacing: 0;
  }

  thead {
    position: sticky;
    z-index: 2;
    top: 0;
  }

  tr > :global(*) {
    padding: 0.2rem 0.45rem;
    border: solid var(--border);
    border-width: 0 1px 1px 0;
    background: var(--card);
    text-align: start;
  }

  th {
    font-weight: 600;
  }

  tr div {
    width: max-content;
    max-width: 32cqw;
    overflow-wrap: anywhere;
  }

  /* A long column name wraps instead of widening its column. */
  thead tr div {
    width: auto;
    min-width: 4.5rem;
    overflow-wrap: break-word;
  }

  .numeric div {
    margin-inline-start: auto;
    text-align: end;
    font-variant-numeric: tabular-nums;
  }

  /* The row number and the first column, which usually labels the row, stay in view. */
  tr > :global(:nth-child(-n + 2)) {
    position: sticky;
    z-index: 1;
    left: var(--address-width);
  }

  tr > :global(:first-child) {
    left: 0;
    width: var(--address-width);
    min-width: var(--address-width);
    padding-inline: 0;
  }

  tr[data-highlight-index] > :global(*) {
    background: color-mix(in srgb, var(--highlight) 45%, var(--card));
  }

  tr[data-highlight-index] > .cited {
    background: var(--highlight);
    box-shadow: inset 0 0 0 2px var(--warning);
  }

  tr > .address {
    background: var(--panel);
    color: var(--text-muted);
    font-weight: 400;
    text-align: center;
  }
</style>
