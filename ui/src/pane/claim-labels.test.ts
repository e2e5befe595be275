import { expect, test } from 'vitest';

import type { Judgement } from '../lib/protocol';
import { createClaim, createEvidence } from '../testing/fixtures';
import { formatMeaningResult, formatResultLabel } from './claim-labels';

const JUDGEMENT: Judgement = { claim: 0, ruling: 'supported', reason: '', evidence: null };

test('reports no match for an unclear claim that the judge has yet to rule on', () => {
  const claim = createClaim({ verdict: 'unclear' });
  expect(formatResultLabel(claim, false)).toBe('Not matched yet');
  expect(formatResultLabel(claim, true)).toBe('Not matched yet');
  expect(formatMeaningResult(claim, true)).toBe('Its meaning is being checked.');
});

test('refers to another source only if the claim has evidence', () => {
  expect(formatResultLabel(createClaim({ judgement: JUDGEMENT, evidence: [] }), false)).toBeNull();
  const claim = createClaim({ judgement: JUDGEMENT, evidence: [createEvidence()] });
  expect(formatResultLabel(claim, false)).toBe('Matched to another source');
});

test('refers to all sources of the answer for an uncited claim', () => {
  const claim = createClaim({ cites: [], judgement: { ...JUDGEMENT, ruling: 'no_evidence' } });
  expect(formatMeaningResult(claim, false)).toBe('Meaning checked by AI: no source of this answer says this.');
});
