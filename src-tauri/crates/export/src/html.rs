//! Renders a report as HTML: a fragment for the clipboard, the preview and the printer, or a self-contained page.

use base64::prelude::{BASE64_STANDARD, Engine};
use footnote_domain::{Align, Block, Inline, MathElement};
use footnote_markdown::convert_latex;
use itertools::Itertools;

use crate::{
    direction::{detect_blocks_rtl, detect_inlines_rtl},
    markup::escape_markup,
    report::{Figure, Report},
    tree::{group_citations, list_citation_numbers},
};

/// The window imports the same file for the preview and for printing.
const STYLESHEET: &str = include_str!("document.css");

/// Renders Markdown that is part of the application, such as the user guide. Raw HTML in `markdown` is escaped.
pub fn convert_markdown_to_html(markdown: &str) -> String {
    let mut options = comrak::Options::default();
    options.extension.table = true;
    options.render.escape = true;
    comrak::markdown_to_html(markdown, &options)
}

impl Report {
    /// Returns an HTML fragment without styles.
    pub fn to_html_body(&self) -> String {
        let mut writer = HtmlWriter { report: self, table_count: 0 };
        let mut html = writer.render_blocks(&self.blocks);
        if let Some(heading) = self.format_references_heading() {
            html += &format!("<h2>{heading}</h2>\n");
        }
        for entry in self.get_reference_entries() {
            html += &writer.render_container("p", r#" class="reference""#, entry);
        }
        if !self.footnotes.is_empty() {
            let render_footnote = |(number, content): (u32, &Vec<Inline>)| {
                writer.render_container("li", &format!(r#" id="fn-{number}""#), content)
            };
            let items: String = (1..).zip(&self.footnotes).map(render_footnote).collect();
            html += &format!("<ol class=\"footnotes\">\n{items}</ol>\n");
        }
        html
    }

    pub fn to_html(&self) -> String {
        let (title, body) = (escape_markup(&self.title), self.to_html_body());
        format!(
            r#"<!doctype html>
<html>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<title>{title}</title>
<style>
{STYLESHEET}</style>
</head>
<body class="exported-document">
{body}</body>
</html>
"#
        )
    }
}

struct HtmlWriter<'a> {
    report: &'a Report,
    table_count: usize,
}

impl HtmlWriter<'_> {
    fn render_blocks(&mut self, blocks: &[Block]) -> String {
        blocks.iter().map(|block| self.render_block(block)).collect()
    }

    fn render_block(&mut self, block: &Block) -> String {
        let format_block_direction = || format_direction(detect_blocks_rtl(std::slice::from_ref(block)));
        match block {
            Block::Paragraph { content } => self.render_container("p", "", content),
            Block::Heading { level, content } => self.render_container(&format!("h{level}"), "", content),
            Block::List { start, items } => {
                let (tag, start) = start.map_or(("ul", String::new()), |start| ("ol", format!(r#" start="{start}""#)));
                let items: String = items.iter().map(|item| self.render_list_item(item)).collect();
                format!("<{tag}{start}{}>\n{items}</{tag}>\n", format_block_direction())
            }
            Block::Quote { blocks } => {
                format!("<blockquote{}>\n{}</blockquote>\n", format_block_direction(), self.render_blocks(blocks))
            }
            Block::Code { text, .. } => format!("<pre dir=\"ltr\"><code>{}</code></pre>\n", escape_markup(text)),
            Block::Table { align, rows } => {
                let figures: String = self.report.list_figures(self.table_count).map(render_figure).collect();
                self.table_count += 1;
                let (header_rows, body_rows) = rows.split_at(rows.len().min(1));
                let (header, body) =
                    (self.render_rows("th", align, header_rows), self.render_rows("td", align, body_rows));
                let direction = format_block_direction();
                format!("<table{direction}>\n<thead>\n{header}</thead>\n<tbody>\n{body}</tbody>\n</table>\n{figures}")
            }
            Block::Rule => "<hr>\n".into(),
        }
    }

    fn render_list_item(&mut self, blocks: &[Block]) -> String {
        match blocks {
            [Block::Paragraph { content }] => format!("<li>{}</li>\n", self.render_inlines(content)),
            _ => format!("<li>\n{}</li>\n", self.render_blocks(blocks)),
        }
    }

    fn render_rows(&self, cell_tag: &str, alignments: &[Align], rows: &[Vec<Vec<Inline>>]) -> String {
        let render_cell = |(content, alignment): (&Vec<Inline>, &Align)| {
            let attribute = match alignment {
                Align::Start => "",
                Align::Center => r#" align="center""#,
                Align::End => r#" align="right""#,
            };
            format!("<{cell_tag}{attribute}>{}</{cell_tag}>", self.render_inlines(content))
        };
        rows.iter().map(|row| format!("<tr>{}</tr>\n", row.iter().zip(alignments).map(render_cell).join(""))).collect()
    }

    /// `attributes` is empty or starts with a space.
    fn render_container(&self, tag: &str, attributes: &str, content: &[Inline]) -> String {
        let direction = format_direction(detect_inlines_rtl(content));
        format!("<{tag}{attributes}{direction}>{}</{tag}>\n", self.render_inlines(content))
    }

    fn render_inlines(&self, inlines: &[Inline]) -> String {
        group_citations(inlines).map(|group| self.render_group(group)).collect()
    }

    /// `group` is one inline, or adjacent citations.
    fn render_group(&self, group: &[Inline]) -> String {
        match &group[0] {
            Inline::Text { text } | Inline::Mark { text } => escape_markup(text),
            Inline::Code { text } => format!("<code>{}</code>", escape_markup(text)),
            Inline::Math { latex, is_display } => match convert_latex(latex, *is_display) {
                Some(math) => render_math(&math),
                None => format!("<code>{}</code>", escape_markup(latex)),
            },
            Inline::Strong { content } => format!("<strong>{}</strong>", self.render_inlines(content)),
            Inline::Emphasis { content } => format!("<em>{}</em>", self.render_inlines(content)),
            Inline::Link { url, content } if url.starts_with("http") => {
                format!(r#"<a href="{}">{}</a>"#, escape_markup(url), self.render_inlines(content))
            }
            Inline::Link { content, .. } | Inline::Claim { content, .. } => self.render_inlines(content),
            Inline::Break => "<br>".into(),
            Inline::Citation { .. } if self.report.bibliography.is_some() => {
                // Isolated, so that its punctuation stays in order in right-to-left text.
                format!("<bdi>{}</bdi>", self.render_inlines(&self.report.expand_inlines(group)))
            }
            Inline::Citation { .. } => {
                // The comma is text and not a style, so that it survives a paste.
                let mut links =
                    list_citation_numbers(group).map(|number| format!(r##"<a href="#fn-{number}">{number}</a>"##));
                format!("<sup>{}</sup>", links.join(", "))
            }
        }
    }
}

fn format_direction(is_rtl: Option<bool>) -> &'static str {
    if is_rtl == Some(true) { r#" dir="rtl""# } else { "" }
}

fn render_figure(figure: &Figure) -> String {
    let (data, description) = (BASE64_STANDARD.encode(&figure.png), escape_markup(&figure.description));
    format!("<p><img src=\"data:image/png;base64,{data}\" alt=\"{description}\"></p>\n")
}

fn render_math(MathElement { tag, attributes, text, children }: &MathElement) -> String {
    let attributes = attributes.iter().map(|(name, value)| format!(r#" {name}="{}""#, escape_markup(value))).join("");
    format!("<{tag}{attributes}>{}{}</{tag}>", escape_markup(text), children.iter().map(render_math).join(""))
}
