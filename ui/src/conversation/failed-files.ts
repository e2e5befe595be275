// The one-line summary of the files that a turn could not read.

import { formatCount } from '../lib/format';
import type { FailedSource } from '../lib/protocol';
import { isFileUrl } from '../lib/source-url';

/** `subject` is the name of a single file, or the count of several. */
export type FailedFileGroup = { label: string; subject: string };

/** Returns the missing files and then the unreadable ones. An empty group is omitted. */
export function summarizeFailedFiles(failedSources: FailedSource[]): FailedFileGroup[] {
  const files = failedSources.filter(({ url }) => isFileUrl(url));
  const buildGroup = (label: string, isMissing: boolean): FailedFileGroup[] => {
    const entries = files.filter(({ is_missing = false }) => is_missing === isMissing);
    if (!entries[0]) return [];
    const fileCount = entries.reduce((sum, { file_count = 1 }) => sum + file_count, 0);
    return [{ label, subject: fileCount === 1 ? entries[0].name : formatCount(fileCount, 'file') }];
  };
  return [...buildGroup('Missing', true), ...buildGroup('Not read', false)];
}
