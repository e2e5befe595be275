// Identifies a citation across the drafts of an answer, and finds the claim that it belongs to.

import type { Block, CheckedClaim, Inline, Repair, Turn } from '../lib/protocol';
import type { PaneSelection } from '../state/pane.svelte';

type CitationNode = { inline: Inline; claimIndex?: number };

/** Returns the citations of source `sourceNumber` in document order, each with the claim that encloses it. */
export function listCitations(blocks: Block[], sourceNumber: number): CitationNode[] {
  const collectNodes = (inline: Inline, claimIndex?: number): CitationNode[] => {
    if (inline.type === 'citation') return inline.n === sourceNumber ? [{ inline, claimIndex }] : [];
    const childClaimIndex = inline.type === 'claim' ? inline.index : claimIndex;
    return 'content' in inline ? inline.content.flatMap((child) => collectNodes(child, childClaimIndex)) : [];
  };
  return blocks.flatMap(listInlines).flatMap((inline) => collectNodes(inline));
}

function listInlines(block: Block): Inline[] {
  if ('content' in block) return block.content;
  if (block.type === 'table') return block.rows.flat(2);
  if (block.type === 'list') return block.items.flat().flatMap(listInlines);
  return block.type === 'quote' ? block.blocks.flatMap(listInlines) : [];
}

/** Whether `claim` is advice or a transition that no judge has taken for a statement. It is shown as plain text. */
export function isPlainRemark(claim?: CheckedClaim): boolean {
  return claim?.is_remark === true && !claim.warning && !claim.review && claim.judgement?.ruling !== 'supported';
}

/** Whether `claim` has a warning or states a fact, according to the judge or else to the rules. */
export function isFactualClaim({ warning, judgement, review, is_remark: isRemark }: CheckedClaim): boolean {
  return warning !== null || review !== undefined || (judgement ? judgement.ruling !== 'not_a_claim' : !isRemark);
}

/** Returns the repair that produced the text of `claim`, if there is one. */
export function findRepair(turn: Turn, claim?: CheckedClaim): Repair | undefined {
  return turn.repairs.findLast(({ after }) => after === claim?.text);
}

/** A citation that was clicked in a draft selects its claim as soon as `turn` has been checked. */
export function findSelectedClaimIndex(turn: Turn, selection: PaneSelection | null): number | undefined {
  const { claimIndex, sourceNumber, citationIndex } = selection ?? {};
  if (claimIndex !== undefined || sourceNumber === undefined || citationIndex === undefined) return claimIndex;
  const enclosingIndex = listCitations(turn.answer, sourceNumber)[citationIndex]?.claimIndex;
  return enclosingIndex === undefined || isPlainRemark(turn.claims[enclosingIndex]) ? undefined : enclosingIndex;
}
