// Table columns for tests.

import type { ShownColumn } from '../answer/table-order';
import type { ColumnKind } from '../lib/protocol';

/** `valuesByText` lists the cells in row order. */
export function createColumn(header: string, kind: ColumnKind, valuesByText: [string, number | null][]): ShownColumn {
  const values = valuesByText.map(([, value]) => value);
  return { header, kind, texts: valuesByText.map(([text]) => text), values, sort_keys: values };
}

export function createTextColumn(header: string, texts: string[]): ShownColumn {
  const cells = texts.map((text): [string, null] => [text, null]);
  return createColumn(header, { type: 'text' }, cells);
}

export function createNumberColumn(header: string, kind: ColumnKind, values: (number | null)[]): ShownColumn {
  const cells = values.map((value): [string, number | null] => [String(value ?? 'unknown'), value]);
  return createColumn(header, kind, cells);
}
