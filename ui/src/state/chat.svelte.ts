// State of one conversation. It keeps receiving turn updates while another conversation is displayed.

import * as backend from '../lib/backend';
import { toAppError } from '../lib/errors';
import type {
  AppError,
  AskRequest,
  Block,
  Conversation,
  Mode,
  PendingAttachment,
  Source,
  Turn,
  TurnInput,
  TurnUpdate,
  UserInputRequest,
} from '../lib/protocol';
import { AnswerEdits } from './answer-edits.svelte';
import { NEW_CONVERSATION_KEY, preferences } from './preferences.svelte';
import { toast } from './toast.svelte';

/** Fields that override those of the request that `askQuestion` builds. */
export type AskOptions = Partial<AskRequest>;

function hasSameUrl({ attachment: left }: PendingAttachment, { attachment: right }: PendingAttachment): boolean {
  return 'url' in left && 'url' in right && left.url === right.url;
}

export class ChatState {
  /** The conversation ID. Null until the first turn has started. */
  id = $state<string | null>(null);
  /** If empty, the first question is displayed as the title. */
  title = $state('');
  turns = $state.raw<Turn[]>([]);
  /** The content of the question box. */
  questionText = $state('');
  /** Attachments for the next question. */
  pendingAttachments = $state.raw<PendingAttachment[]>([]);
  isWebEnabled = $state(true);
  /** Incremented to move the focus to the question box. */
  focusRequestCount = $state(0);
  /** The mode of the next question only. If undefined, the engine chooses. */
  mode = $state<Mode | undefined>();
  doubleCheckingTurnIndex = $state<number | null>(null);
  /** Whether to exclude the conversation from the history. Takes effect with the first question. */
  isPrivate = $state(false);
  /** The conversation's project, which may have been dissolved. The first question adds a new conversation to it. */
  projectId = $state<string | null>(null);
  /** The request for user input on which the running turn or double-check is blocked. */
  inputRequest = $state.raw<UserInputRequest | null>(null);
  /** The progress text of the running turn. */
  activity = $state('');
  /** True from sending a question until the first `turn` update arrives. */
  isStarting = $state(false);
  isStopping = $state(false);
  /** The error that prevented the last turn from starting. */
  startError = $state.raw<AppError | null>(null);

  readonly edits: AnswerEdits = new AnswerEdits(this);

  /** The partial answer of the running turn, and the sources that it cites. */
  #draft = $state.raw<{ blocks: Block[]; sources: Source[] }>({ blocks: [], sources: [] });
  #onStatusChange: (chat: ChatState) => void;

  readonly isRunning = $derived(this.turns.at(-1)?.status === 'running');
  readonly isBusy: boolean = $derived(
    this.isStarting || this.isRunning || this.doubleCheckingTurnIndex !== null || this.edits.isSaving,
  );

  /** `onStatusChange` is called when a turn starts or ends. Without `conversation`, the chat is empty. */
  constructor(onStatusChange: (chat: ChatState) => void, conversation?: Conversation) {
    this.#onStatusChange = onStatusChange;
    if (!conversation) return;
    this.id = conversation.id;
    this.title = conversation.title;
    this.projectId = conversation.project_id ?? null;
    this.turns = conversation.turns;
    this.questionText = preferences.getDraft(conversation.id);
    this.isWebEnabled = conversation.turns.at(-1)?.web ?? true;
    for (const turn of conversation.turns) if (turn.has_edit_draft) this.edits.openEditor(turn.index);
  }

  /** Returns `turn` with the draft's sources if it is running, and with the draft until its answer is complete. */
  mergeDraft(turn: Turn): Turn {
    if (turn.status !== 'running') return turn;
    const { blocks, sources } = this.#draft;
    const earlierSources = sources.filter(({ n }) => !turn.sources.some((source) => source.n === n));
    return {
      ...turn,
      answer: turn.answer.length > 0 ? turn.answer : blocks,
      sources: [...earlierSources, ...turn.sources],
      cited: sources.map(({ n }) => n),
    };
  }

  /** Each of `attachments` replaces a pending attachment with the same URL. */
  addAttachments(attachments: PendingAttachment[]): void {
    const isReplaced = (existing: PendingAttachment): boolean =>
      attachments.some((attachment) => hasSameUrl(attachment, existing));
    this.pendingAttachments = [...this.pendingAttachments.filter((existing) => !isReplaced(existing)), ...attachments];
    this.startError = null;
    this.focusRequestCount += 1;
  }

  removeAttachment(attachment: PendingAttachment): void {
    this.pendingAttachments = this.pendingAttachments.filter((existing) => existing !== attachment);
    this.startError = null;
  }

  /** Puts `question` in the question box and focuses it. */
  editQuestion(question: string): void {
    this.questionText = question;
    this.focusRequestCount += 1;
  }

  /** Finishes the open editors and starts a turn. Does nothing if the chat is busy or `question` is blank. */
  async askQuestion(question: string, options: AskOptions = {}): Promise<void> {
    if (this.isBusy || !question.trim()) return;
    if (this.edits.sessions.size > 0 && (!(await this.edits.finishAllEditing()) || this.isBusy)) return;
    this.isStarting = true;
    this.startError = null;
    this.activity = '';
    this.#draft = { blocks: [], sources: [] };
    const sentAttachments = this.pendingAttachments;
    const request: AskRequest = {
      question: question.trim(),
      conversation_id: this.id ?? undefined,
      attachments: sentAttachments.map(({ attachment }) => attachment),
      no_web: !this.isWebEnabled,
      is_private: this.isPrivate,
      project_id: this.projectId ?? undefined,
      refresh: false,
      resume: false,
      ...options,
    };
    try {
      await backend.askQuestion(request, (update) => this.#applyUpdate(update, question, sentAttachments));
    } catch (error) {
      this.#handleAskError(toAppError(error), question);
    }
  }

  /** Asks the question of an earlier turn again, as a new turn. */
  retryTurn({ question, mode }: Turn, options: AskOptions = {}): Promise<void> {
    // Quotes is the default mode without a model and Quick with one. A model may have been connected since that turn.
    const isDefaultMode = mode === 'quotes' || mode === 'quick';
    return this.askQuestion(question, { mode: isDefaultMode ? undefined : mode, ...options });
  }

  replaceTurn(newTurn: Turn): void {
    this.turns = this.turns.map((turn) => (turn.index === newTurn.index ? newTurn : turn));
  }

  doubleCheckTurn(turnIndex: number): Promise<void> {
    return this.judgeTurn(turnIndex, backend.doubleCheckTurn);
  }

  /** Runs a command that judges claims of a finished turn. Does nothing if the chat is busy. */
  async judgeTurn(turnIndex: number, runJudge: typeof backend.doubleCheckTurn): Promise<void> {
    if (this.isBusy || !this.id) return;
    this.doubleCheckingTurnIndex = turnIndex;
    const applyPrompt = (update: TurnUpdate): void => {
      if (update.type === 'prompt') this.inputRequest = update.prompt;
    };
    const conversationId = this.id;
    const judgedTurn = await runJudge(conversationId, turnIndex, applyPrompt).catch(async (error) => {
      toast.showError(error);
      // A failed check still stores its cause and the judgements made so far. A failed reload must not hide `error`.
      const conversation = await backend.getConversation(conversationId).catch(() => null);
      return conversation?.turns[turnIndex];
    });
    if (judgedTurn) this.replaceTurn(judgedTurn);
    this.doubleCheckingTurnIndex = null;
    this.isStopping = false;
  }

  sendTurnInput(input: TurnInput): void {
    if (this.id) backend.sendTurnInput(this.id, input).catch(toast.showError);
  }

  /** Stops the running turn or double-check. While `isStarting`, the request is deferred until the turn starts. */
  stopTurn(): void {
    if (!this.isBusy || this.edits.isSaving) return;
    this.isStopping = true;
    if (!this.isStarting && this.id) backend.stopTurn(this.id).catch(toast.showError);
  }

  #applyUpdate(update: TurnUpdate, question: string, sentAttachments: PendingAttachment[]): void {
    switch (update.type) {
      case 'activity':
        this.activity = update.text;
        break;
      case 'draft':
        this.#draft = {
          blocks: [...this.#draft.blocks.slice(0, update.kept_block_count), ...update.blocks],
          sources: update.sources,
        };
        break;
      case 'prompt':
        this.inputRequest = update.prompt;
        break;
      case 'turn':
        this.id = update.conversation;
        this.#setLatestTurn(update.turn);
        if (this.isStarting) this.#handleTurnStart(question, sentAttachments);
        break;
      case 'ended':
        this.#handleTurnEnd(update.turn);
        break;
    }
  }

  #setLatestTurn(turn: Turn): void {
    this.turns = [...this.turns.slice(0, turn.index), turn];
  }

  /** Clears the inputs that were sent, but not those that the user has entered since. */
  #handleTurnStart(question: string, sentAttachments: PendingAttachment[]): void {
    this.pendingAttachments = this.pendingAttachments.filter((attachment) => !sentAttachments.includes(attachment));
    this.isStarting = false;
    if (this.turns.length === 1) preferences.saveDraft(NEW_CONVERSATION_KEY, '');
    if (this.questionText === question) {
      this.questionText = '';
      this.mode = undefined;
    }
    // Sends a stop request that was deferred while `isStarting` was true.
    if (this.isStopping) this.stopTurn();
    this.#onStatusChange(this);
  }

  #handleTurnEnd(turn: Turn): void {
    this.#setLatestTurn(turn);
    this.isStopping = false;
    this.#onStatusChange(this);
  }

  #handleAskError(error: AppError, question: string): void {
    const latestTurn = this.turns.at(-1);
    if (latestTurn?.status === 'running') {
      this.#handleTurnEnd({ ...this.mergeDraft(latestTurn), status: 'interrupted', error });
      return;
    }
    this.isStarting = false;
    this.isStopping = false;
    this.startError = error;
    this.questionText ||= question;
  }
}
