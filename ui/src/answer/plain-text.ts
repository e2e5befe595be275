// Conversion of inline nodes to plain text.

import type { Inline } from '../lib/protocol';

/** Concatenates the text of `content`, omitting formatting and citations. */
export function toPlainText(content: Inline[]): string {
  return content.map(extractText).join('');
}

function extractText(inline: Inline): string {
  if ('content' in inline) return toPlainText(inline.content);
  if (inline.type === 'break') return '\n';
  if (inline.type === 'math') return inline.latex;
  return 'text' in inline ? inline.text : '';
}
