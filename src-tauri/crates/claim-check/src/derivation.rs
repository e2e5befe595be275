//! Decides whether a number that no source states can be the writer's own count, or one step of arithmetic away from
//! numbers that the sources or the user do state.

use footnote_domain::PartKind;
use footnote_text::{NumberRole, NumericValue, Qualifier, Unit};
use itertools::Itertools;

use crate::{
    conversion::is_compound_measure,
    parsed_claim::{ParsedClaim, is_small_count, is_small_integer},
    passage_ref::PassageRef,
    terms::hash_stem,
};

/// Limits the operands from each origin, because the results of many pairs coincide with any number.
const MAX_OPERANDS: usize = 8;
/// Limits the addends of a total.
const MAX_ADDENDS: usize = 200;
/// The ratios between a rate per day, per week, per month and per year.
const PERIOD_RATIOS: [f64; 4] = [7.0, 12.0, 52.0, 365.0];
/// The values of durations that are often in words: a fortnight, half an hour, a century.
const NAMED_DURATIONS: [f64; 9] = [14.0, 15.0, 18.0, 24.0, 30.0, 60.0, 90.0, 100.0, 365.0];
/// The start of each word for a fraction or a multiple, with its denominator.
const FRACTION_WORDS: [(&str, f64); 10] = [
    ("half", 2.0),
    ("halv", 2.0),
    ("hälfte", 2.0),
    ("third", 3.0),
    ("drittel", 3.0),
    ("quarter", 4.0),
    ("viertel", 4.0),
    ("fifth", 5.0),
    ("tenth", 10.0),
    ("tripl", 1.0),
];
/// Words in a column header or a row label that announce the writer's own arithmetic.
const RESULT_LABELS: [&str; 7] = ["total", "share", "change", "difference", "average", "ratio", "saving"];
/// An approximate measure below this value can be the writer's estimate.
const ESTIMATE_LIMIT: f64 = 100.0;
/// The lexicon has only English number words. In another language, a number up to this value can be in words, and so
/// can its multiples of ten.
const MAX_FOREIGN_NUMBER_WORD: f64 = 20.0;
/// The number of items up to which a writer counts a source's list.
const MAX_LIST_ITEMS: f64 = 50.0;

/// An amount of an earlier claim of the answer that was not reported as missing.
pub struct StatedAmount {
    pub amount: NumericValue,
    pub column_index: usize,
}

/// An amount of a claim that its sources do not contain, with the numbers that it can be derived from.
pub struct Derivation<'a> {
    pub claim: &'a ParsedClaim,
    pub amount: &'a NumericValue,
    /// The claim's other amounts that a source or the user states.
    pub known_amounts: &'a [&'a NumericValue],
    pub earlier_amounts: &'a [StatedAmount],
    pub question_numbers: &'a [NumericValue],
    pub passages: &'a [PassageRef<'a>],
    /// Whether the source gives a different number for the same thing.
    pub has_competing_number: bool,
    pub has_foreign_source: bool,
}

impl Derivation<'_> {
    pub fn is_plausible(&self) -> bool {
        let can_be_implied = !self.has_competing_number
            && (self.can_be_in_words() || self.can_be_elapsed_time() || self.is_presented_as_own_result());
        can_be_implied
            || self.is_part_of_compound()
            || self.is_year_difference()
            || self.is_parenthesized_conversion()
            || self.is_total()
            || self.is_result_of_pair()
    }

    fn iter_passage_numbers(&self) -> impl Iterator<Item = &NumericValue> {
        self.passages.iter().flat_map(|passage| &passage.get_sentence().numbers)
    }

    /// Whether it can be a count of listed items, or stand for words such as "an hour", "daily", "free" or "half".
    fn can_be_in_words(&self) -> bool {
        let amount = self.amount;
        let value = amount.get_value();
        let preceding_text = &self.claim.text[..amount.span.start];
        let is_denominator = ["per ", "pro ", "out of "].iter().any(|word| preceding_text.ends_with(word));
        let is_round = value % 10.0 == 0.0 && format!("{value}").trim_end_matches('0').len() <= 2;
        let is_foreign_word =
            self.has_foreign_source && (is_round || (value <= MAX_FOREIGN_NUMBER_WORD && value.fract() == 0.0));
        let is_implied = match amount.unit {
            Some(Unit::Percent) => value == 100.0 || self.is_fraction_word(),
            Some(Unit::Currency(_)) => false,
            Some(unit) if unit.is_duration() => {
                is_small_integer(amount) || (NAMED_DURATIONS.contains(&value) && self.lacks_similar_amount())
            }
            Some(_) => value == 1.0,
            // Four digits without a separator can be a year.
            None => {
                is_small_count(amount)
                    || self.can_be_list_length()
                    || (amount.span.len() == 4 && (1000.0..2200.0).contains(&value))
            }
        };
        is_implied || is_denominator || is_foreign_word || value == 0.0
    }

    /// Whether it is an estimate such as "about 5%" or "over 20 years", or a cell under a header such as "Share".
    fn is_presented_as_own_result(&self) -> bool {
        let (claim, amount) = (self.claim, self.amount);
        let is_estimate = if amount.unit.is_some_and(Unit::is_duration) {
            amount.qualifier.is_some()
        } else {
            amount.qualifier == Some(Qualifier::Approximate)
                && matches!(amount.unit, Some(Unit::Percent | Unit::Measure(_)))
                && amount.get_value() < ESTIMATE_LIMIT
        };
        let mut labels = claim.context.words.iter().chain(&claim.sentence.words).filter(|word| word.cell_index == 0);
        is_estimate || (claim.is_cell && labels.any(|word| RESULT_LABELS.map(hash_stem).contains(&word.term)))
    }

    fn can_be_list_length(&self) -> bool {
        let value = self.amount.get_value();
        value <= MAX_LIST_ITEMS
            && value.fract() == 0.0
            && self.passages.iter().any(|passage| {
                passage.get_kind() == PartKind::ListItem || passage.get_text().split(',').count() as f64 + 1.0 >= value
            })
    }

    fn join_lowercase_passages(&self) -> String {
        self.passages.iter().map(|passage| passage.get_text().to_lowercase()).join(" ")
    }

    fn is_fraction_word(&self) -> bool {
        let text = self.join_lowercase_passages();
        FRACTION_WORDS.iter().filter(|(word, _)| text.contains(word)).any(|(_, denominator)| {
            let numerator = (self.amount.get_value() * denominator / 100.0).round();
            self.amount.can_represent(100.0 * numerator / denominator)
        })
    }

    fn lacks_similar_amount(&self) -> bool {
        self.iter_passage_numbers()
            .all(|number| number.unit != self.amount.unit && number.get_value() != self.amount.get_value())
    }

    /// Whether it is a duration that can follow from the dates or times in the passages.
    fn can_be_elapsed_time(&self) -> bool {
        let role = if self.amount.unit == Some(Unit::Measure("year")) { NumberRole::Year } else { NumberRole::Label };
        self.amount.unit.is_some_and(Unit::is_duration)
            && self.lacks_similar_amount()
            && self.iter_passage_numbers().any(|number| number.role == role)
    }

    /// Whether it completes a known amount, as in "2 hours 40 minutes". Such a measure is often the writer's own sum.
    fn is_part_of_compound(&self) -> bool {
        self.known_amounts
            .iter()
            .any(|known| is_compound_measure(known, self.amount) || is_compound_measure(self.amount, known))
    }

    /// Whether it is an age or a number of years between two years of the passages, either of which can be incomplete.
    fn is_year_difference(&self) -> bool {
        let years = self.iter_passage_numbers().filter(|number| number.role == NumberRole::Year).take(MAX_OPERANDS);
        let years: Vec<f64> = years.map(NumericValue::get_value).collect();
        matches!(self.amount.unit, None | Some(Unit::Measure("year")))
            && years
                .iter()
                .cartesian_product(&years)
                .any(|(end, start)| end > start && (end - start - 1.0..=end - start).contains(&self.amount.get_value()))
    }

    /// Whether it restates a known amount at a rate that is not known here, as in "€40 (about $43)".
    fn is_parenthesized_conversion(&self) -> bool {
        let amount = self.amount;
        self.known_amounts.iter().any(|known| {
            let (first, second) =
                if known.span.start < amount.span.start { (*known, amount) } else { (amount, *known) };
            let gap = self.claim.text.get(first.span.end..second.span.start).unwrap_or_default();
            known.unit != amount.unit
                && ![known.unit, amount.unit].contains(&Some(Unit::Percent))
                && gap.split_whitespace().count() <= 4
                && (gap.contains('(') || gap.contains(" or ") || amount.qualifier.is_some())
        })
    }

    /// Whether it is the sum or the mean of the amounts directly before it, in the whole answer or in its column.
    fn is_total(&self) -> bool {
        let is_total_of = |addends: &mut dyn Iterator<Item = &NumericValue>| {
            let mut sum = 0.0;
            addends.filter(|addend| addend.unit == self.amount.unit).zip(1..).any(|(addend, count)| {
                sum += addend.get_value();
                count > 1 && (self.amount.can_represent(sum) || self.is_exactly(sum / f64::from(count)))
            })
        };
        let earlier_amounts = self.earlier_amounts.iter().rev().take(MAX_ADDENDS);
        let column_amounts = earlier_amounts.clone().filter(|stated| stated.column_index == self.claim.column_index);
        is_total_of(&mut self.known_amounts.iter().copied())
            || is_total_of(&mut earlier_amounts.map(|stated| &stated.amount))
            || is_total_of(&mut column_amounts.map(|stated| &stated.amount))
            || is_total_of(&mut self.iter_passage_numbers().filter(|number| number.is_amount()))
    }

    /// Whether it equals `value` up to its last written digit.
    fn is_exactly(&self, value: f64) -> bool {
        (self.amount.get_value() - value).abs() <= self.amount.precision * self.amount.scale / 2.0
    }

    fn is_result_of_pair(&self) -> bool {
        let own_counts = self.claim.sentence.iter_amounts().filter(|count| is_small_count(count));
        let operands: Vec<&NumericValue> = (self.known_amounts.iter().copied().chain(own_counts).take(MAX_OPERANDS))
            .chain(self.earlier_amounts.iter().rev().take(MAX_OPERANDS).map(|stated| &stated.amount))
            .chain(self.question_numbers.iter().rev().filter(|number| number.is_amount()).take(MAX_OPERANDS))
            .chain(self.iter_passage_numbers().filter(|number| number.is_amount()).take(MAX_OPERANDS))
            .filter(|operand| !std::ptr::eq(*operand, self.amount))
            .unique_by(|operand| operand.get_value().to_bits())
            .collect();
        let is_result = |value: f64| {
            if self.amount.qualifier.is_some() { self.amount.can_represent(value) } else { self.is_exactly(value) }
        };
        // Arithmetic on the user's numbers alone does not explain a number for which the source has another.
        let is_usable = |operand: &NumericValue| !self.has_competing_number || !self.question_numbers.contains(operand);
        operands.iter().any(|left| {
            self.compute_unary_results(left).into_iter().any(is_result)
                || operands
                    .iter()
                    .filter(|right| !std::ptr::eq(**right, *left) && (is_usable(left) || is_usable(right)))
                    .any(|right| self.compute_binary_results(left, right).into_iter().any(is_result))
        })
    }

    /// Returns the values in the unit of `amount` that follow from `operand` alone.
    fn compute_unary_results(&self, operand: &NumericValue) -> Vec<f64> {
        let value = operand.get_value();
        match (self.amount.unit, operand.unit) {
            (Some(Unit::Percent), Some(Unit::Percent)) => vec![100.0 - value],
            // A ratio of 0.72 is 28% lower.
            (Some(Unit::Percent), None) if value.fract() != 0.0 => vec![100.0 * (value - 1.0).abs()],
            // "One in 20" is 5%.
            (Some(Unit::Percent), None) | (None, Some(Unit::Percent)) if !self.has_competing_number => {
                vec![100.0 / value]
            }
            (unit, operand_unit) if unit == operand_unit && (unit.is_some() || self.amount.qualifier.is_some()) => {
                let text = self.join_lowercase_passages();
                let has_factor_two = ["twice", "doubl", "half", "each way"].iter().any(|word| text.contains(word));
                PERIOD_RATIOS
                    .iter()
                    .chain(has_factor_two.then_some(&2.0))
                    .flat_map(|ratio| [value * ratio, value / ratio])
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    /// Returns the values in the unit of `amount` that one operation on `left` and `right` gives.
    fn compute_binary_results(&self, left: &NumericValue, right: &NumericValue) -> Vec<f64> {
        let (unit, left_value, right_value) = (self.amount.unit, left.get_value(), right.get_value());
        // A table often has the unit in its column header.
        let has_result_unit =
            left.unit.zip(unit).map_or(left.unit.is_none(), |(left, unit)| left.is_compatible_with(unit));
        let is_percent = unit == Some(Unit::Percent);
        let ratio = left_value / right_value;
        let mut results = Vec::new();
        if left.unit == right.unit {
            let is_in_points = unit.is_none() && left.unit == Some(Unit::Percent);
            if is_in_points || (has_result_unit && (left.unit.is_some() || !is_percent)) {
                results.extend([left_value + right_value, left_value - right_value]);
            }
            if is_percent && !self.has_competing_number {
                results.extend([100.0 * ratio, 100.0 * (ratio - 1.0).abs()]);
            } else if unit.is_none() {
                results.extend([ratio, left_value * right_value]);
            }
        } else if right.unit == Some(Unit::Percent) {
            // A source's percentage often applies to a price or a count beside it, but rarely to a measure.
            let is_unrelated = matches!(unit, Some(Unit::Measure(_)))
                && self.iter_passage_numbers().any(|number| std::ptr::eq(number, right));
            if has_result_unit && !is_percent && !is_unrelated {
                let share = left_value * right_value / 100.0;
                results.extend([share, left_value + share, left_value - share]);
            }
        } else if has_result_unit && left.unit.is_some() && !is_percent {
            results.extend([left_value * right_value, ratio]);
        }
        results
    }
}
