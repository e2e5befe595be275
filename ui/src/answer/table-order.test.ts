import { expect, test } from 'vitest';

import { createNumberColumn, createTextColumn } from '../testing/table-fixtures';
import { sortRowIndexes } from './table-order';

const COLUMNS = [
  createTextColumn('Route', ['Route 10', '', 'Route 9', 'Total']),
  createNumberColumn('Change', { type: 'amount', unit: '' }, [3, null, -5, -2]),
];

test.each([
  { columnIndex: 0, direction: 'ascending', expectedOrder: [2, 0, 1, 3] },
  { columnIndex: 1, direction: 'ascending', expectedOrder: [2, 0, 1, 3] },
  { columnIndex: 1, direction: 'descending', expectedOrder: [0, 2, 1, 3] },
] as const)('keeps blanks and the total last in column $columnIndex, $direction', ({ expectedOrder, ...sortOrder }) => {
  expect(sortRowIndexes(COLUMNS, 4, sortOrder)).toEqual(expectedOrder);
});
