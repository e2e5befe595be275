//! Writes the content of a paragraph: runs of text, fields, equations, and the anchors of footnotes and comments.

use footnote_domain::{Inline, to_plain_text};
use footnote_markdown::convert_latex;
use itertools::Itertools;
use unicode_bidi::{Level, ParagraphBidiInfo};

use super::{omml::render_equation, zotero::format_citation_instruction};
use crate::{
    direction::detect_inlines_rtl,
    markup::escape_markup,
    report::Report,
    tree::{group_citations, list_citation_numbers},
};

pub const FIELD_END: &str = r#"<w:r><w:fldChar w:fldCharType="end"/></w:r>"#;
const FOOTNOTE_REFERENCE_STYLE_ID: &str = "FootnoteReference";

#[derive(Clone, Copy, Default)]
pub struct RunStyle {
    pub style_id: Option<&'static str>,
    pub is_bold: bool,
    pub is_italic: bool,
    pub is_rtl_paragraph: bool,
}

impl RunStyle {
    fn apply_style_id(self, style_id: &'static str) -> Self {
        Self { style_id: Some(style_id), ..self }
    }

    /// Wraps the XML `content` in a run.
    fn render_run(self, is_rtl: bool, content: &str) -> String {
        let mut properties = self.style_id.map_or_default(|style_id| format!(r#"<w:rStyle w:val="{style_id}"/>"#));
        let flags = [(self.is_bold, "<w:b/><w:bCs/>"), (self.is_italic, "<w:i/><w:iCs/>"), (is_rtl, "<w:rtl/>")];
        properties.extend(flags.into_iter().filter_map(|(is_set, xml)| is_set.then_some(xml)));
        if properties.is_empty() {
            format!("<w:r>{content}</w:r>")
        } else {
            format!("<w:r><w:rPr>{properties}</w:rPr>{content}</w:r>")
        }
    }

    /// Returns one run for each change of direction, since Word takes the direction of punctuation from its run.
    pub fn render_text(self, text: &str) -> String {
        let base_level = if self.is_rtl_paragraph { Level::rtl() } else { Level::ltr() };
        let levels = ParagraphBidiInfo::new(text, Some(base_level)).levels;
        let mut offset = 0;
        let render_segment = |segment_levels: &[Level]| {
            let segment = &text[offset..offset + segment_levels.len()];
            offset += segment.len();
            let content = format!(r#"<w:t xml:space="preserve">{}</w:t>"#, escape_markup(segment));
            self.render_run(segment_levels[0].is_rtl(), &content)
        };
        levels.chunk_by(|left, right| left.is_rtl() == right.is_rtl()).map(render_segment).collect()
    }
}

/// Starts a field, whose result runs up to [`FIELD_END`].
pub fn render_field_start(instruction: &str) -> String {
    format!(
        r#"<w:r><w:fldChar w:fldCharType="begin"/></w:r><w:r><w:instrText xml:space="preserve"> {} </w:instrText></w:r><w:r><w:fldChar w:fldCharType="separate"/></w:r>"#,
        escape_markup(instruction)
    )
}

pub fn render_inlines(report: &Report, inlines: &[Inline], style: RunStyle) -> String {
    group_citations(inlines).map(|group| render_group(report, group, style)).collect()
}

/// `group` is one inline, or adjacent citations.
fn render_group(report: &Report, group: &[Inline], style: RunStyle) -> String {
    match &group[0] {
        Inline::Text { text } | Inline::Mark { text } => style.render_text(text),
        Inline::Code { text } => style.apply_style_id("VerbatimChar").render_text(text),
        Inline::Math { latex, is_display } => convert_latex(latex, *is_display)
            .and_then(|math| render_equation(&math, *is_display))
            .unwrap_or_else(|| style.apply_style_id("VerbatimChar").render_text(latex)),
        Inline::Strong { content } => render_inlines(report, content, RunStyle { is_bold: true, ..style }),
        Inline::Emphasis { content } => render_inlines(report, content, RunStyle { is_italic: true, ..style }),
        Inline::Break => "<w:r><w:br/></w:r>".into(),
        Inline::Link { url, content } => {
            let instruction = format!(r#"HYPERLINK "{}""#, url.replace('\\', "%5C").replace('"', "%22"));
            let label = style.apply_style_id("Hyperlink").render_text(&to_plain_text(content));
            render_field_start(&instruction) + &label + FIELD_END
        }
        Inline::Claim { index, content, .. } => format!(
            r#"<w:commentRangeStart w:id="{index}"/>{}<w:commentRangeEnd w:id="{index}"/><w:r><w:commentReference w:id="{index}"/></w:r>"#,
            render_inlines(report, content, style)
        ),
        Inline::Citation { .. } if let Some(bibliography) = &report.bibliography => {
            let render_field = |number: u32| {
                let content = &bibliography.citations[number as usize - 1].content;
                let style = RunStyle {
                    is_rtl_paragraph: detect_inlines_rtl(content).unwrap_or(style.is_rtl_paragraph),
                    ..style
                };
                let instruction = format_citation_instruction(bibliography, number);
                render_field_start(&instruction) + &render_inlines(report, content, style) + FIELD_END
            };
            list_citation_numbers(group).map(render_field).collect()
        }
        Inline::Citation { .. } => {
            let style = RunStyle { style_id: Some(FOOTNOTE_REFERENCE_STYLE_ID), ..RunStyle::default() };
            let render_reference =
                |number| style.render_run(false, &format!(r#"<w:footnoteReference w:id="{number}"/>"#));
            list_citation_numbers(group).map(render_reference).join(&style.render_text(",\u{a0}"))
        }
    }
}
