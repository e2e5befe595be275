// Reads the words that the user has selected in a snapshot.

/** `precedingText` is the part of the first selected line before the selection. */
export type SelectedText = { text: string; precedingText: string };

/** Returns null unless `selection` is within a snapshot and has text. Page labels and buttons are left out. */
export function readSourceSelection(selection: Selection | null): SelectedText | null {
  if (!selection || selection.isCollapsed) return null;
  const range = selection.getRangeAt(0);
  const snapshot = range.startContainer.parentElement?.closest('.snapshot');
  const lines = [...(snapshot?.querySelectorAll('p:not(.page)') ?? [])].filter((line) => range.intersectsNode(line));
  const [firstLine] = lines;
  if (!firstLine) return null;

  const readSelectedPart = (line: Element): string => {
    const part = new Range();
    part.selectNodeContents(line);
    if (line.contains(range.startContainer)) part.setStart(range.startContainer, range.startOffset);
    if (line.contains(range.endContainer)) part.setEnd(range.endContainer, range.endOffset);
    return String(part);
  };
  const text = lines.map(readSelectedPart).join(' ').replace(/\s+/g, ' ').trim();
  const precedingRange = new Range();
  precedingRange.setStart(firstLine, 0);
  precedingRange.setEnd(range.startContainer, range.startOffset);
  return text ? { text, precedingText: String(precedingRange) } : null;
}
