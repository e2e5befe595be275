//! Builds the report "to hand in": a title, the answers with in-text citations, and a reference list. It has no
//! question, tally or notice, and its warnings are kept beside the text.

use footnote_domain::{
    AppError, Block, CheckedClaim, CitationStyle, ExportError, ExportLabel, Inline, OpenWarning, Turn,
    collect_inline_citations, normalize_whitespace, to_plain_text,
};
use itertools::Itertools;

use crate::{
    citation_styles::build_bibliography,
    pages::format_cited_pages,
    reference::Reference,
    report::{CitedItem, Report, format_status_notice},
    title::{derive_title, find_title_heading},
    tree::{
        Container, get_heading_level, group_citations, is_citation, list_citation_numbers, map_containers,
        normalize_heading_levels, take_trailing_whitespace,
    },
};

/// An in-text citation goes before these, where a citation marker follows them.
const CLAUSE_PUNCTUATION: [char; 4] = [',', ';', ':', '，'];
const SENTENCE_PUNCTUATION: [char; 2] = ['.', '。'];

/// `references` are those that `turns` cite. A blank `title` stands for the default. Fails if no turn has an answer.
pub fn build_hand_in_report(
    turns: &[Turn],
    references: &[Reference],
    style: CitationStyle,
    title: &str,
) -> Result<Report, AppError> {
    let answered_turns = turns.iter().filter(|turn| !turn.answer.is_empty()).collect_vec();
    let first_turn = *answered_turns.first().ok_or(ExportError::NoAnswer)?;
    let title_heading = find_title_heading(&first_turn.answer);
    let default_title = title_heading.map_or_else(|| derive_title(first_turn), to_plain_text);
    let title = normalize_whitespace(if title.trim().is_empty() { &default_title } else { title });

    let mut converter = AnswerConverter::new(references, first_turn);
    let mut title_content = match title_heading {
        Some(content) if title == normalize_whitespace(&default_title) => {
            converter.convert_container(content, Container::Text)
        }
        _ => vec![Inline::from_text(&title)],
    };
    let mut body = Vec::new();
    for turn in answered_turns {
        converter.turn = turn;
        for warning in list_turn_warnings(turn) {
            title_content = vec![converter.register_warning(warning, title_content)];
        }
        let answer = &turn.answer[usize::from(turn.index == first_turn.index && title_heading.is_some())..];
        let mut blocks =
            map_containers(answer, &mut |content, container| converter.convert_container(content, container));
        normalize_heading_levels(&mut blocks);
        if !body.is_empty() && blocks.first().and_then(get_heading_level).is_none() {
            body.push(Block::Rule);
        }
        body.extend(blocks);
    }
    body.insert(0, Block::Heading { level: 1, content: title_content });

    let AnswerConverter { citations, warnings, .. } = converter;
    let bibliography = Some(build_bibliography(references, style, citations)?);
    Ok(Report { title, blocks: body, bibliography, warnings, ..Report::default() })
}

/// The warnings that no node of the answer can carry: those of a structured answer, and that of an unfinished one.
fn list_turn_warnings(turn: &Turn) -> impl Iterator<Item = OpenWarning> {
    let status_warning = format_status_notice(turn).map(|reason| OpenWarning {
        text: derive_title(turn),
        label: ExportLabel::IncompleteWarning.to_string(),
        reason: Some(reason),
        is_severe: true,
    });
    turn.claims.iter().filter(|_| turn.data.is_some()).filter_map(build_open_warning).chain(status_warning)
}

fn build_open_warning(checked_claim: &CheckedClaim) -> Option<OpenWarning> {
    let warning = checked_claim.warning.as_ref()?;
    Some(OpenWarning {
        text: checked_claim.claim.text.clone(),
        label: warning.label.clone(),
        reason: checked_claim.get_warning_reason().map(normalize_whitespace),
        is_severe: warning.is_severe,
    })
}

struct AnswerConverter<'a> {
    references: &'a [Reference<'a>],
    turn: &'a Turn,
    /// The claims on which the next citation's page numbers are based: its own, and the uncited ones that it covers.
    covered_claims: Vec<&'a CheckedClaim>,
    is_block_quote: bool,
    citations: Vec<Vec<CitedItem>>,
    warnings: Vec<OpenWarning>,
}

impl<'a> AnswerConverter<'a> {
    fn new(references: &'a [Reference<'a>], turn: &'a Turn) -> Self {
        let (covered_claims, citations, warnings) = Default::default();
        Self { references, turn, covered_claims, is_block_quote: false, citations, warnings }
    }

    fn convert_container(&mut self, content: &[Inline], container: Container) -> Vec<Inline> {
        self.is_block_quote = matches!(container, Container::BlockQuote);
        self.covered_claims.clear();
        if let Container::Cell { row } = container {
            for cell in row {
                if let [Inline::Claim { index, .. }] = cell[..]
                    && collect_inline_citations(cell).is_empty()
                {
                    self.covered_claims.push(&self.turn.claims[index as usize]);
                }
            }
        }
        self.convert_inlines(content)
    }

    fn convert_inlines(&mut self, inlines: &[Inline]) -> Vec<Inline> {
        let inlines = remove_marker_punctuation(inlines);
        let mut output = Vec::new();
        let mut groups = group_citations(&inlines).peekable();
        while let Some(group) = groups.next() {
            match &group[0] {
                Inline::Citation { .. } => {
                    let following_text = groups.peek().map_or_default(|next_group| to_plain_text(next_group));
                    self.append_citation(&mut output, group, &following_text);
                }
                Inline::Strong { content } => output.push(Inline::Strong { content: self.convert_inlines(content) }),
                Inline::Emphasis { content } => {
                    output.push(Inline::Emphasis { content: self.convert_inlines(content) })
                }
                Inline::Claim { index, shows_warning, content } => {
                    output.extend(self.convert_claim(&self.turn.claims[*index as usize], *shows_warning, content));
                }
                inline => output.push(inline.clone()),
            }
        }
        output
    }

    fn convert_claim(
        &mut self,
        checked_claim: &'a CheckedClaim,
        shows_warning: bool,
        content: &[Inline],
    ) -> Vec<Inline> {
        let citation_count = self.citations.len();
        if !checked_claim.claim.is_remark || !collect_inline_citations(content).is_empty() {
            self.covered_claims.push(checked_claim);
        }
        let mut output = self.convert_inlines(content);
        if self.citations.len() > citation_count {
            self.covered_claims.clear();
        }
        let Some(warning) = build_open_warning(checked_claim).filter(|_| shows_warning) else { return output };
        let trailing_whitespace = take_trailing_whitespace(&mut output);
        [self.register_warning(warning, output)].into_iter().chain(trailing_whitespace).collect()
    }

    /// Appends one in-text citation for the adjacent citation `markers`.
    fn append_citation(&mut self, output: &mut Vec<Inline>, markers: &[Inline], following_text: &str) {
        let build_item = |source_number| {
            let latest_source =
                self.references.iter().find(|reference| reference.source.number == source_number)?.source;
            Some(CitedItem { source_number, pages: format_cited_pages(latest_source, &self.covered_claims) })
        };
        let items = list_citation_numbers(markers).unique().filter_map(build_item).collect_vec();
        if items.is_empty() {
            return;
        }
        self.citations.push(items);

        let ends_sentence = following_text.is_empty()
            || following_text.starts_with(char::is_whitespace)
                && !following_text.trim_start().starts_with(char::is_lowercase);
        // Every style cites a block quote after its final punctuation.
        let punctuation = if self.is_block_quote { None } else { take_final_punctuation(output, ends_sentence) };
        if to_plain_text(output.last().map_or(&[], std::slice::from_ref)).ends_with(|last: char| !last.is_whitespace())
        {
            output.push(Inline::from_text(" "));
        }
        output.push(Inline::Citation { source_number: self.citations.len() as u32 });
        output.extend(punctuation.map(Inline::from_text));
    }

    /// Returns the node that attaches `warning` to `content`.
    fn register_warning(&mut self, warning: OpenWarning, content: Vec<Inline>) -> Inline {
        self.warnings.push(warning);
        Inline::Claim { index: self.warnings.len() as u32 - 1, shows_warning: true, content }
    }
}

/// Removes the comma of `[1], [2]` and the parentheses of `([1])`, since an in-text citation has its own.
fn remove_marker_punctuation(inlines: &[Inline]) -> Vec<Inline> {
    let mut output: Vec<Inline> = Vec::new();
    for mut inline in inlines.iter().cloned() {
        if is_citation(&inline)
            && matches!(&output[..], [.., Inline::Citation { .. }, Inline::Text { text }] if matches!(text.trim(), "," | ";"))
        {
            output.pop();
        }
        if let Inline::Text { text } = &mut inline
            && text.starts_with(')')
            && output.last().is_some_and(is_citation)
            && let Some(Inline::Text { text: preceding_text }) = output.iter_mut().rfind(|inline| !is_citation(inline))
            && preceding_text.ends_with('(')
        {
            preceding_text.pop();
            text.remove(0);
        }
        output.push(inline);
    }
    output
}

/// Removes and returns the punctuation at the end of `inlines` that belongs after a citation, also from inside closing
/// quotation marks. A period counts only if `ends_sentence`, and stays in an abbreviation such as "U.S.".
fn take_final_punctuation(inlines: &mut [Inline], ends_sentence: bool) -> Option<char> {
    match inlines.last_mut()? {
        Inline::Strong { content } | Inline::Emphasis { content } => take_final_punctuation(content, ends_sentence),
        Inline::Text { text } => {
            let (offset, last) = text.trim_end_matches(['”', '"', '’']).char_indices().next_back()?;
            if !(CLAUSE_PUNCTUATION.contains(&last) || ends_sentence && SENTENCE_PUNCTUATION.contains(&last)) {
                return None;
            }
            let last_word = text[..offset].rsplit(' ').next().unwrap_or_default();
            let is_abbreviation = last == '.'
                && last_word.contains('.')
                && last_word.split('.').all(|part| part.len() <= 2 && part.chars().all(char::is_alphabetic));
            Some(if is_abbreviation { last } else { text.remove(offset) })
        }
        _ => None,
    }
}
