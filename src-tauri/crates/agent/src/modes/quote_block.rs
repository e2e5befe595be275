//! Builds the answer block and the claim for one verbatim quote of Quotes mode.

use footnote_claim_check::build_evidence;
use footnote_domain::{Block, Claim, Document, Inline, Source, Verdict, to_plain_text};
use footnote_extraction::Quote;

/// The source text is never parsed as Markdown, so a `[3]` in it does not become a citation.
pub fn build_quote_block(claim_index: u32, quote: &Quote, source: &Source, document: &Document) -> (Block, Claim) {
    let mut content = build_highlighted_inlines(quote, &document.text);
    let evidence =
        quote.spans.iter().rev().map(|span| build_evidence(source.number, source.snapshot_id, document, span.clone()));
    let claim = Claim {
        text: to_plain_text(&content),
        verdict: Verdict::Found,
        reason: None,
        missing_values: Vec::new(),
        citations: vec![source.number],
        evidence: evidence.collect(),
        calculation_steps: Vec::new(),
        is_remark: false,
    };
    content.push(Inline::Citation { source_number: source.number });
    let content = vec![Inline::Claim { index: claim_index, shows_warning: true, content }];
    (Block::Quote { blocks: vec![Block::Paragraph { content }] }, claim)
}

fn build_highlighted_inlines(quote: &Quote, text: &str) -> Vec<Inline> {
    let mut inlines = Vec::new();
    for (index, span) in quote.spans.iter().enumerate() {
        if index > 0 {
            push_line_break(&mut inlines);
        }
        let mut offset = span.start;
        for highlight in quote.highlights.iter().filter(|highlight| span.contains(&highlight.start)) {
            push_lines(&mut inlines, &text[offset..highlight.start], Inline::from_text);
            push_lines(&mut inlines, &text[highlight.clone()], |text| Inline::Mark { text });
            offset = highlight.end;
        }
        push_lines(&mut inlines, &text[offset..span.end], Inline::from_text);
    }
    inlines
}

fn push_lines(inlines: &mut Vec<Inline>, text: &str, build_inline: impl Fn(String) -> Inline) {
    for (index, line) in text.split(['\n', '\r']).enumerate() {
        if index > 0 {
            push_line_break(inlines);
        }
        if !line.is_empty() {
            inlines.push(build_inline(line.into()));
        }
    }
}

/// Consecutive line breaks, including CRLF, collapse into one.
fn push_line_break(inlines: &mut Vec<Inline>) {
    if inlines.last() != Some(&Inline::Break) {
        inlines.push(Inline::Break);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn highlights_matches_and_collapses_line_breaks_without_parsing_citations() {
        let text = "See [3] ferry\r\n\r\ntimes. Skipped. End.";
        let quote = Quote { document_index: 0, spans: vec![0..23, 33..37], highlights: Vec::from_iter(Some(8..13)) };
        let expected = [
            Inline::from_text("See [3] "),
            Inline::Mark { text: "ferry".into() },
            Inline::Break,
            Inline::from_text("times."),
            Inline::Break,
            Inline::from_text("End."),
        ];
        assert_eq!(build_highlighted_inlines(&quote, text), expected);
    }
}
