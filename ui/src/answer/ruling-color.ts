// Selects the color of the ruling that Check mode puts under each claim heading.

import type { Block } from '../lib/protocol';
import { toPlainText } from './plain-text';

/** Keyed by the symbol that opens each ruling label of the engine's `AnswerText`. */
const COLORS_BY_SYMBOL: Partial<Record<string, string>> = {
  '✓': 'var(--accent)',
  '✗': 'var(--error)',
  '~': 'var(--warning)',
  '?': 'var(--warning)',
};

/** Returns a CSS color if `blocks[index]`, of a Check mode answer, is the ruling on the preceding heading. */
export function selectRulingColor(blocks: Block[], index: number): string | undefined {
  const heading = blocks[index - 1];
  const block = blocks[index];
  if (heading?.type !== 'heading' || heading.content[0]?.type !== 'claim' || block?.type !== 'paragraph') return;
  return COLORS_BY_SYMBOL[toPlainText(block.content).charAt(0)];
}
