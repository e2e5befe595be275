// The order of a table's rows, and of the tables in an answer.

import type { Block, Inline, TableColumn } from '../lib/protocol';

export type SortOrder = { columnIndex: number; direction: 'ascending' | 'descending' };

/** A column with the plain text of its header and of each cell below it. */
export type ShownColumn = TableColumn & { header: string; texts: string[] };

const TOTAL_LABEL_PATTERN = /^(?:grand )?total\b/i;
const collator = new Intl.Collator(undefined, { numeric: true });

/** Returns the rows of each table in `blocks`, in the order of `Turn.tables`. */
export function collectTables(blocks: Block[]): Inline[][][][] {
  return blocks.flatMap((block) => {
    if (block.type === 'list') return block.items.flatMap(collectTables);
    if (block.type === 'quote') return collectTables(block.blocks);
    return block.type === 'table' ? [block.rows] : [];
  });
}

/** Returns the row indexes in display order. Cells without a value, and then a closing total, are always last. */
export function sortRowIndexes(columns: ShownColumn[], rowCount: number, sortOrder?: SortOrder): number[] {
  const rowIndexes = [...Array(rowCount).keys()];
  const column = sortOrder && columns[sortOrder.columnIndex];
  if (!column) return rowIndexes;
  const sign = sortOrder.direction === 'ascending' ? 1 : -1;
  const totalIndexes = TOTAL_LABEL_PATTERN.test(columns[0]?.texts.at(-1) ?? '') ? rowIndexes.splice(-1) : [];
  const getKey = (rowIndex: number): number | string | null =>
    column.kind.type === 'text' ? column.texts[rowIndex] || null : (column.sort_keys[rowIndex] ?? null);
  rowIndexes.sort((leftIndex, rightIndex) => {
    const [left, right] = [getKey(leftIndex), getKey(rightIndex)];
    if (left === null || right === null) return Number(left === null) - Number(right === null);
    return sign * (typeof left === 'string' ? collator.compare(left, String(right)) : left - Number(right));
  });
  return [...rowIndexes, ...totalIndexes];
}
