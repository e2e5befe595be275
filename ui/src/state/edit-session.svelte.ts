// State of one answer while it is being edited: its editor, and the draft that lets it survive a crash.

import type { AnswerEditor, EditorStatus } from '../editor/answer-editor';
import * as backend from '../lib/backend';
import { coalesceCalls } from '../lib/coalesce';
import { toAppError } from '../lib/errors';
import type { AnswerContent, Turn } from '../lib/protocol';
import { pane } from './pane.svelte';

/** The longest time for which a change is not yet being stored. */
export const DRAFT_SAVE_DELAY_MS = 200;

export class EditSession {
  readonly editor: AnswerEditor;
  /** Whether it started from a stored draft instead of the current answer. */
  readonly isRecovered: boolean;
  status: EditorStatus;
  /** Why the draft or the edit could not be saved. Empty after a successful save. */
  errorMessage = $state('');

  #conversationId: string;
  #turnIndex: number;
  #isDiscarded = false;
  #saveTimeoutId: number | undefined;
  #pendingRedaction: Promise<void> = Promise.resolve();

  static async open(conversationId: string, getTurn: () => Turn): Promise<EditSession> {
    const turn = getTurn();
    const [{ AnswerEditor }, content] = await Promise.all([
      import('../editor/answer-editor'),
      backend.loadAnswerContent(conversationId, turn.index),
    ]);
    const createEditor = (onUpdate: (isDocumentChanged: boolean) => void): AnswerEditor =>
      new AnswerEditor(content, {
        conversationId,
        getTurn,
        onUpdate,
        onCitationClick: (selection) => pane.showSelection(turn.index, selection),
      });
    return new EditSession(conversationId, turn, createEditor);
  }

  private constructor(
    conversationId: string,
    turn: Turn,
    createEditor: (onUpdate: (isDocumentChanged: boolean) => void) => AnswerEditor,
  ) {
    this.#conversationId = conversationId;
    this.#turnIndex = turn.index;
    this.isRecovered = turn.has_edit_draft === true;
    this.editor = createEditor((isDocumentChanged) => {
      this.status = this.editor.getStatus();
      if (isDocumentChanged) this.#saveTimeoutId ??= window.setTimeout(() => this.#flushDraft(), DRAFT_SAVE_DELAY_MS);
    });
    this.status = $state.raw(this.editor.getStatus());
  }

  hasChanges(): boolean {
    return this.isRecovered || this.editor.isChanged();
  }

  /** Resolves to the turn with the edited answer, or to null after setting `errorMessage`. */
  async commitEdit(): Promise<Turn | null> {
    await this.#pendingRedaction;
    this.editor.setEditable(false);
    // A draft that was written after the edit would reopen the editor at the next launch.
    await this.#flushDraft();
    try {
      return await backend.editAnswer(this.#conversationId, this.#turnIndex, this.editor.getContent());
    } catch (error) {
      this.errorMessage = toAppError(error).message;
      this.editor.setEditable(true);
      return null;
    }
  }

  /**
   * Stores the draft, runs `redact`, and adopts the stored content if `redact` changed it. The editor is read-only
   * meanwhile, so that no keystroke stores the unredacted text again. `redact` must not reject.
   */
  applyRedaction(redact: () => Promise<void>): Promise<void> {
    const loadContent = (): Promise<AnswerContent | null> =>
      backend.loadAnswerContent(this.#conversationId, this.#turnIndex).catch(() => null);
    this.#pendingRedaction = this.#pendingRedaction.then(async () => {
      this.editor.setEditable(false);
      await this.#flushDraft();
      const previousContent = await loadContent();
      await redact();
      const content = await loadContent();
      // After a failed save, the stored content lacks the latest changes.
      if (content && !this.errorMessage && JSON.stringify(content) !== JSON.stringify(previousContent)) {
        this.editor.replaceContent(content);
      }
      this.editor.setEditable(true);
    });
    return this.#pendingRedaction;
  }

  /** Removes the stored draft or, if `isDiscarded` is false, stores it again. */
  setDiscarded(isDiscarded: boolean): Promise<void> {
    this.#isDiscarded = isDiscarded;
    return this.#flushDraft();
  }

  #flushDraft(): Promise<void> {
    window.clearTimeout(this.#saveTimeoutId);
    this.#saveTimeoutId = undefined;
    return this.#saveDraft();
  }

  #saveDraft = coalesceCalls(async () => {
    const draft = !this.#isDiscarded && this.hasChanges() ? this.editor.getContent() : null;
    this.errorMessage = await backend.saveEditDraft(this.#conversationId, this.#turnIndex, draft).then(
      () => '',
      (error) => toAppError(error).message,
    );
  });
}
