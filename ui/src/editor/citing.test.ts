import { Slice } from 'prosemirror-model';
import { EditorState, TextSelection } from 'prosemirror-state';
import { expect, test } from 'vitest';

import type { Inline } from '../lib/protocol';
import { insertCitation, insertQuotation, replaceInvalidCitations } from './citing';
import { buildDocument } from './conversion';

const CITATION = { conversationId: 'id', sourceNumber: 1, passage: null };

/** `markup` is a paragraph with `|` at the cursor and `^` for each citation of source 1. */
function createState(markup: string): EditorState {
  const parts = markup.replace('|', '').split(/(\^)/);
  const content = parts.map((text): Inline => (text === '^' ? { type: 'citation', n: 1 } : { type: 'text', text }));
  const doc = buildDocument({ blocks: [{ type: 'paragraph', content }], passages: [] }, 'id');
  return EditorState.create({ doc, selection: TextSelection.create(doc, markup.indexOf('|') + 1) });
}

test.each([
  ['It sails. |Then', 'It sails[1]. Then'],
  ['It sa|ils daily', 'It sails[1] daily'],
  ['It costs 1|,200.', 'It costs 1,200[1].'],
  ['It sails^.|', 'It sails[1].'],
  ['It sails|^.', 'It sails[1].'],
  ['渡轮|每天开。', '渡轮[1]每天开。'],
  ['|', '[1]'],
])('cites at the cursor of %s', (markup, expectedText) => {
  expect(insertCitation(createState(markup), CITATION).doc.textContent).toBe(expectedText);
});

test('separates a quotation from adjacent words, and nests its quotation marks', () => {
  expect(insertQuotation(createState('It says |so'), 'a “b”', CITATION).doc.textContent).toBe('It says “a ‘b’”[1] so');
});

test('turns a pasted citation of another conversation into text', () => {
  const slice = new Slice(createState('|Fact^.').doc.content, 1, 1);
  const { content } = replaceInvalidCitations(slice, ({ conversationId }) => conversationId === 'other');
  expect(content.toString()).toBe('<paragraph("Fact [1].")>');
});
