// Source URLs: recognizing local files, and building deep links to quoted text.

import type { Evidence, Source } from './protocol';

/** Number of words in each of the start and end terms of a text fragment. */
const FRAGMENT_TERM_WORDS = 5;
/** Limits the length of the URL of a wide table row. */
const MAX_FRAGMENT_CELLS = 12;
/** The snapshot has the marker of a list item as text, but in the page the browser generates it. */
const LIST_MARKER_PATTERN = /^(?:-?\d+[.)]|[-*•])\s+/;

export const isFileUrl = (url: string): boolean => url.startsWith('file:');

/** Returns the URL of `source` with a page fragment or a text fragment that points at `evidence`, if given. */
export function buildSourceUrl(source: Source, evidence?: Evidence): string {
  if (!evidence) return source.url;
  const baseUrl = source.url.split('#')[0];
  if (evidence.page !== null) return `${baseUrl}#page=${evidence.page}`;
  return `${baseUrl}#:~:${buildTextDirectives(evidence.quote)}`;
}

/**
 * A term cannot span table cells, so each cell gets a directive. Its neighbors are the prefix and the suffix, which
 * distinguish it from equal text elsewhere in the page.
 */
function buildTextDirectives(quote: string): string {
  const cells = quote
    .replace(LIST_MARKER_PATTERN, '')
    .split(/(?:^|\s)\|(?=\s|$)/)
    .filter((cell) => cell.trim())
    .map((cell) => cell.trim().replaceAll('\\|', '|').split(/\s+/));
  const directives = cells.slice(0, MAX_FRAGMENT_CELLS).map((words, index) => {
    const [previousWords, nextWords] = [cells[index - 1], cells[index + 1]];
    const prefix = previousWords ? `${encodeTerm(previousWords.slice(-FRAGMENT_TERM_WORDS))}-,` : '';
    const suffix = nextWords ? `,-${encodeTerm(nextWords.slice(0, FRAGMENT_TERM_WORDS))}` : '';
    return `text=${prefix}${encodeRange(words)}${suffix}`;
  });
  return directives.join('&');
}

function encodeRange(words: string[]): string {
  if (words.length <= 2 * FRAGMENT_TERM_WORDS) return encodeTerm(words);
  // The snapshot lacks the page's reference marks, so a long quote is matched by its start and end only.
  return `${encodeTerm(words.slice(0, FRAGMENT_TERM_WORDS))},${encodeTerm(words.slice(-FRAGMENT_TERM_WORDS))}`;
}

/** A hyphen is a delimiter in a text fragment, and `encodeURIComponent` does not escape it. */
function encodeTerm(words: string[]): string {
  return encodeURIComponent(words.join(' ')).replaceAll('-', '%2D');
}
