// Inserts citations and quotations, and validates the citations that are typed or pasted.

import { InputRule } from 'prosemirror-inputrules';
import { Fragment, type Node, Slice } from 'prosemirror-model';
import { type EditorState, Selection, type Transaction } from 'prosemirror-state';

import { type CitationAttributes, schema } from './schema';

const { nodes } = schema;

/** Whether the answer can have a citation with these attributes. */
type CitationValidator = (attributes: CitationAttributes) => boolean;

function canHoldCitation(state: EditorState): boolean {
  return state.selection.$to.parent.type.contentMatch.matchType(nodes.citation) !== null;
}

/** Returns the end of the selection or, if that is inside a word, the end of the word. */
function findInsertionPosition({ selection: { $to } }: EditorState): number {
  const isAfterWord = /[\p{L}\p{N}]$/u.test($to.nodeBefore?.text ?? '');
  // Scripts without case, such as Chinese, may have no spaces, so their characters do not extend a word.
  const wordEnd = /^(?:[\p{Lu}\p{Ll}\p{N}]|[.,](?=\p{N}))*/u.exec($to.nodeAfter?.text ?? '')?.[0] ?? '';
  return $to.pos + (isAfterWord ? wordEnd.length : 0);
}

/** Inserts `block` at `position`, and puts the cursor at its end. */
function insertBlock(state: EditorState, position: number, block: Node): Transaction {
  const transaction = state.tr.insert(position, block);
  return transaction.setSelection(Selection.near(transaction.doc.resolve(position + block.nodeSize), -1));
}

function insertInlines(state: EditorState, from: number, to: number, inlines: Node[]): Transaction {
  if (!canHoldCitation(state)) {
    return insertBlock(state, state.selection.$to.after(1), nodes.paragraph.create(null, inlines));
  }
  const transaction = state.tr.replaceWith(from, to, inlines);
  return transaction.setSelection(Selection.near(transaction.doc.resolve(from + Fragment.from(inlines).size)));
}

/** The citation goes before the final punctuation of a sentence, and replaces an adjacent one of the same source. */
export function insertCitation(state: EditorState, attributes: CitationAttributes): Transaction {
  let position = findInsertionPosition(state);
  position -= /[.。]?\s*$/.exec(state.doc.resolve(position).nodeBefore?.text ?? '')?.[0].length ?? 0;
  const { nodeBefore, nodeAfter } = state.doc.resolve(position);
  const isSameSource = (node: Node | null): boolean => node?.attrs.sourceNumber === attributes.sourceNumber;
  const from = position - Number(isSameSource(nodeBefore));
  const transaction = insertInlines(state, from, position + Number(isSameSource(nodeAfter)), [
    nodes.citation.create(attributes),
  ]);
  // Typing continues after the punctuation.
  const cursor = transaction.mapping.map(findInsertionPosition(state));
  return canHoldCitation(state)
    ? transaction.setSelection(Selection.near(transaction.doc.resolve(cursor)))
    : transaction;
}

/** Inserts `text` in quotation marks after the selection, followed by its citation. */
export function insertQuotation(state: EditorState, text: string, attributes: CitationAttributes): Transaction {
  const position = findInsertionPosition(state);
  const { nodeBefore, nodeAfter } = state.doc.resolve(position);
  const leadingSpace = nodeBefore && !/[\s(]$/.test(nodeBefore.text ?? '') ? ' ' : '';
  const trailingSpace = /^[\p{L}\p{N}]/u.test(nodeAfter?.text ?? '') ? [schema.text(' ')] : [];
  const nestedText = text.replaceAll('“', '‘').replaceAll('”', '’');
  const quotation = schema.text(`${leadingSpace}“${nestedText}”`);
  return insertInlines(state, position, position, [quotation, nodes.citation.create(attributes), ...trailingSpace]);
}

/** Appends `text` to the document as a block quotation with its citation. */
export function appendQuotation(state: EditorState, text: string, attributes: CitationAttributes): Transaction {
  const paragraph = nodes.paragraph.create(null, [schema.text(text), nodes.citation.create(attributes)]);
  return insertBlock(state, state.doc.content.size, nodes.quote.create(null, paragraph));
}

/** Turns a typed `[1]` into a citation. */
export function createCitationInputRule(conversationId: string, isValid: CitationValidator): InputRule {
  const replaceMarker = (state: EditorState, match: RegExpMatchArray, from: number, to: number): Transaction | null => {
    const attributes = { conversationId, sourceNumber: Number(match[1]), passage: null };
    return isValid(attributes) ? state.tr.replaceWith(from, to, nodes.citation.create(attributes)) : null;
  };
  return new InputRule(/ ?\[(\d{1,4})\]$/, replaceMarker, { inCodeMark: false });
}

/** Turns each invalid citation of `slice` into text, so that a number from another conversation cites nothing here. */
export function replaceInvalidCitations(slice: Slice, isValid: CitationValidator): Slice {
  const replaceNode = (node: Node): Node => {
    if (node.type !== nodes.citation) return node.isLeaf ? node : node.copy(replaceChildren(node.content));
    return isValid(node.attrs as CitationAttributes) ? node : schema.text(` ${node.textContent}`, node.marks);
  };
  const replaceChildren = (fragment: Fragment): Fragment => Fragment.fromArray(fragment.content.map(replaceNode));
  return new Slice(replaceChildren(slice.content), slice.openStart, slice.openEnd);
}
