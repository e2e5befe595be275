import { expect, test } from 'vitest';

import { createNumberColumn, createTextColumn } from '../testing/table-fixtures';
import { planCharts } from './chart-plan';

const YEARS = createNumberColumn('Year', { type: 'time' }, [2024, 1990, 2023, 2000]);
const TEMPERATURES = createNumberColumn('Low', { type: 'amount', unit: '°C' }, [-5, 2, 1, null]);

test('plots years in time order at their own positions, with the unit on the axis and a gap for a missing value', () => {
  const [plan] = planCharts([YEARS, TEMPERATURES], [0, 1, 2, 3]).plans;
  expect(plan).toMatchObject({ type: 'line', valueAxisTitle: 'Low (°C)', note: 'Not drawn: 2000 (unknown).' });
  expect(plan?.points.map(({ time }) => time)).toEqual([1990, 2000, 2023, 2024]);
  expect(plan?.points.map(({ value }) => value)).toEqual([2, null, 1, -5]);
});

test('draws bars in screen order when the rows are sorted by value', () => {
  const [plan] = planCharts([YEARS, TEMPERATURES], [0, 2, 1, 3], { columnIndex: 1, direction: 'ascending' }).plans;
  expect(plan?.type).toBe('bar');
  expect(plan?.points.map(({ label }) => label)).toEqual(['2024', '2023', '1990', '2000']);
});

test('refuses years and mixed units with a reason', () => {
  const prices = createNumberColumn('Price', { type: 'mixed_units', units: ['$', '€'] }, [1, 2, 3, 4]);
  expect(planCharts([createTextColumn('Boat', ['A', 'B', 'C', 'D']), YEARS, prices], [0, 1, 2, 3])).toEqual({
    plans: [],
    refusals: [
      'Year has no chart: it holds years or dates, which are not amounts.',
      'Price has no chart: it mixes units ($ and €).',
    ],
  });
});
