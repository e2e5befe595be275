//! Builds the report "with evidence": each citation becomes a footnote with the source's words, and each warning text.

use footnote_domain::{
    Block, CheckedClaim, ExportLabel, Inline, JudgeLabel, Mode, Turn, collect_inline_citations, normalize_whitespace,
    visit_inlines,
};
use jiff::tz::TimeZone;

use crate::{
    footnotes::{FootnoteBuilder, is_marked},
    report::{Report, format_inline_warning, format_status_notice},
    tree::{map_containers, normalize_heading_levels, take_trailing_whitespace},
};

/// `time_zone` determines the date on which each source was read.
pub fn build_evidence_report(turns: &[Turn], time_zone: &TimeZone) -> Report {
    let title = turns.first().and_then(|turn| turn.question.lines().next()).unwrap_or_default().into();
    let mut report = Report { title, ..Report::default() };
    for turn in turns {
        append_turn(&mut report, turn, time_zone);
    }
    report
}

fn append_turn(Report { blocks, footnotes, .. }: &mut Report, turn: &Turn, time_zone: &TimeZone) {
    blocks.extend(build_question_blocks(turn));
    blocks.extend(format_source_notice(turn).map(create_notice_paragraph));
    let mut converter = AnswerConverter {
        footnote_builder: FootnoteBuilder { turn, time_zone },
        has_own_citation: find_claims_with_citations(turn),
        footnotes,
    };
    let mut answer = map_containers(&turn.answer, &mut |content, _| converter.convert_inlines(content, None));
    normalize_heading_levels(&mut answer);
    blocks.extend(answer);
    if turn.data.is_some() {
        // The values are in a code block, which cannot hold their warnings.
        let warnings = turn.claims.iter().filter_map(|checked_claim| {
            Some(format!("{} {}", checked_claim.claim.text, format_inline_warning(checked_claim)?))
        });
        blocks.extend(warnings.map(create_notice_paragraph));
    }
    blocks.extend(turn.repairs.iter().map(|repair| create_notice_paragraph(repair.to_string())));
    blocks.extend(turn.notices.iter().map(|notice| create_notice_paragraph(notice.to_string())));
    blocks.extend(format_status_notice(turn).map(create_notice_paragraph));
    if !turn.failed_sources.is_empty() {
        let items = turn.failed_sources.iter().map(|source| {
            vec![Block::Paragraph { content: vec![Inline::from_text(format!("{}: {}", source.name, source.reason))] }]
        });
        blocks.push(create_notice_paragraph(ExportLabel::FailedSourcesHeading.to_string()));
        blocks.push(Block::List { start: None, items: items.collect() });
    }
}

/// The first line of the question becomes a heading, and the remaining lines a block quote.
fn build_question_blocks(turn: &Turn) -> Vec<Block> {
    let mut lines = turn.question.lines().map(str::trim).filter(|line| !line.is_empty());
    let heading = match turn.mode {
        Mode::Check => Some(ExportLabel::CheckTitle.to_string()),
        _ => lines.next().map(String::from),
    };
    let mut blocks = vec![Block::Heading { level: 1, content: heading.map(Inline::from_text).into_iter().collect() }];
    let paragraphs: Vec<Block> =
        lines.map(|line| Block::Paragraph { content: vec![Inline::from_text(line)] }).collect();
    if !paragraphs.is_empty() {
        blocks.push(Block::Quote { blocks: paragraphs });
    }
    blocks
}

/// A notice is an italic paragraph that is not part of the answer.
fn create_notice_paragraph(text: String) -> Block {
    Block::Paragraph { content: vec![Inline::Emphasis { content: vec![Inline::from_text(text)] }] }
}

/// Describes how the answer of `turn` relates to its sources.
fn format_source_notice(turn: &Turn) -> Option<String> {
    let has_citations = !turn.cited_numbers.is_empty();
    if turn.mode == Mode::Quotes {
        return has_citations.then(|| ExportLabel::QuotesNotice.to_string());
    }
    if let Some(tally) = &turn.tally {
        return Some(format!("{tally}."));
    }
    let is_unsourced = !has_citations && !turn.answer.is_empty() && turn.model.is_some();
    is_unsourced.then(|| ExportLabel::UnsourcedNotice.to_string())
}

/// Whether it is advice or a transition that no judge has taken for a statement, so that it needs no footnote.
fn is_plain_remark(checked_claim: &CheckedClaim) -> bool {
    let is_supported =
        checked_claim.judgement.as_ref().is_some_and(|judgement| judgement.label == JudgeLabel::Supported);
    checked_claim.claim.is_remark && !is_marked(checked_claim) && !is_supported
}

/// Returns, for each claim index, whether a citation in the answer gets the footnote with the claim's evidence.
fn find_claims_with_citations(turn: &Turn) -> Vec<bool> {
    let mut has_citation = vec![false; turn.claims.len()];
    visit_inlines(&turn.answer, &mut |inline| {
        if let Inline::Claim { index, shows_warning, content } = inline
            && (*shows_warning || !is_marked(&turn.claims[*index as usize]))
        {
            has_citation[*index as usize] |= !collect_inline_citations(content).is_empty();
        }
    });
    has_citation
}

/// Converts the inlines of one turn's answer, and appends their footnotes to `footnotes`.
struct AnswerConverter<'a> {
    footnote_builder: FootnoteBuilder<'a>,
    /// Indexed by claim. A claim that relies on another sentence's citation gets a separate footnote.
    has_own_citation: Vec<bool>,
    footnotes: &'a mut Vec<Vec<Inline>>,
}

impl AnswerConverter<'_> {
    fn convert_inlines(&mut self, inlines: &[Inline], enclosing_claim: Option<&CheckedClaim>) -> Vec<Inline> {
        let mut output = Vec::new();
        for inline in inlines {
            match inline {
                Inline::Citation { source_number } => {
                    let footnote = self.footnote_builder.build_citation_footnote(*source_number, enclosing_claim);
                    output.extend(footnote.map(|footnote| self.register_footnote(footnote)));
                }
                Inline::Strong { content } => {
                    output.push(Inline::Strong { content: self.convert_inlines(content, enclosing_claim) });
                }
                Inline::Emphasis { content } => {
                    output.push(Inline::Emphasis { content: self.convert_inlines(content, enclosing_claim) });
                }
                Inline::Claim { index, shows_warning, content } => {
                    let claim_index = *index as usize;
                    let checked_claim = &self.footnote_builder.turn.claims[claim_index];
                    // Another cell of the row can lead to this claim, and must not get its warning.
                    let is_described = *shows_warning || !is_marked(checked_claim);
                    output.extend(self.convert_inlines(content, is_described.then_some(checked_claim)));
                    if *shows_warning && !is_plain_remark(checked_claim) {
                        let trailing_whitespace = take_trailing_whitespace(&mut output);
                        output.extend(self.build_claim_annotations(checked_claim, self.has_own_citation[claim_index]));
                        output.extend(trailing_whitespace);
                    }
                }
                _ => output.push(inline.clone()),
            }
        }
        output
    }

    /// Returns what follows the text of a claim: a source footnote unless `has_own_citation`, a calculation footnote,
    /// and the warning or the footnote that says who cleared it.
    fn build_claim_annotations(&mut self, checked_claim: &CheckedClaim, has_own_citation: bool) -> Vec<Inline> {
        let claim = &checked_claim.claim;
        let evidence_source_number = claim.evidence.first().map(|evidence| evidence.source_number);
        let mut annotations = Vec::new();
        if !has_own_citation
            && let Some(source_number) = evidence_source_number.or(claim.citations.first().copied())
            && let Some(footnote) = self.footnote_builder.build_citation_footnote(source_number, Some(checked_claim))
        {
            annotations.push(self.register_footnote(footnote));
        }
        if let Some(footnote) = self.footnote_builder.build_calculation_footnote(checked_claim) {
            annotations.push(self.register_footnote(footnote));
        }
        if let Some(review) = &checked_claim.review {
            annotations
                .push(self.register_footnote(vec![Inline::from_text(normalize_whitespace(&review.to_string()))]));
        }
        if let Some(warning) = format_inline_warning(checked_claim) {
            annotations.push(Inline::from_text(" "));
            annotations.push(Inline::Strong { content: vec![Inline::from_text(warning)] });
        }
        annotations
    }

    /// Appends `footnote` to the report's footnotes, and returns the reference to it.
    fn register_footnote(&mut self, footnote: Vec<Inline>) -> Inline {
        self.footnotes.push(footnote);
        Inline::Citation { source_number: self.footnotes.len() as u32 }
    }
}
