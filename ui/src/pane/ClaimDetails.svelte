<!-- @component The check results of one claim: its warning, judgement, repair, calculation steps and evidence. -->
<script lang="ts">
  import { findRepair } from '../answer/citations';
  import type { CheckedClaim, Evidence, OperandSource, Turn } from '../lib/protocol';
  import { formatMeaningResult, formatResultLabel } from './claim-labels';
  import ClaimReview from './ClaimReview.svelte';

  const OPERAND_SOURCE_TEXTS: Record<OperandSource['type'], string> = {
    source: 'is from',
    user: 'is from your question',
    calculation: 'is from an earlier step',
    constant: 'is part of the formula',
    assumed: 'is assumed: it is in no source',
  };

  /** `hasHighlight` is true if evidence is highlighted in the snapshot below. */
  type Props = {
    turn: Turn;
    claim: CheckedClaim;
    hasHighlight: boolean;
    onSelectEvidence: (evidence: Evidence) => void;
  };
  let { turn, claim, hasHighlight, onSelectEvidence }: Props = $props();
  const { warning, judgement, working: calculationSteps, evidence } = $derived(claim);
  const resultLabel = $derived(formatResultLabel(claim, hasHighlight));
  const repair = $derived(findRepair(turn, claim));
  /** A ruling replaces the rules' reason, except for a missing figure or quotation. */
  const ruleReason = $derived(warning && (!judgement || claim.missing.length > 0) ? claim.reason : '');
  const hasOtherEvidence = $derived(evidence.length > (hasHighlight ? 1 : 0));
</script>

<div class={['claim-details card', { 'has-warning': warning, severe: warning?.is_alarm }]}>
  {#if resultLabel}<p><strong>{resultLabel}.</strong> {ruleReason}</p>{/if}
  {#if claim.review}<p>It was marked “{claim.review.cleared_label}”.</p>{/if}
  <p>{formatMeaningResult(claim, turn.status === 'running')} <bdi>{judgement?.reason}</bdi></p>
  {#if claim.is_edited}<p>You wrote or changed this statement.</p>{/if}
  {#if repair}
    <p><strong>Corrected.</strong> It first said “<bdi>{repair.before}</bdi>” <bdi>{repair.reason}</bdi></p>
  {/if}
  {#each calculationSteps as step, stepIndex (stepIndex)}
    <p><code>{step.expression} = {step.value}</code></p>
    <ul>
      {#each step.inputs as { figure: numberText, basis: operandSource }, operandIndex (operandIndex)}
        <li>
          {numberText}
          {OPERAND_SOURCE_TEXTS[operandSource.type]}
          {#if operandSource.type === 'source'}
            <button class="link" onclick={() => onSelectEvidence(operandSource.evidence)}>
              source {operandSource.evidence.n}
            </button>
          {/if}
        </li>
      {/each}
    </ul>
  {/each}
  {#if hasOtherEvidence}
    <p class="passages">
      {#each evidence as passage, index (index)}
        <button class="link" title={passage.quote} onclick={() => onSelectEvidence(passage)}>
          Passage {index + 1}
        </button>
      {/each}
    </p>
  {/if}
  <ClaimReview {turn} {claim} />
</div>

<style>
  .claim-details {
    display: grid;
    grid-template-columns: 100%;
    gap: 0.3rem;
    padding: 0.55rem 0.7rem;
    font-size: var(--font-size-small);
  }

  .has-warning {
    border-color: var(--warning);
  }

  .severe {
    border-color: var(--error);
    background: var(--error-subtle);
  }

  strong {
    font-weight: 600;
  }

  p:first-child::first-letter {
    text-transform: uppercase;
  }

  ul {
    padding-inline-start: 1.1rem;
  }

  .passages {
    display: flex;
    flex-wrap: wrap;
    column-gap: 0.75rem;
  }
</style>
