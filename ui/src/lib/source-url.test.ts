import { expect, test } from 'vitest';

import { createEvidence, createSource } from '../testing/fixtures';
import { buildSourceUrl } from './source-url';

const SOURCE = createSource({ url: 'https://example.org/ferry#top' });

test('returns the URL unchanged without evidence', () => {
  expect(buildSourceUrl(SOURCE)).toBe('https://example.org/ferry#top');
});

test('links to the page of paginated evidence', () => {
  expect(buildSourceUrl(SOURCE, createEvidence({ page: 3 }))).toBe('https://example.org/ferry#page=3');
});

test.each([
  ['escapes the delimiters', 'a well-known, old boat', 'a%20well%2Dknown%2C%20old%20boat'],
  ['omits the number of a list item', '12. Board early', 'Board%20early'],
  ['anchors each table cell to its neighbors', '| Adult |  | 40 | 5', 'Adult,-40&text=Adult-,40,-5&text=40-,5'],
  ['uses the start and end of a long quote', 'a b c d e f g h i j k', 'a%20b%20c%20d%20e,g%20h%20i%20j%20k'],
])('%s in a text fragment', (_, quote, expectedFragment) => {
  expect(buildSourceUrl(SOURCE, createEvidence({ quote }))).toBe(
    `https://example.org/ferry#:~:text=${expectedFragment}`,
  );
});
