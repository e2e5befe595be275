import { expect, test } from 'vitest';

import type { FailedSource } from '../lib/protocol';
import { summarizeFailedFiles } from './failed-files';

function createFailure(name: string, fields: Partial<FailedSource> = {}): FailedSource {
  return { url: `file:///${name}`, name, reason: '', ...fields };
}

test('names a missing file first, and counts the files of grouped entries', () => {
  const failures = [
    createFailure('scan.pdf'),
    createFailure('a.jpg and 9 more', { file_count: 10 }),
    createFailure('minutes.txt', { is_missing: true }),
  ];
  expect(summarizeFailedFiles(failures)).toEqual([
    { label: 'Missing', subject: 'minutes.txt' },
    { label: 'Not read', subject: '11 files' },
  ]);
});

test('omits web pages', () => {
  expect(summarizeFailedFiles([createFailure('page', { url: 'https://ferry.test/' })])).toEqual([]);
});
