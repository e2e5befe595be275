// Finds the claims of the checked answer in the document that is being edited, and underlines those with a warning.

import { isHistoryTransaction } from 'prosemirror-history';
import type { Node } from 'prosemirror-model';
import { Plugin } from 'prosemirror-state';
import { Decoration, DecorationSet } from 'prosemirror-view';

import type { Turn } from '../lib/protocol';
import { buildDocument } from './conversion';
import { schema } from './schema';

export type ClaimRange = { claimIndex: number; from: number; to: number };

const BOUNDARY = '\n';
/** U+FFFC OBJECT REPLACEMENT CHARACTER. */
const ATOM = '\ufffc';

/** Returns a string whose index `n` describes the token after document position `n`. */
function flattenContent(parent: Node): string {
  const flattenNode = (node: Node): string =>
    node.text ?? (node.isLeaf ? ATOM : BOUNDARY + flattenContent(node) + BOUNDARY);
  return parent.children.map(flattenNode).join('');
}

function findOccurrences(text: string, pattern: string): number[] {
  const offsets = [];
  for (let offset = text.indexOf(pattern); offset >= 0; offset = text.indexOf(pattern, offset + 1))
    offsets.push(offset);
  return offsets;
}

function listMarkedRanges(document: Node): ClaimRange[] {
  const ranges: ClaimRange[] = [];
  document.descendants((node, position) => {
    const claimIndex: number | undefined = schema.marks.claim.isInSet(node.marks)?.attrs.index;
    if (claimIndex === undefined) return;
    const lastRange = ranges.at(-1);
    if (lastRange?.claimIndex === claimIndex && lastRange.to === position) lastRange.to += node.nodeSize;
    else ranges.push({ claimIndex, from: position, to: position + node.nodeSize });
  });
  return ranges;
}

/**
 * Returns the range in `document` of each claim of `turn` that satisfies `isSelected` and is unchanged. A text that
 * occurs several times, such as a cell's, is located only while its number of occurrences is the same.
 */
export function findClaimRanges(document: Node, turn: Turn, isSelected: (claimIndex: number) => boolean): ClaimRange[] {
  const checkedDocument = buildDocument({ blocks: turn.answer, passages: [] }, '');
  const checkedText = flattenContent(checkedDocument);
  const currentText = flattenContent(document);
  return listMarkedRanges(checkedDocument).flatMap(({ claimIndex, from, to }) => {
    if (!isSelected(claimIndex)) return [];
    const claimText = checkedText.slice(from, to).trimEnd();
    // A cell's text must not match part of a longer one.
    const padding = checkedDocument.resolve(from).node(-1).type.spec.tableRole ? BOUNDARY : '';
    const pattern = padding + claimText + padding;
    const checkedOffsets = findOccurrences(checkedText, pattern);
    const currentOffsets = findOccurrences(currentText, pattern);
    const offset = currentOffsets[checkedOffsets.indexOf(from - padding.length)];
    if (offset === undefined || currentOffsets.length !== checkedOffsets.length) return [];
    return { claimIndex, from: offset + padding.length, to: offset + padding.length + claimText.length };
  });
}

function buildWarningDecorations(document: Node, turn: Turn): DecorationSet {
  const ranges = findClaimRanges(document, turn, (claimIndex) => Boolean(turn.claims[claimIndex]?.warning));
  const decorations = ranges.map(({ claimIndex, from, to }) => {
    const warning = turn.claims[claimIndex]?.warning;
    const attributes = { class: warning?.is_alarm ? 'has-warning severe' : 'has-warning', title: warning?.label };
    return Decoration.inline(from, to, attributes, { warning });
  });
  return DecorationSet.create(document, decorations);
}

/**
 * A warning disappears when its sentence changes, since it was about other words. A transaction with the plugin's key
 * as metadata makes it read `getTurn` again.
 */
export function createWarningPlugin(getTurn: () => Turn): Plugin<DecorationSet> {
  const plugin: Plugin<DecorationSet> = new Plugin({
    state: {
      init: (_, { doc }) => buildWarningDecorations(doc, getTurn()),
      apply(transaction, decorations) {
        const isMove = ['paste', 'drop'].includes(transaction.getMeta('uiEvent'));
        if (isMove || transaction.getMeta(plugin) || isHistoryTransaction(transaction)) {
          return buildWarningDecorations(transaction.doc, getTurn());
        }
        const changedDecorations: Decoration[] = [];
        transaction.mapping.maps[0]?.forEach((from, to) => {
          changedDecorations.push(...decorations.find(from, to).filter((range) => range.from < to && from < range.to));
        });
        return decorations.remove(changedDecorations).map(transaction.mapping, transaction.doc);
      },
    },
    props: { decorations: (state) => plugin.getState(state) },
  });
  return plugin;
}
