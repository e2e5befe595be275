// The labels of a file list: states, progress and the displayed range.

import { formatCount } from '../lib/format';
import type { FileCounts, FileState, LibraryPage } from '../lib/protocol';

/** In the order of the filter buttons. */
export const FILE_STATE_LABELS: Record<FileState, string> = {
  read: 'Read',
  pending: 'Not read yet',
  changed: 'Changed',
  missing: 'Missing',
  unreadable: 'Unreadable',
};

export function sumCounts(counts: FileCounts): number {
  return Object.values(counts).reduce((sum, count) => sum + count, 0);
}

function countUnreadFiles({ pending, changed }: FileCounts): number {
  return pending + changed;
}

/** The label of the button that stops or starts reading. */
export function formatReadingAction(page: LibraryPage | null): string {
  if (page?.progress) return 'Stop';
  return page && countUnreadFiles(page.counts) + (page.needs_ocr_download ? 0 : page.pending_scan_count) > 0
    ? 'Continue reading'
    : 'Check again';
}

export function formatProgress({ progress, counts }: LibraryPage): string {
  if (progress?.phase === 'checking') return 'Looking for new and changed files…';
  if (progress?.phase === 'indexing') return 'Getting the files ready to search…';
  if (progress?.phase === 'recognizing') {
    const { done_count: doneCount, total_count: pageCount } = progress;
    return `Recognising text: page ${Math.min(doneCount + 1, pageCount)} of ${pageCount}`;
  }
  if (progress)
    return `Reading: ${progress.done_count.toLocaleString('en')} of ${formatCount(progress.total_count, 'file')}`;
  const unreadCount = countUnreadFiles(counts);
  if (unreadCount > 0) return `${formatCount(unreadCount, 'file')} still to read.`;
  const sentences = [`${formatCount(counts.read, 'file')} read.`];
  if (counts.unreadable > 0) sentences.push(`${counts.unreadable.toLocaleString('en')} could not be read.`);
  if (counts.missing > 0) sentences.push(`${counts.missing.toLocaleString('en')} missing.`);
  return sentences.join(' ');
}

/** `offset` is the index of the page's first file among the matching files. */
export function formatFileRange({ files, match_count, counts }: LibraryPage, offset: number): string {
  if (match_count === 0) return sumCounts(counts) > 0 ? 'No file matches.' : '';
  if (files.length === match_count) return formatCount(match_count, 'file');
  const [firstNumber, lastNumber] = [offset + 1, offset + files.length].map((number) => number.toLocaleString('en'));
  return `${firstNumber} to ${lastNumber} of ${formatCount(match_count, 'file')}`;
}
