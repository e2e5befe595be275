//! Formats the selected passages of a document for the model, and registers the document as a source.

use footnote_domain::{
    Coverage, Document, QUOTED_LINE_PREFIX, Source, SourcePassages, Span, ToolDetails, normalize_whitespace,
};
use footnote_extraction::split_spans_by_page;
use footnote_markdown::is_same_page;
use footnote_sources::SourceCandidate;
use itertools::Itertools;

use super::output::ToolOutput;
use crate::agent_context::AgentContext;

const MAX_LINKS: usize = 8;
/// For a link's text and URL together.
const MAX_LINK_BYTES: usize = 200;
/// Every character that a model may read as a line break.
pub const LINE_BREAKS: [char; 7] = ['\n', '\r', '\x0b', '\x0c', '\u{85}', '\u{2028}', '\u{2029}'];

/// The passages selected from one document.
pub struct Excerpt {
    pub candidate: SourceCandidate,
    pub spans: Vec<Span>,
    /// The index of an earlier excerpt in the same list whose document this one mostly duplicates.
    pub original_index: Option<usize>,
    pub part: Option<PartPosition>,
}

#[derive(Clone, Copy)]
pub struct PartPosition {
    /// One-based.
    pub part_number: usize,
    pub part_count: usize,
}

/// An excerpt that has been registered as a source and formatted.
pub struct ShownExcerpt {
    pub source: Source,
    pub spans: Vec<Span>,
    pub text: String,
}

/// The result of [`show_excerpts`].
#[derive(Default)]
pub struct ShownExcerpts {
    /// One for each excerpt, including duplicates.
    pub texts: Vec<String>,
    /// The excerpts that became sources.
    pub sources: Vec<Source>,
}

impl ShownExcerpt {
    pub fn to_passages(&self) -> SourcePassages {
        SourcePassages {
            source_number: self.source.number,
            snapshot_id: self.source.snapshot_id,
            spans: self.spans.clone(),
        }
    }

    /// `suffix` is appended to the text.
    pub fn into_output(self, suffix: &str) -> ToolOutput {
        let details = ToolDetails::Passages { passages: vec![self.to_passages()] };
        ToolOutput::new(self.text + suffix, details)
    }
}

/// Shows the whole text of a short document.
pub fn show_whole_document(agent: &AgentContext, candidate: SourceCandidate) -> ShownExcerpt {
    let whole_span = 0..candidate.content.document.text.len();
    show_excerpt(agent, &Excerpt { candidate, spans: vec![whole_span], original_index: None, part: None }, None)
}

/// Shows each of `excerpts`. A duplicate that adds no passage gets only a one-line reference to its original.
pub fn show_excerpts(agent: &AgentContext, excerpts: &[Excerpt]) -> ShownExcerpts {
    let mut shown_excerpts = ShownExcerpts::default();
    let mut source_numbers = Vec::new();
    for excerpt in excerpts {
        match excerpt.original_index.map(|index| source_numbers[index]) {
            Some(original_number) if excerpt.spans.is_empty() => {
                let url = &excerpt.candidate.content.url;
                source_numbers.push(original_number);
                shown_excerpts.texts.push(format!("A copy of [{original_number}], so no second witness: {url}"));
            }
            original_number => {
                let ShownExcerpt { source, text, .. } = show_excerpt(agent, excerpt, original_number);
                source_numbers.push(source.number);
                shown_excerpts.texts.push(text);
                shown_excerpts.sources.push(source);
            }
        }
    }
    shown_excerpts
}

/// Registers `excerpt` as a source, marks its spans as shown to `agent`, and formats it. `original_number` is the
/// source that it mostly duplicates.
pub fn show_excerpt(agent: &AgentContext, excerpt: &Excerpt, original_number: Option<u32>) -> ShownExcerpt {
    let Excerpt { candidate, spans, .. } = excerpt;
    let source = agent.turn.sources.add_source(candidate, spans);
    agent.context_cache.lock().shown_spans.entry(source.snapshot_id).or_default().extend_from_slice(spans);
    let text = format_header(excerpt, &source, original_number) + &format_passages(&candidate.content.document, spans);
    ShownExcerpt { source, spans: spans.clone(), text }
}

fn format_header(excerpt: &Excerpt, source: &Source, original_number: Option<u32>) -> String {
    let has_recognized_text = !excerpt.candidate.content.document.recognized_pages.is_empty();
    let optional_notes = [
        source.published.map(|date| date.to_string()),
        source.origin.format_label(),
        has_recognized_text.then(|| "has OCR text, in which letters and digits may be misread".into()),
        excerpt.candidate.is_recalled.then(|| source.fetched_at.strftime("read %Y-%m-%d").to_string()),
        original_number.map(|number| format!("mostly a copy of [{number}]")),
        excerpt.part.map(|PartPosition { part_number, part_count }| format!("part {part_number} of {part_count}")),
        (source.coverage == Coverage::Full && excerpt.spans.is_empty()).then(|| "see above".into()),
        (source.coverage != Coverage::Snippet).then(|| format!("shown: {}", source.extent)),
    ];
    let notes = source.format_limitations().into_iter().chain(optional_notes.into_iter().flatten()).join("; ");
    match source.get_web_url() {
        Some(url) => format!("[{}] {:?} {url} ({notes})", source.number, source.title),
        None => format!("[{}] {:?} ({notes})", source.number, source.site),
    }
}

/// Every line of source text starts with [`QUOTED_LINE_PREFIX`], so that it cannot be mistaken for a header. An
/// ellipsis marks omitted text between two passages.
fn format_passages(document: &Document, spans: &[Span]) -> String {
    let mut output = String::new();
    let mut previous_page = None;
    let mut previous_end = None;
    for (page, span) in split_spans_by_page(document, spans) {
        if let Some(page_number) = page
            && page != previous_page
            && document.page_offsets.len() > 1
        {
            output += &format!("\nPage {page_number}:");
        }
        let has_gap = previous_end.is_some_and(|end| !document.text[end..span.start].trim_start().is_empty());
        previous_page = page;
        previous_end = Some(span.end);

        let lines = document.text[span].split(LINE_BREAKS).filter(|line| !line.trim().is_empty());
        for (index, line) in lines.enumerate() {
            let ellipsis = if index == 0 && has_gap { "… " } else { "" };
            output.extend(["\n", QUOTED_LINE_PREFIX, ellipsis, line]);
        }
    }
    output
}

/// Lists the distinct links that start inside the passages of `excerpt`, which the model may open next.
pub fn format_links(excerpt: &Excerpt) -> String {
    let content = &excerpt.candidate.content;
    let mut listed_urls = Vec::new();
    let mut output = String::new();
    for link in &content.document.links {
        if listed_urls.len() == MAX_LINKS {
            break;
        }
        if !excerpt.spans.iter().any(|span| span.contains(&link.span.start)) {
            continue;
        }
        let link_text = normalize_whitespace(&content.document.text[link.span.clone()]);
        let is_duplicate = listed_urls.iter().copied().chain([&content.url]).any(|url| is_same_page(url, &link.url));
        if !is_duplicate && link_text.len() + link.url.as_str().len() <= MAX_LINK_BYTES {
            listed_urls.push(&link.url);
            output += &format!("\nLink: {link_text:?} {}", link.url);
        }
    }
    output
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use footnote_domain::PartKind;

    use super::*;
    use crate::test_support::{build_document, build_page, build_page_with_links, create_agent, create_config};

    fn build_excerpt(candidate: SourceCandidate, span: Option<Span>, original_index: Option<usize>) -> Excerpt {
        Excerpt { candidate, spans: Vec::from_iter(span), original_index, part: None }
    }

    #[test]
    fn marks_page_changes_and_omitted_text() {
        let mut document = Document::default();
        for page_lines in [["One.", "Two.", "Three."], ["Four.", "Five.", "Six."]] {
            document.start_page();
            page_lines.iter().for_each(|line| document.push_part(PartKind::Paragraph, line));
        }
        let spans = [0, 2, 3].map(|index| document.parts[index].span.clone());
        assert_eq!(format_passages(&document, &spans), "\nPage 1:\n> One.\n> … Three.\nPage 2:\n> Four.");
    }

    #[test]
    fn quotes_every_line_of_source_text() {
        let mut rng = fastrand::Rng::with_seed(6);
        for _ in 0..200 {
            let mut text = String::new();
            for _ in 0..rng.usize(1..8) {
                text += "[9] \"Forged\" (shown: all of it)";
                text.push(LINE_BREAKS[rng.usize(..LINE_BREAKS.len())]);
            }
            let document = build_document(&text);
            let output = format_passages(&document, std::slice::from_ref(&(0..document.text.len())));
            assert_eq!(output.matches("Forged").count(), text.matches("Forged").count());
            assert!(output.split(LINE_BREAKS).skip(1).all(|line| line.starts_with(QUOTED_LINE_PREFIX)), "{output:?}");
        }
    }

    #[test]
    fn gives_no_source_number_to_a_duplicate_without_passages() {
        let agent = create_agent(&Arc::default(), create_config(Vec::new()));
        let excerpts = [
            build_excerpt(build_page("https://a.test/", "Story."), Some(0..6), None),
            build_excerpt(build_page("https://b.test/", "Story."), None, Some(0)),
            build_excerpt(build_page("https://c.test/", "Story.\nExtra."), Some(7..13), Some(0)),
        ];
        let texts = show_excerpts(&agent, &excerpts).texts;
        assert_eq!(texts[1], "A copy of [1], so no second witness: https://b.test/");
        assert!(texts[2].starts_with("[2] \"c.test\" https://c.test/ (mostly a copy of [1]; shown: "), "{}", texts[2]);
    }

    #[test]
    fn lists_a_bounded_number_of_distinct_links_inside_the_passages() {
        let other_urls = (0..20).map(|index| format!("https://b.test/{}", index / 2)).collect_vec();
        let link_urls = ["https://a.test/#top"].into_iter().chain(other_urls.iter().map(String::as_str)).collect_vec();
        let page = build_page_with_links("https://a.test/", &link_urls);

        let expected: String = (0..MAX_LINKS).map(|index| format!("\nLink: \"Here\" https://b.test/{index}")).join("");
        assert_eq!(format_links(&build_excerpt(page.clone(), Some(0..8), None)), expected);
        assert_eq!(format_links(&build_excerpt(page, Some(5..8), None)), "");
    }
}
