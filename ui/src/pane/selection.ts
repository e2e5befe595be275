// Resolution of a pane selection to the claim, source and evidence to display.

import { findSelectedClaimIndex } from '../answer/citations';
import type { CheckedClaim, Evidence, Source, Turn } from '../lib/protocol';
import type { PaneSelection } from '../state/pane.svelte';

type ResolvedSelection = {
  claim?: CheckedClaim;
  source?: Source;
  /** The evidence to scroll to. */
  primaryEvidence?: Evidence;
  /** The span of `primaryEvidence`, then those of the claim's other evidence in the same snapshot. */
  highlights: Evidence['span'][];
};

/** The text that selects the cited cells of a row. The claim of a quote is the whole row, so the question is used. */
export function buildFocusText(turn: Turn, claim?: CheckedClaim): string {
  if (!claim || turn.mode === 'quotes') return turn.question;
  return [claim.text, ...claim.working.flatMap(({ inputs }) => inputs.map(({ figure }) => figure))].join('; ');
}

export function resolveSelection(turn: Turn, selection: PaneSelection): ResolvedSelection {
  const { sourceNumber } = selection;
  const claimIndex = findSelectedClaimIndex(turn, selection);
  const claim = claimIndex === undefined ? undefined : turn.claims[claimIndex];

  const candidates = claim?.evidence ?? [];
  // The judge can name the header of a table before the row that holds the figure.
  const isHeaderOfOther = ({ copy, quote }: Evidence): boolean =>
    candidates.some((other) => other.copy === copy && other.quote !== quote && other.heads.includes(quote));
  const sourceEvidence = candidates.filter(({ n }) => sourceNumber === undefined || n === sourceNumber);
  const primaryEvidence =
    selection.evidence ?? sourceEvidence.find((evidence) => !isHeaderOfOther(evidence)) ?? sourceEvidence[0];

  const displayedNumber = primaryEvidence?.n ?? sourceNumber ?? claim?.cites[0];
  const source = turn.sources.find(({ n }) => n === displayedNumber);
  if (!primaryEvidence) return { claim, source, highlights: [] };

  const otherEvidence = candidates.filter(
    (evidence) => evidence !== primaryEvidence && evidence.copy === primaryEvidence.copy,
  );
  const highlights = [primaryEvidence, ...otherEvidence].map(({ span }) => span);
  return { claim, source, primaryEvidence, highlights };
}
