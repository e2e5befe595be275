// The labels with which the side pane describes the check results of one claim.

import { isFactualClaim } from '../answer/citations';
import type { CheckedClaim, JudgeLabel } from '../lib/protocol';

const JUDGE_LABEL_TEXTS: Record<JudgeLabel, string> = {
  supported: 'the source supports it',
  contradicted: 'the source contradicts it',
  partly: 'the source supports only part of it',
  no_evidence: 'the source does not say this',
  not_a_claim: 'it is not a statement of fact, so it needs no source',
};
/** An uncited claim is judged against all sources of the answer. */
const UNCITED_JUDGE_LABEL_TEXTS: Record<JudgeLabel, string> = {
  ...JUDGE_LABEL_TEXTS,
  supported: 'a source of this answer supports it',
  contradicted: 'a source of this answer contradicts it',
  partly: 'the sources of this answer support only part of it',
  no_evidence: 'no source of this answer says this',
};

/** `hasHighlight` is true if the displayed snapshot has evidence of `claim`. Returns null if no label applies. */
export function formatResultLabel(claim: CheckedClaim, hasHighlight: boolean): string | null {
  if (claim.warning) return claim.warning.label;
  if (claim.review) return 'You checked this';
  if (!isFactualClaim(claim)) return null;
  // While the judge runs, the engine omits the amber warnings of the rules.
  if (!claim.judgement && claim.verdict !== 'found' && claim.verdict !== 'calculated') return 'Not matched yet';
  if (claim.working.length > 0) return 'Calculated';
  if (hasHighlight) return 'Matched to the marked words';
  return claim.evidence.length > 0 ? 'Matched to another source' : null;
}

export function formatMeaningResult({ judgement, cites }: CheckedClaim, isTurnRunning: boolean): string {
  if (judgement) {
    const labelTexts = cites.length > 0 ? JUDGE_LABEL_TEXTS : UNCITED_JUDGE_LABEL_TEXTS;
    return `Meaning checked by AI: ${labelTexts[judgement.ruling]}.`;
  }
  return isTurnRunning ? 'Its meaning is being checked.' : 'Its meaning was not checked, only its words and figures.';
}
