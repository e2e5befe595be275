import { expect, test } from 'vitest';

import type { Block, Inline } from '../lib/protocol';
import { createClaim, createEvidence, createSource, createTurn } from '../testing/fixtures';
import { resolveSelection } from './selection';

const SOURCES = [createSource({ n: 1 }), createSource({ n: 2 })];
const BEST_EVIDENCE = createEvidence({ n: 1, copy: 1, span: { start: 0, end: 10 } });
const SAME_SOURCE_EVIDENCE = createEvidence({ n: 1, copy: 1, span: { start: 20, end: 30 } });
const OTHER_SOURCE_EVIDENCE = createEvidence({ n: 2, copy: 2, span: { start: 40, end: 50 } });
const CLAIM = createClaim({ evidence: [BEST_EVIDENCE, OTHER_SOURCE_EVIDENCE, SAME_SOURCE_EVIDENCE] });
const TURN = createTurn({ sources: SOURCES, claims: [CLAIM] });

test('highlights the best evidence of a claim, then its other evidence in that snapshot', () => {
  const { source, highlights } = resolveSelection(TURN, { claimIndex: 0 });
  expect(source?.n).toBe(1);
  expect(highlights).toEqual([BEST_EVIDENCE.span, SAME_SOURCE_EVIDENCE.span]);
});

test('restricts the evidence to the source of a citation', () => {
  expect(resolveSelection(TURN, { claimIndex: 0, sourceNumber: 2 }).highlights).toEqual([OTHER_SOURCE_EVIDENCE.span]);
});

test('prefers a row to its own header', () => {
  const header = { ...BEST_EVIDENCE, quote: 'Pier | Calls' };
  const row = { ...SAME_SOURCE_EVIDENCE, quote: 'North | 12', heads: [header.quote] };
  const turn = createTurn({ sources: SOURCES, claims: [createClaim({ evidence: [header, row] })] });
  expect(resolveSelection(turn, { claimIndex: 0 }).highlights).toEqual([row.span, header.span]);
});

test('puts explicitly selected evidence first', () => {
  const { highlights } = resolveSelection(TURN, { claimIndex: 0, evidence: SAME_SOURCE_EVIDENCE });
  expect(highlights).toEqual([SAME_SOURCE_EVIDENCE.span, BEST_EVIDENCE.span]);
});

test('narrows a citation that was clicked in a draft to the claim of its table cell', () => {
  const citation = { type: 'citation', n: 1 } as const;
  const createTable = (cells: Inline[]): Block[] => [{ type: 'table', align: [], rows: [cells.map((cell) => [cell])] }];
  const wrapCitation = (index: number): Inline => ({ type: 'claim', index, bears_mark: true, content: [citation] });
  const selection = { sourceNumber: 1, citationIndex: 1 };

  const draft = createTurn({ sources: SOURCES, answer: createTable([citation, citation]) });
  expect(resolveSelection(draft, selection)).toMatchObject({ source: { n: 1 }, highlights: [] });

  const claims = [CLAIM, createClaim({ evidence: [SAME_SOURCE_EVIDENCE] })];
  const checkedTurn = { ...draft, claims, answer: createTable([wrapCitation(0), wrapCitation(1)]) };
  expect(resolveSelection(checkedTurn, selection).highlights).toEqual([SAME_SOURCE_EVIDENCE.span]);
});

test('falls back to the first cited source of a claim without evidence', () => {
  const turn = createTurn({ sources: SOURCES, claims: [createClaim({ cites: [2, 1] })] });
  expect(resolveSelection(turn, { claimIndex: 0 })).toMatchObject({ source: { n: 2 }, highlights: [] });
});
