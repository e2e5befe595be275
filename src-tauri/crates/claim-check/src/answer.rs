//! Finds the claims in an answer, determines which citations apply to each, and marks them in the answer tree.

use std::sync::LazyLock;

use footnote_domain::{
    Block, Claim, Inline, Verdict, collect_citations, collect_inline_citations, to_plain_text, visit_inlines,
};
use footnote_text::{NumericValue, TextLocale, Unit, parse_numbers};
use itertools::Itertools;
use regex::Regex;

use crate::{
    calculation::{Calculation, CalculationContext},
    derivation::StatedAmount,
    parsed_claim::ParsedClaim,
    quotations::{Quotation, find_quoted_spans, has_reporting_word},
    remark::{COLONS, is_commentary, is_transition},
    sentence_split::split_into_sentences,
    source_index::SourceIndex,
    table::{CellClaim, format_labeled_value, split_into_cell_claims},
    verdict::check_claim,
};

/// A shorter paragraph before a list or table introduces it even without a colon.
const INTRO_LIMIT_CHARS: usize = 60;
/// A shorter paragraph after a list or table is its attribution, such as "Source: [1]".
const ATTRIBUTION_LIMIT_CHARS: usize = 20;
/// A line of a block quote that starts with one of these names the speaker.
const DASHES: [char; 3] = ['—', '–', '―'];

/// Matches the number of the heading "2.1 Costs". Group 1 is the first letter of its title.
static SECTION_NUMBER_PATTERN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^\d{1,2}(?:\.\d)+ (\p{Lu})").unwrap());

/// The parts of a conversation that an answer is checked against.
pub struct CheckContext<'a> {
    /// Returns the index of the source with the given number.
    pub get_source_index: &'a dyn Fn(u32) -> Option<&'a SourceIndex>,
    /// Returns the sources in which the inputs of a calculation are searched for.
    pub list_source_indexes: &'a dyn Fn() -> Vec<&'a SourceIndex>,
    pub calculations: &'a [Calculation],
    /// The concatenated text of all of the user's questions.
    pub questions: &'a str,
    /// Whether the turn searched or read a source. If not, an answer without citations needs none.
    pub has_researched: bool,
}

#[derive(Debug, Clone, Default)]
pub struct CheckedAnswer {
    /// Has an `Inline::Claim` node for each of `claims`.
    pub answer: Vec<Block>,
    pub claims: Vec<Claim>,
}

/// The claims of a block do not depend on later blocks, except for the citations that a heading takes from its section
/// and those of an attribution. A prefix of `answer` can therefore be checked while the rest is being written.
pub fn check_answer(mut answer: Vec<Block>, context: &CheckContext) -> CheckedAnswer {
    let requires_citations = context.has_researched || !collect_citations(&answer).is_empty();
    let mut checker = AnswerChecker::new(context, detect_locale(&answer), requires_citations);
    checker.check_blocks(&mut answer, &InheritedContext::default());
    CheckedAnswer { answer, claims: checker.claims }
}

/// Checks a value of a structured answer against the sources in `citations`, like a table cell under the header `label`.
pub fn check_value(label: &str, value: &str, citations: &[u32], context: &CheckContext) -> Claim {
    let locale = TextLocale::from_text(value);
    let parsed_claim =
        ParsedClaim { has_own_citation: !citations.is_empty(), ..ParsedClaim::from_cell("", value, label, locale) };
    let claim = AnswerChecker::new(context, locale, true).check_claim(&parsed_claim, citations);
    Claim { text: format_labeled_value(label, value).replace('\n', " "), ..claim }
}

fn detect_locale(answer: &[Block]) -> TextLocale {
    let mut answer_text = String::new();
    visit_inlines(answer, &mut |inline| {
        if let Inline::Text { text } = inline {
            answer_text.extend([text, " "]);
        }
    });
    TextLocale::from_text(&answer_text)
}

/// What a block inherits from its heading, its container and the adjacent paragraphs.
#[derive(Clone, Default)]
struct InheritedContext {
    text: String,
    citations: Vec<u32>,
    is_list_item: bool,
    /// Inside a cited block quote, whether it is presented as someone's exact words.
    is_attributed_quote: Option<bool>,
}

impl InheritedContext {
    fn from_inlines(content: &[Inline]) -> Self {
        let text = to_plain_text(content).trim().into();
        Self { text, citations: collect_inline_citations(content), ..Self::default() }
    }

    /// Adds the introduction ("The report lists these [1]:") and the attribution ("Source: [1]") of the block at
    /// `index`. `paragraphs` has an entry for each sibling block, which is `None` unless that block is a paragraph.
    fn add_adjacent_paragraphs(&mut self, paragraphs: &[Option<Self>], index: usize) {
        if let Some(Some(previous)) = paragraphs[..index].last()
            && (previous.text.ends_with(COLONS) || previous.text.chars().count() < INTRO_LIMIT_CHARS)
        {
            self.text += &previous.text;
            self.citations.extend(&previous.citations);
        }
        if let Some(Some(next)) = paragraphs.get(index + 1)
            && next.text.chars().count() < ATTRIBUTION_LIMIT_CHARS
        {
            self.citations.extend(&next.citations);
        }
    }

    /// Returns the context of the paragraphs in a block quote. Models also use block quotes for drafts, which cite
    /// nothing, and for callouts, which start with a label. Neither is a quotation.
    fn enter_block_quote(mut self, blocks: &[Block]) -> Self {
        let text = blocks.iter().filter_map(get_paragraph_content).map(to_plain_text).join("\n");
        let starts_in_bold =
            matches!(blocks.first().and_then(get_paragraph_content), Some([Inline::Strong { .. }, ..]));
        let is_callout = starts_in_bold || text.split(' ').take(2).any(|word| word.ends_with(COLONS));
        let is_attributed = has_reporting_word(&self.text)
            || (self.text.ends_with(COLONS) && !self.citations.is_empty())
            || text.lines().any(|line| line.starts_with(DASHES));
        self.citations.extend(collect_citations(blocks));
        self.is_attributed_quote = (!is_callout && !self.citations.is_empty()).then_some(is_attributed);
        self
    }
}

fn get_paragraph_content(block: &Block) -> Option<&[Inline]> {
    if let Block::Paragraph { content } = block { Some(content) } else { None }
}

struct AnswerChecker<'a, 'source> {
    context: &'a CheckContext<'source>,
    question_numbers: Vec<NumericValue>,
    locale: TextLocale,
    requires_citations: bool,
    claims: Vec<Claim>,
    stated_amounts: Vec<StatedAmount>,
}

impl<'a, 'source> AnswerChecker<'a, 'source> {
    fn new(context: &'a CheckContext<'source>, locale: TextLocale, requires_citations: bool) -> Self {
        let question_numbers = parse_numbers(context.questions, TextLocale::from_text(context.questions));
        Self { context, question_numbers, locale, requires_citations, claims: Vec::new(), stated_amounts: Vec::new() }
    }

    fn check_blocks(&mut self, blocks: &mut [Block], parent_context: &InheritedContext) {
        let paragraphs: Vec<_> =
            blocks.iter().map(|block| get_paragraph_content(block).map(InheritedContext::from_inlines)).collect();
        let mut section_context = parent_context.clone();
        for index in 0..blocks.len() {
            let Some((block, later_blocks)) = blocks[index..].split_first_mut() else { break };
            let mut block_context = section_context.clone();
            if paragraphs[index].is_none() {
                block_context.add_adjacent_paragraphs(&paragraphs, index);
            }
            match block {
                Block::Heading { content, .. } => {
                    section_context = InheritedContext::from_inlines(content);
                    self.check_heading(content, &section_context, later_blocks);
                    section_context.text += "; ";
                }
                Block::Paragraph { content } => self.check_paragraph(content, &block_context),
                Block::List { items, .. } => {
                    block_context.is_list_item = true;
                    items.iter_mut().for_each(|item| self.check_blocks(item, &block_context));
                }
                Block::Quote { blocks } => {
                    let quote_context = block_context.enter_block_quote(blocks);
                    self.check_blocks(blocks, &quote_context);
                }
                Block::Table { rows, .. } => {
                    let claims_by_row = split_into_cell_claims(rows, &block_context.text, self.locale);
                    for (row, cell_claims) in rows.iter_mut().zip(claims_by_row) {
                        self.check_row(row, cell_claims, &block_context);
                    }
                }
                Block::Code { .. } | Block::Rule => {}
            }
        }
    }

    /// A heading is a claim only if it has a figure. Without a citation, it takes those of its section.
    fn check_heading(&mut self, content: &mut Vec<Inline>, heading: &InheritedContext, later_blocks: &[Block]) {
        let title = SECTION_NUMBER_PATTERN.replace(&heading.text, "$1");
        let has_own_citation = !heading.citations.is_empty();
        let parsed_claim = ParsedClaim { has_own_citation, ..ParsedClaim::new(&title, "", self.locale) };
        if parsed_claim.iter_figures().next().is_none() {
            return;
        }
        let section = later_blocks.split(|block| matches!(block, Block::Heading { .. })).next().unwrap_or_default();
        let citations = if has_own_citation { heading.citations.clone() } else { collect_citations(section) };
        let mut claim = self.check_claim(&parsed_claim, &citations);
        // "15 ways to travel" counts the items of its section, and "Under your £500" restates the question.
        let is_item_count = |figure: &NumericValue| {
            figure.unit.is_none() && section.iter().any(|block| count_items(block) as f64 == figure.get_value())
        };
        if parsed_claim.iter_figures().all(|figure| is_item_count(figure) || self.is_user_number(figure)) {
            downgrade_missing_values(&mut claim);
            claim.is_remark = true;
        }
        self.mark_claim(content, claim);
    }

    /// A sentence without citations uses those of the next cited sentence in its paragraph, or else the inherited ones.
    fn check_paragraph(&mut self, content: &mut Vec<Inline>, inherited: &InheritedContext) {
        let sentences = split_into_sentences(std::mem::take(content));
        let citations_by_sentence: Vec<Vec<u32>> =
            sentences.iter().map(|sentence| collect_inline_citations(sentence)).collect();
        let is_whole_list_item = inherited.is_list_item && sentences.len() == 1;
        for (index, mut sentence) in sentences.into_iter().enumerate() {
            let text = to_plain_text(&sentence);
            if text.contains(char::is_alphanumeric) {
                let citations = citations_by_sentence[index..]
                    .iter()
                    .find(|citations| !citations.is_empty())
                    .unwrap_or(&inherited.citations);
                let mut parsed_claim = ParsedClaim {
                    has_own_citation: !citations_by_sentence[index].is_empty(),
                    ..ParsedClaim::new(text.trim(), &inherited.text, self.locale)
                };
                if let Some(is_attributed) = inherited.is_attributed_quote {
                    parsed_claim.quotations = find_block_quotations(&parsed_claim.text, is_attributed);
                }
                let claim = self.check_sentence(&parsed_claim, citations, is_whole_list_item);
                self.mark_claim(&mut sentence, claim);
            }
            content.extend(sentence);
        }
    }

    fn check_sentence(&mut self, parsed_claim: &ParsedClaim, citations: &[u32], is_whole_list_item: bool) -> Claim {
        let mut claim = self.check_claim(parsed_claim, citations);
        let is_commentary = !parsed_claim.has_own_citation && is_commentary(parsed_claim);
        if is_commentary {
            // Advice can have the writer's own figures and suggested wording.
            downgrade_missing_values(&mut claim);
        }
        let can_be_phrase = parsed_claim.has_own_citation || (is_whole_list_item && !citations.is_empty());
        let is_speaker_line = parsed_claim.text.starts_with(DASHES);
        claim.is_remark = claim.missing_values.is_empty()
            && claim.calculation_steps.is_empty()
            && parsed_claim.iter_figures().all(|figure| {
                self.is_user_number(figure) || (is_commentary && figure.unit.is_some_and(Unit::is_duration))
            })
            && (is_speaker_line
                || is_transition(parsed_claim, can_be_phrase)
                || (is_commentary && claim.verdict != Verdict::Found));
        claim
    }

    /// A cited cell that is not a claim, such as the row's subject or a lone "[1]", leads to the row's first claim.
    fn check_row(&mut self, row: &mut [Vec<Inline>], cell_claims: Vec<CellClaim>, inherited: &InheritedContext) {
        let first_index = self.claims.len();
        for CellClaim { parsed_claim, text, citations, is_label } in cell_claims {
            let citations = if citations.is_empty() { &inherited.citations } else { &citations };
            let claim = self.check_claim(&parsed_claim, citations);
            let claim = Claim { text, is_remark: is_label && claim.missing_values.is_empty(), ..claim };
            self.mark_claim(&mut row[parsed_claim.column_index], claim);
        }
        for cell in row.iter_mut().filter(|cell| !matches!(cell[..], [Inline::Claim { .. }])) {
            let cell_citations = collect_inline_citations(cell);
            let is_cited_by_cell = |claim: &Claim| claim.citations.iter().any(|number| cell_citations.contains(number));
            if let Some(offset) = self.claims[first_index..].iter().position(is_cited_by_cell) {
                let index = (first_index + offset) as u32;
                *cell = vec![Inline::Claim { index, shows_warning: false, content: std::mem::take(cell) }];
            }
        }
    }

    fn is_user_number(&self, number: &NumericValue) -> bool {
        self.build_calculation_context().is_in_questions(number)
    }

    fn build_calculation_context(&self) -> CalculationContext<'_, 'source> {
        CalculationContext {
            calculations: self.context.calculations,
            questions: self.context.questions,
            question_numbers: &self.question_numbers,
            list_sources: self.context.list_source_indexes,
        }
    }

    fn check_claim(&mut self, parsed_claim: &ParsedClaim, citations: &[u32]) -> Claim {
        let sources: Vec<&SourceIndex> =
            citations.iter().unique().filter_map(|number| (self.context.get_source_index)(*number)).collect();
        let claim = check_claim(parsed_claim, &sources, &self.build_calculation_context(), &self.stated_amounts);
        if claim.missing_values.is_empty() {
            let column_index = parsed_claim.column_index;
            let amounts = parsed_claim.sentence.iter_amounts().cloned();
            self.stated_amounts.extend(amounts.map(|amount| StatedAmount { amount, column_index }));
        }
        claim
    }

    /// Records `claim` and wraps `content` in its node. In an answer that needs no citations, only a calculated result
    /// is a claim.
    fn mark_claim(&mut self, content: &mut Vec<Inline>, claim: Claim) {
        let is_calculated = !claim.calculation_steps.is_empty() && claim.missing_values.is_empty();
        if self.requires_citations || is_calculated {
            let index = self.claims.len() as u32;
            *content = vec![Inline::Claim { index, shows_warning: true, content: std::mem::take(content) }];
            self.claims.push(claim);
        }
    }
}

/// Returns the quotations of a sentence in a block quote: those in quotation marks, or else its text up to the dash
/// before the speaker's name.
fn find_block_quotations(text: &str, is_attributed: bool) -> Vec<Quotation> {
    let mut spans = find_quoted_spans(text);
    let has_quotation_marks = !spans.is_empty();
    if !has_quotation_marks {
        spans.push(0..text.find(DASHES).unwrap_or(text.len()));
    }
    spans
        .into_iter()
        .map(|span| Quotation::from_block_quote(text, span, is_attributed || has_quotation_marks))
        .collect()
}

fn count_items(block: &Block) -> usize {
    match block {
        Block::List { items, .. } => items.len(),
        Block::Table { rows, .. } => rows.len().saturating_sub(1),
        _ => 0,
    }
}

/// Turns the missing values of `claim` into a doubt, which a judge can clear.
fn downgrade_missing_values(claim: &mut Claim) {
    claim.missing_values.clear();
    if claim.verdict == Verdict::NotFound {
        claim.verdict = Verdict::Unclear;
    }
}
