// The edits of one conversation: its open editors, and the actions that change a finished turn.

import { tick } from 'svelte';
import { SvelteMap } from 'svelte/reactivity';

import * as backend from '../lib/backend';
import type { Turn } from '../lib/protocol';
import { EditSession } from './edit-session.svelte';
import { pane } from './pane.svelte';
import { toast } from './toast.svelte';

/** The part of `ChatState` that edits use. */
type EditedChat = {
  readonly id: string | null;
  readonly turns: Turn[];
  readonly isBusy: boolean;
  replaceTurn: (turn: Turn) => void;
  judgeTurn: (turnIndex: number, runJudge: typeof backend.judgeEditedClaims) => Promise<void>;
};

export class AnswerEdits {
  /** The open editors, by turn index. */
  readonly sessions = new SvelteMap<number, EditSession>();
  /** True while a command holds the conversation's lock. */
  isSaving = $state(false);

  #chat: EditedChat;

  constructor(chat: EditedChat) {
    this.#chat = chat;
  }

  /** Resolves to the session of the turn once its editor is displayed, or to undefined after showing an error. */
  async openEditor(turnIndex: number): Promise<EditSession | undefined> {
    const { id, turns } = this.#chat;
    const turn = turns[turnIndex];
    if (id && turn && !this.sessions.has(turnIndex)) {
      const session = await EditSession.open(id, () => this.#chat.turns[turnIndex] ?? turn).catch(toast.showError);
      // A concurrent call may have opened one during the request.
      if (session && !this.sessions.has(turnIndex)) this.sessions.set(turnIndex, session);
    }
    await tick();
    return this.sessions.get(turnIndex);
  }

  /** Opens the editor with the cursor in the claim `claimIndex`, or in the visible text. */
  async startEditing(turnIndex: number, claimIndex?: number): Promise<void> {
    (await this.openEditor(turnIndex))?.editor.moveCursor(claimIndex);
  }

  /** Saves the edit, closes the editor, and has the changed claims judged. The editor stays open if saving fails. */
  async finishEditing(turnIndex: number): Promise<void> {
    const session = this.sessions.get(turnIndex);
    if (!session?.hasChanges()) return this.discardEdit(turnIndex);
    await this.#replaceAnswer(async () => {
      const turn = await session.commitEdit();
      if (turn) this.sessions.delete(turnIndex);
      return turn;
    });
  }

  /** Finishes every open editor, so that a follow-up or an export has the text on screen. Resolves to true on success. */
  async finishAllEditing(): Promise<boolean> {
    for (const turnIndex of [...this.sessions.keys()]) await this.finishEditing(turnIndex);
    if (this.sessions.size === 0) return true;
    const [session] = this.sessions.values();
    const message = session?.errorMessage || 'Your changes can be saved once the running answer or check has ended.';
    toast.showError({ code: 'busy', message });
    return false;
  }

  async discardEdit(turnIndex: number): Promise<void> {
    const session = this.sessions.get(turnIndex);
    const turn = this.#chat.turns[turnIndex];
    if (!session || !turn) return;
    this.sessions.delete(turnIndex);
    if (turn.has_edit_draft) this.#chat.replaceTurn({ ...turn, has_edit_draft: false });
    if (session.hasChanges()) {
      toast.showConfirmation('Changes discarded', () => {
        toast.dismissMessage();
        if (this.sessions.has(turnIndex)) return;
        this.sessions.set(turnIndex, session);
        session.setDiscarded(false);
      });
    }
    await session.setDiscarded(true);
  }

  async restoreOriginal(turnIndex: number): Promise<void> {
    const { id } = this.#chat;
    if (!id) return;
    await this.#replaceAnswer(async () => {
      const editedContent = await backend.loadAnswerContent(id, turnIndex);
      const turn = await backend.restoreOriginalAnswer(id, turnIndex);
      toast.showConfirmation('Original restored', () => {
        toast.dismissMessage();
        this.#replaceAnswer(() => backend.editAnswer(id, turnIndex, editedContent));
      });
      return turn;
    });
  }

  /** Clears the warning of a claim with `note`, or brings it back if `note` is null. Resolves to true on success. */
  async reviewClaim(turnIndex: number, claimIndex: number, note: string | null): Promise<boolean> {
    const { id } = this.#chat;
    return id !== null && (await this.#saveTurn(() => backend.reviewClaim(id, turnIndex, claimIndex, note))) !== null;
  }

  async #replaceAnswer(save: () => Promise<Turn | null>): Promise<void> {
    const turn = await this.#saveTurn(save);
    if (!turn) return;
    // The selection has the index of a claim of the previous version.
    if (pane.turnIndex === turn.index && pane.selection) pane.selection = null;
    const hasPendingClaim = turn.claims.some(({ is_edited: isEdited, judgement }) => isEdited && !judgement);
    if (hasPendingClaim) await this.#chat.judgeTurn(turn.index, backend.judgeEditedClaims);
  }

  /** Resolves to null if the chat is busy or `save` fails. */
  async #saveTurn(save: () => Promise<Turn | null>): Promise<Turn | null> {
    if (this.#chat.isBusy) return null;
    this.isSaving = true;
    const turn = (await save().catch(toast.showError)) ?? null;
    this.isSaving = false;
    if (turn) this.#chat.replaceTurn(turn);
    return turn;
  }
}
