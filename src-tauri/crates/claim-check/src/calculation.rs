//! Traces a claim's number to the calculation that produced it, and each input of that calculation to its origin.

use std::sync::LazyLock;

use footnote_domain::{CalculationStep, Operand, OperandSource};
use footnote_text::{NumericValue, TextLocale, Unit, is_approximately_equal, iter_conversion_factors, parse_numbers};
use regex::{Captures, Regex};

use crate::{
    number_match::find_best_number,
    operands::{Operands, Syntax, parse_operands},
    parsed_claim::ParsedClaim,
    passage_ref::iter_passages,
    source_index::SourceIndex,
};

/// Constants of arithmetic and of time conversions, which need no source.
const CONSTANTS: [f64; 13] = [0.0, 1.0, 2.0, 3.0, 4.0, 7.0, 12.0, 24.0, 52.0, 60.0, 100.0, 365.0, 3600.0];
pub const SCALES: [f64; 5] = [1.0, 1e3, 1e6, 1e9, 1e12];
/// An input that is a constant or is in a question is attributed to a source only with this context score, because any
/// long text contains a 2 and a 100.
const MIN_SOURCE_CONTEXT_SCORE: f32 = 0.5;

/// A successful call of a calculation tool.
pub struct Calculation {
    expression: String,
    value: String,
    /// The numbers in `expression`, except `digit_counts`.
    inputs: Vec<NumericValue>,
    digit_counts: Vec<NumericValue>,
    /// The numbers in `value`.
    results: Vec<NumericValue>,
    is_from_earlier_turn: bool,
}

impl Calculation {
    /// `expression` is in the calculator's syntax.
    pub fn new(expression: &str, value: &str) -> Self {
        Self::parse_with(expression, value, |expression| parse_operands(expression, Syntax::Calculator))
    }

    pub fn from_python(code: &str, printed_text: &str) -> Self {
        Self::parse_with(code, printed_text, |code| parse_operands(code, Syntax::Python))
    }

    /// `expression` is prose, whose dates are not inputs.
    pub fn from_date_arithmetic(expression: &str, value: &str) -> Self {
        Self::parse_with(expression, value, |expression| {
            let mut inputs = parse_numbers(expression, TextLocale::ENGLISH);
            inputs.retain(NumericValue::is_amount);
            Operands { inputs, digit_counts: Vec::new() }
        })
    }

    fn parse_with(expression: &str, value: &str, parse_expression: impl Fn(&str) -> Operands) -> Self {
        let expression = expand_number_literals(expression);
        let value = expand_number_literals(value);
        let Operands { inputs, digit_counts } = parse_expression(&expression);
        let results = parse_numbers(&value, TextLocale::ENGLISH);
        Self { expression, value, inputs, digit_counts, results, is_from_earlier_turn: false }
    }

    /// Marks a calculation of an earlier turn, which explains a cited number only if it was made on a cited source.
    pub fn mark_as_earlier_turn(&mut self) {
        self.is_from_earlier_turn = true;
    }

    /// Whether `number` represents one of the results: directly, without its scale word (the calculation may have been
    /// done in billions), or as a percentage.
    fn has_result(&self, number: &NumericValue) -> bool {
        self.results.iter().any(|result| {
            let has_compatible_unit =
                result.unit.zip(number.unit).is_none_or(|(result_unit, unit)| result_unit.is_compatible_with(unit));
            let value = result.get_value();
            let is_percentage = number.unit == Some(Unit::Percent) && number.can_represent(value * 100.0);
            has_compatible_unit
                && (number.can_represent(value) || number.can_represent(value * number.scale) || is_percentage)
        })
    }

    fn has_input(&self, number: &NumericValue) -> bool {
        self.inputs.iter().any(|input| is_approximately_equal(input.get_value(), number.get_value()))
    }
}

/// Rewrites the literals `25.18e9` and `412_000` of the calculator and Python as plain digits. In prose, each would be
/// parsed as two numbers.
fn expand_number_literals(text: &str) -> String {
    static LITERAL_PATTERN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\b[0-9][0-9_.]*(?:_[0-9.]+|[eE][-+]?[0-9]{1,2})\b").unwrap());
    let expand_literal = |literal: &Captures| match literal[0].replace('_', "").parse::<f64>() {
        Ok(value) => value.to_string(),
        Err(_) => literal[0].to_owned(),
    };
    LITERAL_PATTERN.replace_all(text, expand_literal).into()
}

/// Whether `input` is `number` itself, `number` in a different scale, or a rate or factor from the percentage `number`.
fn is_derived_from(input: &NumericValue, number: &NumericValue) -> bool {
    let input_value = input.get_value();
    let rate = number.unscaled_value / 100.0;
    let is_rescaled = number.scale > 1.0
        && SCALES.iter().any(|scale| is_approximately_equal(input_value * scale, number.get_value()));
    let is_rate = number.unit == Some(Unit::Percent)
        && [rate, 1.0 + rate, 1.0 - rate].into_iter().any(|factor| is_approximately_equal(input_value, factor));
    is_approximately_equal(input_value, number.get_value()) || is_rescaled || is_rate
}

#[derive(Clone, Copy, PartialEq)]
enum TraceState {
    Unvisited,
    InProgress,
    Complete,
}

/// A depth-first traversal of the calculations that a result depends on.
struct Trace {
    /// One state for each calculation.
    states: Vec<TraceState>,
    steps: Vec<CalculationStep>,
}

/// The origins of a number other than the claim's cited sources.
pub struct CalculationContext<'a, 'source> {
    /// The calculations of the conversation, in order.
    pub calculations: &'a [Calculation],
    pub questions: &'a str,
    pub question_numbers: &'a [NumericValue],
    /// Returns the sources in which the inputs of a calculation are searched for.
    pub list_sources: &'a dyn Fn() -> Vec<&'source SourceIndex>,
}

impl CalculationContext<'_, '_> {
    pub fn is_in_questions(&self, number: &NumericValue) -> bool {
        self.question_numbers.iter().any(|question_number| number.can_represent(question_number.get_value()))
    }

    /// Returns the latest calculation that produced `claim_number`, preceded by the calculations that it depends on.
    pub fn trace_calculation(
        &self,
        claim: &ParsedClaim,
        claim_number: &NumericValue,
        cited_sources: &[&SourceIndex],
    ) -> Option<Vec<CalculationStep>> {
        // A calculation that has its result as an input, such as `x * 1`, does not derive it.
        let final_index = self
            .calculations
            .iter()
            .rposition(|calculation| calculation.has_result(claim_number) && !calculation.has_input(claim_number))?;
        let mut trace = Trace { states: vec![TraceState::Unvisited; self.calculations.len()], steps: Vec::new() };
        self.append_steps(claim, claim_number, final_index, &mut trace);
        let steps = trace.steps;
        let is_from_cited_source = |operand: &Operand| {
            matches!(&operand.source, OperandSource::Source { evidence }
                if cited_sources.iter().any(|source| source.source_number == evidence.source_number))
        };
        let is_related = !self.calculations[final_index].is_from_earlier_turn
            || cited_sources.is_empty()
            || steps.iter().flat_map(|step| &step.inputs).any(is_from_cited_source);
        is_related.then_some(steps)
    }

    /// Appends the dependencies of the calculation at `index` to `trace`, and then the calculation itself.
    fn append_steps(&self, claim: &ParsedClaim, claim_number: &NumericValue, index: usize, trace: &mut Trace) {
        trace.states[index] = TraceState::InProgress;
        let calculation = &self.calculations[index];
        let Calculation { expression, value, inputs, digit_counts, .. } = calculation;
        let build_operand =
            |number: &NumericValue, source| Operand { number_text: expression[number.span.clone()].into(), source };
        let mut operands = Vec::new();
        for input in inputs {
            let source = self.find_operand_source(claim, claim_number, input);
            // Excluding the calculations in progress prevents a cycle from justifying its own inputs.
            let is_dependency = |other_index: &usize| {
                trace.states[*other_index] != TraceState::InProgress
                    && self.calculations[*other_index].has_result(input)
            };
            // Parallel tool calls are logged in any order, so a dependency can follow the calculation that uses it.
            let can_be_parallel = |other_index: &usize| {
                let other = &self.calculations[*other_index];
                source.is_none()
                    && other.is_from_earlier_turn == calculation.is_from_earlier_turn
                    && !other.has_input(input)
                    && !other.inputs.iter().any(|other_input| calculation.has_result(other_input))
            };
            let later_indexes = (index + 1..self.calculations.len()).filter(can_be_parallel);
            let dependency_index = (0..index).rev().chain(later_indexes).find(is_dependency);
            if let Some(dependency_index) = dependency_index
                && trace.states[dependency_index] == TraceState::Unvisited
            {
                self.append_steps(claim, claim_number, dependency_index, trace);
            }
            let source = source.or(dependency_index.map(|_| OperandSource::Calculation));
            operands.push(build_operand(input, source.unwrap_or(OperandSource::Assumed)));
        }
        operands.extend(digit_counts.iter().map(|digit_count| build_operand(digit_count, OperandSource::Constant)));
        trace.states[index] = TraceState::Complete;
        trace.steps.push(CalculationStep { expression: expression.clone(), value: value.clone(), inputs: operands });
    }

    /// Searches for `input` in the sources, the questions and the constants, in that order.
    fn find_operand_source(
        &self,
        claim: &ParsedClaim,
        claim_number: &NumericValue,
        input: &NumericValue,
    ) -> Option<OperandSource> {
        let input_value = input.get_value();
        // With fewer decimals, an assumed price or rate often equals one of the factors.
        let is_conversion_factor = input.precision < 0.005
            && iter_conversion_factors().any(|factor| (factor - input_value).abs() <= factor * 1e-3);
        let is_constant = is_conversion_factor
            || CONSTANTS.iter().chain(&SCALES).any(|constant| is_approximately_equal(input_value, *constant));
        let is_from_user = self.question_numbers.iter().any(|number| is_derived_from(input, number));
        let sources = (self.list_sources)();
        let source_match = find_best_number(claim, claim_number, iter_passages(&sources), |passage, number| {
            is_derived_from(input, number)
                || passage
                    .get_noted_scale()
                    .is_some_and(|scale| is_approximately_equal(input_value, number.unscaled_value * scale))
        });

        if let Some(source_match) = source_match
            && (source_match.context_score >= MIN_SOURCE_CONTEXT_SCORE || !(is_constant || is_from_user))
        {
            Some(OperandSource::Source { evidence: source_match.passage.to_evidence() })
        } else if is_from_user {
            Some(OperandSource::User)
        } else {
            is_constant.then_some(OperandSource::Constant)
        }
    }

    /// Whether `number` is an input of one of `steps`.
    pub fn is_step_input(&self, steps: &[CalculationStep], number: &NumericValue) -> bool {
        self.calculations
            .iter()
            .filter(|calculation| steps.iter().any(|step| step.expression == calculation.expression))
            .flat_map(|calculation| &calculation.inputs)
            .any(|input| is_derived_from(input, number) || number.can_represent(input.get_value()))
    }
}
