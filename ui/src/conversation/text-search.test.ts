import { expect, test } from 'vitest';

import { findTextRanges } from './text-search';

function findMatchTexts(html: string, query: string): string[] {
  document.body.innerHTML = html;
  return findTextRanges(document.body, query).map(String);
}

test('matches case-insensitively across elements', () => {
  expect(findMatchTexts('<p>The <b>Ferry</b> fare</p><p>ferry fares</p>', 'FERRY f')).toEqual(['Ferry f', 'ferry f']);
});

test('keeps the offsets valid if lowercasing changes the length of a text node', () => {
  expect(findMatchTexts('<p>İzmir ferry</p>', 'ferry')).toEqual(['ferry']);
});

test('returns no overlapping matches, and at most 500', () => {
  expect(findMatchTexts('aaa', 'aa')).toHaveLength(1);
  expect(findMatchTexts('a'.repeat(600), 'a')).toHaveLength(500);
});

test('finds nothing for an empty query', () => {
  expect(findMatchTexts('ferry', '')).toEqual([]);
});
