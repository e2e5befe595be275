import { expect, test } from 'vitest';

import { createSource } from '../testing/fixtures';
import { formatByline, formatCost, formatCount, formatDate, formatDuration, formatUsage } from './format';

test.each([
  ['2026-04-02', '2 Apr 2026'],
  ['2026-04-02T01:00:00Z', '1 Apr 2026'],
  ['unknown', 'unknown'],
])('formats the date %s as %s west of UTC', (text, expectedText) => {
  expect(formatDate(text)).toBe(expectedText);
});

test.each([
  [999, '999 ms'],
  [1000, '1.0 s'],
  [59_949, '59.9 s'],
  [59_950, '1 min 0 s'],
  [125_000, '2 min 5 s'],
])('formats %d ms as %s', (durationMs, expectedText) => {
  expect(formatDuration(durationMs)).toBe(expectedText);
});

test.each([
  [null, 'price unknown'],
  [0, 'free'],
  [0.0004, 'under $0.001'],
  [0.0123, '$0.012'],
  [1.5, '$1.50'],
])('formats the cost %s as %s', (costUsd, expectedText) => {
  expect(formatCost(costUsd)).toBe(expectedText);
});

test('pluralizes every count except 1', () => {
  expect([0, 1, 1200].map((count) => formatCount(count, 'step'))).toEqual(['0 steps', '1 step', '1,200 steps']);
});

test('omits the token counts of a usage without tokens', () => {
  expect(formatUsage({ input_tokens: 1200, output_tokens: 30, cost_usd: 0 })).toBe('1,200 tokens in, 30 out, free');
  expect(formatUsage({ input_tokens: 0, output_tokens: 0, cost_usd: 0.005 })).toBe('$0.005');
});

test('includes the origin and the dates in a byline', () => {
  const source = createSource({ origin: { type: 'archive', day: '2025-01-05' }, published: '2024-12-01' });
  expect(formatByline(source)).toBe(
    'example.org · archived copy of 5 Jan 2025 · published 1 Dec 2024 · read 10 Apr 2026',
  );
});

test('names the site of an untitled web page in its byline', () => {
  expect(formatByline(createSource({ title: 'example.org' }))).toBe('example.org · read 10 Apr 2026');
});

test('does not repeat a file name in its byline', () => {
  const source = createSource({
    origin: { type: 'file' },
    url: 'file:///fares.pdf',
    site: 'fares.pdf',
    title: 'fares.pdf',
  });
  expect(formatByline(source)).toBe('Your file · read 10 Apr 2026');
});
