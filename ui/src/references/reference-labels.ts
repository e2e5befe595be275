// The wording of references in the window.

import type { Author, ReferenceRecord, WorkKind } from '../lib/protocol';

const MAX_LISTED_AUTHORS = 3;

/** `containerLabel` is absent for a kind that is not part of a larger work. */
export const WORK_KINDS: Record<WorkKind, { label: string; containerLabel?: string }> = {
  article: { label: 'Journal article', containerLabel: 'Journal' },
  preprint: { label: 'Preprint' },
  conference_paper: { label: 'Conference paper', containerLabel: 'Proceedings' },
  chapter: { label: 'Book chapter', containerLabel: 'Book' },
  book: { label: 'Book' },
  report: { label: 'Report' },
  thesis: { label: 'Thesis' },
  web_page: { label: 'Web page', containerLabel: 'Website' },
  document: { label: 'Other document' },
};

export function formatAuthorName(author: Author): string {
  return author.type === 'person' ? `${author.given_name} ${author.family_name}`.trim() : author.name;
}

/** Returns a line such as "Ann Lee, Bo Ek · 2026 · Orchard Letters". */
export function formatReferenceSummary({ authors, year, container_title, publisher }: ReferenceRecord): string {
  const names = authors.slice(0, MAX_LISTED_AUTHORS).map(formatAuthorName).join(', ');
  const byline = authors.length > MAX_LISTED_AUTHORS ? `${names} et al.` : names;
  return [byline, year, container_title || publisher].filter(Boolean).join(' · ');
}

/** Returns a line such as "No author or year found", or an empty string if `record` has both. */
export function formatMissingFields({ authors, year }: ReferenceRecord): string {
  const fieldNames = [authors.length === 0 && 'author', year === null && 'year'].filter(Boolean);
  return fieldNames.length > 0 ? `No ${fieldNames.join(' or ')} found` : '';
}
