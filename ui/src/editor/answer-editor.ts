// The editor of one answer. It is imported dynamically, so that ProseMirror is loaded only when it is first used.

import 'prosemirror-view/style/prosemirror.css';
import 'prosemirror-gapcursor/style/gapcursor.css';
import './editor.css';

import { gapCursor } from 'prosemirror-gapcursor';
import { history } from 'prosemirror-history';
import { inputRules, wrappingInputRule } from 'prosemirror-inputrules';
import { keymap } from 'prosemirror-keymap';
import type { Node } from 'prosemirror-model';
import { EditorState, NodeSelection, type Plugin, Selection, TextSelection, type Transaction } from 'prosemirror-state';
import { isInTable, tableEditing } from 'prosemirror-tables';
import { type DecorationSet, EditorView, type NodeView } from 'prosemirror-view';

import { renderFormula } from '../answer/formula';
import type { AnswerContent, Evidence, Turn, Warning } from '../lib/protocol';
import {
  appendQuotation,
  createCitationInputRule,
  insertCitation,
  insertQuotation,
  replaceInvalidCitations,
} from './citing';
import { createWarningPlugin, findClaimRanges } from './claim-ranges';
import { type CommandName, COMMANDS, KEY_BINDINGS, listActiveCommands } from './commands';
import { buildDocument, serializeDocument } from './conversion';
import { type CitationAttributes, schema } from './schema';

const CURSOR_CONTEXT_CHARS = 28;
/** The height of the sticky toolbar, below which the cursor must stay. */
const TOOLBAR_HEIGHT_PX = 130;
const SCROLL_MARGIN = { top: TOOLBAR_HEIGHT_PX, bottom: 24, left: 8, right: 8 };

/** What the controls show about the selection. */
export type EditorStatus = {
  activeCommands: CommandName[];
  canUndo: boolean;
  canRedo: boolean;
  isInTable: boolean;
  /** The warning of the unchanged sentence at the cursor. */
  warning: Warning | null;
  /** The LaTeX of the selected formula. */
  formula: string | null;
  textBeforeCursor: string;
};

export type EditorOptions = {
  conversationId: string;
  /** Returns the turn with the last checked version of the answer. */
  getTurn: () => Turn;
  onUpdate: (isDocumentChanged: boolean) => void;
  onCitationClick: (selection: { sourceNumber: number; claimIndex?: number; evidence?: Evidence }) => void;
};

function createFormulaView({ attrs }: Node): NodeView {
  const dom = document.createElement('span');
  dom.className = attrs.isDisplay ? 'editor-formula display' : 'editor-formula';
  renderFormula(dom, attrs.latex, attrs.isDisplay);
  return { dom, ignoreMutation: () => true };
}

/** Shows `content` in `container` without editing. Returns the cleanup function. */
export function renderReadOnly(container: HTMLElement, content: AnswerContent): () => void {
  const view = new EditorView(container, {
    state: EditorState.create({ doc: buildDocument(content, '') }),
    editable: () => false,
    nodeViews: { math: createFormulaView },
  });
  return () => view.destroy();
}

/** Its state, including the undo history, outlives the view, which exists only while the conversation is displayed. */
export class AnswerEditor {
  #options: EditorOptions;
  #state: EditorState;
  #initialDocument: Node;
  #warningPlugin: Plugin<DecorationSet>;
  #view: EditorView | null = null;
  #isEditable = true;
  #hadFocus = false;

  constructor(content: AnswerContent, options: EditorOptions) {
    this.#options = options;
    this.#initialDocument = buildDocument(content, options.conversationId);
    this.#warningPlugin = createWarningPlugin(options.getTurn);
    const rules = [
      createCitationInputRule(options.conversationId, this.#isValidCitation),
      wrappingInputRule(/^[-*] $/, schema.nodes.bullet_list),
      wrappingInputRule(/^1\. $/, schema.nodes.ordered_list),
    ];
    const plugins = [inputRules({ rules }), keymap(KEY_BINDINGS), gapCursor(), history(), tableEditing()];
    this.#state = EditorState.create({ doc: this.#initialDocument, plugins: [...plugins, this.#warningPlugin] });
  }

  /** Returns the cleanup function. */
  mountView(container: HTMLElement): () => void {
    const view = new EditorView(container, {
      state: this.#state,
      attributes: { role: 'textbox', 'aria-multiline': 'true', 'aria-label': 'Answer' },
      editable: () => this.#isEditable,
      scrollMargin: SCROLL_MARGIN,
      scrollThreshold: SCROLL_MARGIN,
      nodeViews: { math: createFormulaView },
      dispatchTransaction: this.#dispatchTransaction,
      transformPasted: (slice) => replaceInvalidCitations(slice, this.#isValidCitation),
      handleClickOn: (_view, _position, node, nodePosition) => this.#handleNodeClick(node, nodePosition),
    });
    this.#view = view;
    return () => {
      view.destroy();
      if (this.#view === view) this.#view = null;
    };
  }

  isChanged(): boolean {
    return !this.#state.doc.eq(this.#initialDocument);
  }

  getContent(): AnswerContent {
    return serializeDocument(this.#state.doc);
  }

  getStatus(): EditorStatus {
    const state = this.#state;
    const { selection } = state;
    const { parent, parentOffset, pos: position } = selection.$to;
    const isFormula = selection instanceof NodeSelection && selection.node.type === schema.nodes.math;
    return {
      activeCommands: listActiveCommands(state),
      canUndo: COMMANDS.undo(state),
      canRedo: COMMANDS.redo(state),
      isInTable: isInTable(state),
      warning: this.#warningPlugin.getState(state)?.find(position, position)[0]?.spec.warning ?? null,
      formula: isFormula ? selection.node.attrs.latex : null,
      textBeforeCursor: parent.textBetween(Math.max(0, parentOffset - CURSOR_CONTEXT_CHARS), parentOffset, ' '),
    };
  }

  setEditable(isEditable: boolean): void {
    if (this.#isEditable) this.#hadFocus = this.#view?.hasFocus() ?? false;
    this.#isEditable = isEditable;
    this.#view?.updateState(this.#state);
    if (isEditable && this.#hadFocus) this.#view?.focus();
  }

  /** Replaces the document and clears the undo history. The result of `isChanged` is preserved. */
  replaceContent(content: AnswerContent): void {
    const doc = buildDocument(content, this.#options.conversationId);
    if (!this.isChanged()) this.#initialDocument = doc;
    const selection = Selection.near(doc.resolve(Math.min(this.#state.selection.head, doc.content.size)));
    this.#state = EditorState.create({ doc, selection, plugins: this.#state.plugins });
    this.#view?.updateState(this.#state);
    this.#options.onUpdate(false);
  }

  /** Call it when the warnings of the turn have changed. */
  refreshWarnings(): void {
    this.#dispatchTransaction(this.#state.tr.setMeta(this.#warningPlugin, true));
  }

  /** Puts the cursor at the end of the claim `claimIndex` or, without one, in the first line that is visible. */
  moveCursor(claimIndex?: number): void {
    const { doc, tr: transaction } = this.#state;
    const [range] = findClaimRanges(doc, this.#options.getTurn(), (index) => index === claimIndex);
    if (range) return this.#applyAndFocus(transaction.setSelection(TextSelection.create(doc, range.to)));
    const left = (this.#view?.dom.getBoundingClientRect().left ?? 0) + 1;
    const position = this.#view?.posAtCoords({ left, top: 2 * TOOLBAR_HEIGHT_PX })?.pos ?? 0;
    const isStartVisible = (this.#view?.dom.getBoundingClientRect().top ?? 0) > 0;
    this.#dispatchTransaction(transaction.setSelection(Selection.near(doc.resolve(isStartVisible ? 0 : position))));
    this.#view?.focus();
  }

  runCommand(name: CommandName): void {
    if (this.#isEditable) COMMANDS[name](this.#state, this.#dispatchTransaction);
    this.#view?.focus();
  }

  insertCitation(sourceNumber: number, passage: Evidence | null = null): void {
    this.#applyAndFocus(insertCitation(this.#state, this.#buildCitation(sourceNumber, passage)));
  }

  /** Inserts `text` at the cursor or, if `shouldAppend`, as a block at the end. */
  insertQuotation(text: string, passage: Evidence, shouldAppend: boolean): void {
    const insert = shouldAppend ? appendQuotation : insertQuotation;
    this.#applyAndFocus(insert(this.#state, text, this.#buildCitation(passage.n, passage)));
  }

  /** Replaces the LaTeX of the selected formula, or removes the formula if `latex` is blank. */
  setFormula(latex: string): void {
    const { tr: transaction, selection } = this.#state;
    if (this.getStatus().formula === null) return;
    if (latex.trim()) transaction.setNodeAttribute(selection.from, 'latex', latex.trim());
    else transaction.deleteSelection();
    this.#applyAndFocus(transaction);
  }

  #buildCitation(sourceNumber: number, passage: Evidence | null): CitationAttributes {
    return { conversationId: this.#options.conversationId, sourceNumber, passage };
  }

  #isValidCitation = ({ conversationId, sourceNumber }: CitationAttributes): boolean =>
    conversationId === this.#options.conversationId &&
    this.#options.getTurn().sources.some(({ n }) => n === sourceNumber);

  #handleNodeClick(node: Node, position: number): boolean {
    if (node.type !== schema.nodes.citation) return false;
    const { sourceNumber, passage } = node.attrs as CitationAttributes;
    const turn = this.#options.getTurn();
    const ranges = findClaimRanges(
      this.#state.doc,
      turn,
      (index) => !!turn.claims[index]?.cites.includes(sourceNumber),
    );
    const claimIndex = ranges.find(({ from, to }) => from <= position && position < to)?.claimIndex;
    this.#dispatchTransaction(this.#state.tr.setSelection(TextSelection.create(this.#state.doc, position + 1)));
    this.#options.onCitationClick({ sourceNumber, claimIndex, evidence: passage ?? undefined });
    return true;
  }

  #applyAndFocus(transaction: Transaction): void {
    if (!this.#isEditable) return;
    // The view scrolls only to a selection that is in the DOM, which requires the focus.
    this.#view?.focus();
    this.#dispatchTransaction(transaction.scrollIntoView());
  }

  #dispatchTransaction = (transaction: Transaction): void => {
    this.#state = this.#state.apply(transaction);
    this.#view?.updateState(this.#state);
    this.#options.onUpdate(transaction.docChanged);
  };
}
