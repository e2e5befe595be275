import { expect, test } from 'vitest';

import { createTurn } from '../testing/fixtures';
import { buildRequestFields, listDataFormats, parseExportOptions } from './export-options';

const DEFAULTS = parseExportOptions(undefined);

test('replaces only the invalid stored options', () => {
  expect(parseExportOptions({ style: 'mla', kind: 7 })).toEqual({ ...DEFAULTS, style: 'mla' });
});

test('sends the style and the title only for a document to hand in', () => {
  expect(buildRequestFields(DEFAULTS, 'Fares')).toEqual({ format: 'docx', citations: 'apa', title: 'Fares' });
  expect(buildRequestFields({ ...DEFAULTS, kind: 'evidence', documentFormat: 'print' }, 'Fares')).toEqual({
    format: 'html',
  });
  expect(buildRequestFields({ ...DEFAULTS, kind: 'data', style: 'mla' }, 'Fares')).toEqual({ format: 'mla' });
});

test('offers references only if a source is cited', () => {
  const listIds = (cited: number[]): string[] =>
    listDataFormats([{ ...createTurn(), answer: [], cited }]).map(({ id }) => id);
  expect(listIds([])).toEqual(['json']);
  expect(listIds([1])).toEqual(['references', 'ris', 'bib', 'json']);
});
