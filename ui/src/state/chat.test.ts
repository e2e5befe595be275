import { beforeEach, describe, expect, type Mock, test, vi } from 'vitest';

import { createAttachment, createConversation, createParagraph, createSource, createTurn } from '../testing/fixtures';
import { createStateFixture, type StateFixture } from '../testing/state-fixture';
import type { ChatState } from './chat.svelte';

const ERROR = { code: 'no_model', message: 'No model is connected.' };

let fixture: StateFixture;
let chat: ChatState;
let onStatusChange: Mock<(chat: ChatState) => void>;

beforeEach(async () => {
  fixture = await createStateFixture();
  onStatusChange = vi.fn();
  chat = new fixture.ChatState(onStatusChange);
});

describe('askQuestion', () => {
  test('builds the request from the state and the options', async () => {
    const attachment = createAttachment('fares.pdf');
    chat.addAttachments([attachment]);
    chat.isWebEnabled = false;
    chat.isPrivate = true;
    chat.projectId = 'project-1';
    await chat.askQuestion('  Fares?\n', { mode: 'deep', refresh: true });
    expect(fixture.getLastRequest()).toEqual({
      question: 'Fares?',
      attachments: [attachment.attachment],
      no_web: true,
      is_private: true,
      project_id: 'project-1',
      mode: 'deep',
      refresh: true,
      resume: false,
    });
  });

  test('ignores a blank question, and any question until the turn has ended', async () => {
    await chat.askQuestion(' \n');
    expect(fixture.commands.ask_question).not.toHaveBeenCalled();

    await chat.askQuestion('First');
    await chat.askQuestion('While starting');
    fixture.sendTurnStart('a');
    await chat.askQuestion('While running');
    expect(fixture.commands.ask_question).toHaveBeenCalledOnce();

    fixture.sendTurnEnd('a');
    await chat.askQuestion('Follow-up');
    expect(fixture.getLastRequest()).toMatchObject({ question: 'Follow-up', conversation_id: 'a' });
  });

  test('clears the sent inputs when the turn starts', async () => {
    fixture.preferences.saveDraft('', 'Fares?');
    chat.questionText = 'Fares?';
    chat.mode = 'deep';
    chat.addAttachments([createAttachment('fares.pdf')]);
    await chat.askQuestion('Fares?');
    expect(chat.questionText).toBe('Fares?');

    fixture.sendTurnStart('a');
    expect(chat.questionText).toBe('');
    expect(chat.mode).toBeUndefined();
    expect(chat.pendingAttachments).toEqual([]);
    expect(fixture.preferences.values.drafts).toEqual({});
  });

  test('preserves inputs entered between sending and the start of the turn', async () => {
    await chat.askQuestion('Fares?');
    chat.questionText = 'And for dogs?';
    chat.addAttachments([createAttachment('dogs.pdf')]);
    fixture.sendTurnStart('a');
    expect(chat.questionText).toBe('And for dogs?');
    expect(chat.pendingAttachments).toEqual([createAttachment('dogs.pdf')]);
  });

  test('calls onStatusChange at the start and the end of a turn only', async () => {
    await chat.askQuestion('Fares?');
    fixture.sendTurnStart('a');
    fixture.sendUpdate({ type: 'turn', conversation: 'a', turn: createTurn({ status: 'running', ms: 50 }) });
    expect(onStatusChange).toHaveBeenCalledTimes(1);
    fixture.sendTurnEnd('a');
    expect(onStatusChange).toHaveBeenCalledTimes(2);
    expect(chat.turns).toEqual([createTurn()]);
  });

  test('restores the question and sets startError if the turn cannot start', async () => {
    fixture.commands.ask_question.mockRejectedValueOnce(ERROR);
    await chat.askQuestion('Fares?');
    expect(chat.startError).toEqual(ERROR);
    expect(chat.questionText).toBe('Fares?');
    expect(chat.isBusy).toBe(false);

    await chat.askQuestion('Fares?');
    expect(chat.startError).toBeNull();
  });

  test('marks a running turn as interrupted, with its partial answer, if the command fails', async () => {
    const blocks = [createParagraph('Partial')];
    fixture.commands.ask_question.mockImplementation(() => {
      fixture.sendTurnStart('a');
      fixture.sendUpdate({ type: 'draft', kept_block_count: 0, blocks, sources: [] });
      throw ERROR;
    });
    await chat.askQuestion('Fares?');
    expect(chat.turns).toMatchObject([{ status: 'interrupted', answer: blocks, error: ERROR }]);
    expect(chat.startError).toBeNull();
  });
});

describe('a running turn', () => {
  beforeEach(async () => {
    await chat.askQuestion('Fares?');
    fixture.sendTurnStart('a');
  });

  test('replaces the draft blocks after kept_block_count', () => {
    const initialBlocks = ['One', 'Tw'].map(createParagraph);
    const laterBlocks = ['Two', 'Three'].map(createParagraph);
    fixture.sendUpdate({ type: 'draft', kept_block_count: 0, blocks: initialBlocks, sources: [] });
    fixture.sendUpdate({ type: 'draft', kept_block_count: 1, blocks: laterBlocks, sources: [] });
    expect(chat.mergeDraft(createTurn({ status: 'running' })).answer).toEqual(
      ['One', 'Two', 'Three'].map(createParagraph),
    );
    expect(chat.mergeDraft(createTurn({ status: 'answered' })).answer).toEqual([]);
  });

  test('merges the sources that the draft cites without duplicates', () => {
    const sources = [createSource({ n: 1 }), createSource({ n: 2 })];
    fixture.sendUpdate({ type: 'draft', kept_block_count: 0, blocks: [], sources });
    const turn = createTurn({ status: 'running', sources: [createSource({ n: 2 }), createSource({ n: 3 })] });
    expect(chat.mergeDraft(turn)).toMatchObject({ cited: [1, 2], sources: [{ n: 1 }, { n: 2 }, { n: 3 }] });
  });

  test('resets the draft and the activity for the next turn', async () => {
    fixture.sendUpdate({ type: 'activity', text: 'Searching' });
    fixture.sendUpdate({ type: 'draft', kept_block_count: 0, blocks: [createParagraph('Old')], sources: [] });
    expect(chat.activity).toBe('Searching');
    fixture.sendTurnEnd('a');
    await chat.askQuestion('Next');
    expect(chat.activity).toBe('');
    expect(chat.mergeDraft(createTurn({ status: 'running' })).answer).toEqual([]);
  });

  test('exposes an input request and sends the reply', () => {
    fixture.sendUpdate({ type: 'prompt', prompt: { type: 'clarify', question: 'Which ferry?' } });
    expect(chat.inputRequest).toEqual({ type: 'clarify', question: 'Which ferry?' });
    chat.sendTurnInput({ reply: ['Skerry'] });
    expect(fixture.commands.send_turn_input).toHaveBeenCalledWith({
      conversationId: 'a',
      input: { reply: ['Skerry'] },
    });
  });
});

test('defers a stop request until the turn has started', async () => {
  chat = new fixture.ChatState(onStatusChange, createConversation('a'));
  await chat.askQuestion('Fares?');
  chat.stopTurn();
  expect(fixture.commands.stop_turn).not.toHaveBeenCalled();

  fixture.sendTurnStart('a', { index: 1 });
  expect(fixture.commands.stop_turn).toHaveBeenCalledExactlyOnceWith({ conversationId: 'a' });
  fixture.sendTurnEnd('a', { index: 1, status: 'stopped' });
  expect(chat.isStopping).toBe(false);
});

test.each([
  ['quotes', undefined],
  ['quick', undefined],
  ['deep', 'deep'],
] as const)('retries a %s turn with mode %s', async (mode, expectedMode) => {
  await chat.retryTurn(createTurn({ question: 'Fares?', mode }));
  expect(fixture.getLastRequest().question).toBe('Fares?');
  expect(fixture.getLastRequest().mode).toBe(expectedMode);
});

test('restores the unsent text and the web switch of a stored conversation', () => {
  fixture.preferences.saveDraft('a', 'Unsent');
  chat = new fixture.ChatState(onStatusChange, createConversation('a', [createTurn({ web: false })]));
  expect(chat.questionText).toBe('Unsent');
  expect(chat.isWebEnabled).toBe(false);
});

test('replaces a pending attachment that has the same URL', () => {
  chat.addAttachments([createAttachment('a.pdf'), createAttachment('b.pdf')]);
  chat.addAttachments([createAttachment('a.pdf')]);
  expect(chat.pendingAttachments.map(({ name }) => name)).toEqual(['b.pdf', 'a.pdf']);
});

describe('doubleCheckTurn', () => {
  beforeEach(() => {
    chat = new fixture.ChatState(onStatusChange, createConversation('a', [createTurn(), createTurn({ index: 1 })]));
  });

  test('replaces only the judged turn, and is busy meanwhile', async () => {
    fixture.commands.double_check_turn.mockReturnValue(createTurn({ tally: 'Judged' }));
    const completion = chat.doubleCheckTurn(0);
    expect(chat.isBusy).toBe(true);
    await completion;
    expect(chat.turns.map(({ tally }) => tally)).toEqual(['Judged', null]);
    expect(chat.isBusy).toBe(false);
  });

  test('reports an error, reloads the turn and stops being busy', async () => {
    fixture.commands.double_check_turn.mockRejectedValue(ERROR);
    fixture.commands.get_conversation.mockReturnValue(
      createConversation('a', [createTurn({ notices: ['New cause'] })]),
    );
    await chat.doubleCheckTurn(0);
    expect(chat.turns.map(({ notices }) => notices)).toEqual([['New cause'], []]);
    expect(fixture.toast.message).toEqual({ text: ERROR.message, isError: true });
    expect(chat.isBusy).toBe(false);
  });
});
