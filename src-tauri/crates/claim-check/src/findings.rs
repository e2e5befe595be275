//! Searches the cited sources for a claim's numbers, quotations and URL hosts.

use footnote_domain::{CalculationStep, ClaimReason, OperandSource};
use footnote_text::{NumericValue, contains_word, split_words};

use crate::{
    calculation::CalculationContext,
    conflicts::find_number_conflict,
    conversion::find_converted_number,
    derivation::{Derivation, StatedAmount},
    number_match::{NumberMatch, NumberMatches, match_number},
    parsed_claim::ParsedClaim,
    passage_ref::PassageRef,
    quotations::{QuotationKind, QuoteMatch, format_missing_quotation, locate_quotation, match_quotation},
    source_index::SourceIndex,
};

/// A supporting number with this context score and no competing number takes precedence over a calculation.
const MIN_CONCLUSIVE_CONTEXT_SCORE: f32 = 0.3;
/// The length of a chain of amounts that are derived from each other in reverse text order.
const EXPLANATION_PASSES: usize = 2;

/// A claim with the sources that it is checked against.
pub struct ClaimScope<'a, 'source> {
    pub claim: &'a ParsedClaim,
    pub sources: &'a [&'source SourceIndex],
    /// The passages that are most similar to the claim.
    pub related_passages: &'a [PassageRef<'source>],
    pub earlier_amounts: &'a [StatedAmount],
    /// Whether the sources are in a different language, so that their words cannot be compared with the claim's.
    pub is_cross_language: bool,
}

impl ClaimScope<'_, '_> {
    /// Returns the sources that the writer can have meant instead of the cited ones.
    fn list_alternative_sources<'other>(
        &self,
        calculations: &CalculationContext<'_, 'other>,
    ) -> Vec<&'other SourceIndex> {
        if self.claim.has_own_citation { Vec::new() } else { (calculations.list_sources)() }
    }
}

#[derive(Default)]
pub struct Findings<'source> {
    /// The supporting number of each amount that has one.
    pub number_matches: Vec<NumberMatch<'source>>,
    /// The distinct passages with a supporting number, a competing number or a quotation.
    pub passages: Vec<PassageRef<'source>>,
    pub missing_values: Vec<String>,
    /// The number that the source gives instead of one of `missing_values`.
    pub competing_reason: Option<ClaimReason>,
    /// The reasons for an `Unclear` verdict. Only the first is reported.
    pub unclear_reasons: Vec<ClaimReason>,
    pub calculation_steps: Vec<CalculationStep>,
}

impl<'source> Findings<'source> {
    pub fn new(scope: &ClaimScope<'_, 'source>, calculations: &CalculationContext) -> Self {
        let mut findings = Self::default();
        findings.check_amounts(scope, calculations);
        findings.check_quotations(scope, calculations);
        findings.check_url_hosts(scope);
        findings.check_operands();
        findings
    }

    fn add_passage(&mut self, passage: PassageRef<'source>) {
        if !self.passages.contains(&passage) {
            self.passages.push(passage);
        }
    }

    fn check_amounts(&mut self, scope: &ClaimScope<'_, 'source>, calculations: &CalculationContext) {
        let claim = scope.claim;
        let mut known_amounts = Vec::new();
        let mut unmatched_amounts = Vec::new();
        for amount in claim.sentence.iter_amounts() {
            let NumberMatches { supporting, competing } =
                match_number(claim, amount, scope.sources, scope.related_passages);
            let is_conclusive = competing.is_none()
                && supporting.is_some_and(|supporting| supporting.context_score >= MIN_CONCLUSIVE_CONTEXT_SCORE);

            if !is_conclusive && let Some(mut steps) = calculations.trace_calculation(claim, amount, scope.sources) {
                steps.retain(|step| !self.calculation_steps.contains(step));
                self.calculation_steps.extend(steps);
            } else if let Some(supporting) = supporting {
                self.add_supported_amount(scope, amount, supporting, competing);
            } else {
                unmatched_amounts.push((amount, competing));
                continue;
            }
            known_amounts.push(amount);
        }
        // These are later passes, because an amount can be an input or a result of one that follows it.
        for _ in 0..EXPLANATION_PASSES {
            unmatched_amounts.retain(|&(amount, competing)| {
                let is_explained = self.try_explain_amount(scope, calculations, amount, &known_amounts, competing);
                known_amounts.extend(is_explained.then_some(amount));
                !is_explained
            });
        }
        for (amount, competing) in unmatched_amounts {
            self.missing_values.push(claim.get_text(&amount.span).into());
            self.competing_reason = self.competing_reason.take().or(competing.map(build_competing_reason));
        }
    }

    fn add_supported_amount(
        &mut self,
        scope: &ClaimScope,
        amount: &NumericValue,
        supporting: NumberMatch<'source>,
        competing: Option<NumberMatch<'source>>,
    ) {
        let claim = scope.claim;
        self.add_passage(supporting.passage);
        self.number_matches.push(supporting);
        // An equal number with no context in common is likely to be a coincidence, unless its unit is equal too.
        let is_out_of_context = supporting.context_score == 0.0
            && !(scope.is_cross_language || claim.is_cell)
            && (amount.unit.is_none() || supporting.number.unit.is_none());
        if let Some(competing) = competing {
            self.add_passage(competing.passage);
            self.unclear_reasons.push(build_competing_reason(competing));
        } else if is_out_of_context {
            self.unclear_reasons
                .push(ClaimReason::NumberOutOfContext { claim_text: claim.get_text(&amount.span).into() });
        } else {
            self.unclear_reasons.extend(find_number_conflict(claim, amount, &supporting));
        }
    }

    /// Returns whether an honest writer can have arrived at `amount`, which the cited sources do not state, and records
    /// how.
    fn try_explain_amount(
        &mut self,
        scope: &ClaimScope<'_, 'source>,
        calculations: &CalculationContext,
        amount: &NumericValue,
        known_amounts: &[&NumericValue],
        competing: Option<NumberMatch>,
    ) -> bool {
        if calculations.is_step_input(&self.calculation_steps, amount) {
            return true;
        }
        let claim = scope.claim;
        let claim_text = claim.get_text(&amount.span).to_owned();
        if calculations.is_in_questions(amount) {
            // "412,000, not 512,000" and "your £500 budget" do not attribute the user's number to the source.
            let addresses_user = split_words(&claim.text.to_lowercase()).any(|word| contains_word("you your", word));
            if !addresses_user && !claim.sentence.find_word(amount).is_negated {
                self.unclear_reasons.push(ClaimReason::UserValue { claim_text });
            }
            return true;
        }
        let derivation = Derivation {
            claim,
            amount,
            known_amounts,
            earlier_amounts: scope.earlier_amounts,
            question_numbers: calculations.question_numbers,
            passages: &self.passages.iter().chain(scope.related_passages).copied().collect::<Vec<_>>(),
            has_competing_number: competing.is_some(),
            has_foreign_source: scope.sources.iter().any(|source| !source.locale.is_english()),
        };
        let is_in_other_source = || {
            let other_sources = scope.list_alternative_sources(calculations);
            match_number(claim, amount, &other_sources, &[]).supporting.is_some()
                || find_converted_number(claim, amount, &other_sources, false).is_some()
        };
        let mut title_numbers = scope.sources.iter().flat_map(|source| &source.metadata.numbers);
        let reason =
            if let Some(converted) = find_converted_number(claim, amount, scope.sources, scope.is_cross_language) {
                self.add_passage(converted.passage);
                ClaimReason::ConvertedNumber { source_text: converted.get_text().into(), claim_text }
            } else if title_numbers.any(|number| amount.is_supported_by(number)) {
                ClaimReason::NumberOutOfContext { claim_text }
            } else if derivation.is_plausible() {
                ClaimReason::DerivedNumber { claim_text }
            } else if is_in_other_source() {
                ClaimReason::ValueInOtherSource { claim_text }
            } else {
                return false;
            };
        self.unclear_reasons.push(reason);
        true
    }

    fn check_quotations(&mut self, scope: &ClaimScope<'_, 'source>, calculations: &CalculationContext) {
        let claim = scope.claim;
        for quotation in &claim.quotations {
            let quoted_text = claim.get_text(&quotation.span);
            let claim_text = quoted_text.to_owned();
            let is_in_other_source = || {
                let other_sources = scope.list_alternative_sources(calculations);
                !matches!(match_quotation(quoted_text, &other_sources), QuoteMatch::NotFound)
            };
            let reason = match match_quotation(quoted_text, scope.sources) {
                QuoteMatch::Found(passage) => {
                    self.add_passage(passage);
                    continue;
                }
                QuoteMatch::Exempt => continue,
                _ if quotation.kind == QuotationKind::Term => continue,
                QuoteMatch::Inexact(passage) => {
                    self.add_passage(passage);
                    ClaimReason::InexactQuotation { claim_text }
                }
                _ if scope.sources.iter().any(|source| source.locale.language != claim.locale.language) => {
                    ClaimReason::TranslatedQuotation
                }
                _ if locate_quotation(quoted_text, calculations.questions).is_some() => {
                    ClaimReason::UserValue { claim_text }
                }
                _ if quotation.kind == QuotationKind::Ambiguous => ClaimReason::InexactQuotation { claim_text },
                _ if is_in_other_source() => ClaimReason::ValueInOtherSource { claim_text },
                QuoteMatch::NotFound => {
                    self.missing_values.push(format_missing_quotation(quoted_text));
                    continue;
                }
            };
            self.unclear_reasons.push(reason);
        }
    }

    fn check_url_hosts(&mut self, scope: &ClaimScope) {
        if scope.sources.is_empty() {
            return;
        }
        for host in scope.claim.iter_url_hosts() {
            if !scope.sources.iter().any(|source| source.contains_host(host)) {
                self.unclear_reasons.push(ClaimReason::NotMentioned { claim_text: host.into() });
            }
        }
    }

    /// Reports the calculation inputs that have no origin, unless a missing value already determines the verdict.
    fn check_operands(&mut self) {
        let operands: Vec<String> = self
            .calculation_steps
            .iter()
            .flat_map(|step| &step.inputs)
            .filter(|operand| operand.source == OperandSource::Assumed)
            .map(|operand| operand.number_text.clone())
            .collect();
        if !operands.is_empty() && self.missing_values.is_empty() {
            self.unclear_reasons.push(ClaimReason::AssumedOperands { operands });
        }
    }
}

fn build_competing_reason(competing: NumberMatch) -> ClaimReason {
    ClaimReason::CompetingNumber { source_text: competing.get_text().into() }
}
