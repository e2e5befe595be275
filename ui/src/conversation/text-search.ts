// Case-insensitive text search in a DOM subtree.

const MAX_MATCHES = 500;

/** A text node and its start offset in the concatenated text. */
type TextSegment = { node: Text; offset: number };

/** Finds `query` in the text of `root`. A match can span elements, because formatting and citations split sentences. */
export function findTextRanges(root: Node, query: string): Range[] {
  const lowercaseQuery = query.toLowerCase();
  if (!lowercaseQuery) return [];
  const { text, segments } = collectLowercaseText(root);
  const ranges: Range[] = [];
  let start = text.indexOf(lowercaseQuery);
  while (start >= 0 && ranges.length < MAX_MATCHES) {
    const end = start + lowercaseQuery.length;
    ranges.push(createRange(segments, start, end));
    start = text.indexOf(lowercaseQuery, end);
  }
  return ranges;
}

function collectLowercaseText(root: Node): { text: string; segments: TextSegment[] } {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const segments: TextSegment[] = [];
  let text = '';
  while (walker.nextNode()) {
    const node = walker.currentNode as Text;
    segments.push({ node, offset: text.length });
    // Lowercasing can change the length (as for "İ"), which would invalidate the offsets.
    const lowercaseText = node.data.toLowerCase();
    text += lowercaseText.length === node.length ? lowercaseText : node.data;
  }
  return { text, segments };
}

/** `start` (inclusive) and `end` (exclusive) are offsets in the concatenated text. */
function createRange(segments: TextSegment[], start: number, end: number): Range {
  const startSegment = segments.findLast(({ offset }) => offset <= start);
  const endSegment = segments.findLast(({ offset }) => offset < end);
  const range = document.createRange();
  if (startSegment && endSegment) {
    range.setStart(startSegment.node, start - startSegment.offset);
    range.setEnd(endSegment.node, end - endSegment.offset);
  }
  return range;
}
