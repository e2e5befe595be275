//! Renders a report as text without markup or escapes, for programs that take no rich text from the clipboard.

use footnote_domain::{Block, Inline, MathElement, to_plain_text};
use footnote_markdown::convert_latex;
use itertools::Itertools;

use crate::{
    report::Report,
    tree::{group_citations, list_citation_numbers},
};

impl Report {
    /// Footnote references have the form `[4, 5]`, and the cells of a table are separated by tabs.
    pub fn to_plain_text(&self) -> String {
        let notes =
            (1..).zip(&self.footnotes).map(|(number, content)| format!("[{number}] {}", render_inlines(content)));
        self.expand_blocks().iter().map(render_block).chain(notes).join("\n\n") + "\n"
    }
}

fn render_block(block: &Block) -> String {
    match block {
        Block::Paragraph { content } | Block::Heading { content, .. } => render_inlines(content),
        Block::List { start, items } => {
            let render_item = |(offset, item): (u32, &Vec<Block>)| {
                let marker = start.map_or("- ".into(), |start| format!("{}. ", start.saturating_add(offset)));
                marker + &item.iter().map(render_block).join("\n").replace('\n', "\n  ")
            };
            (0..).zip(items).map(render_item).join("\n")
        }
        Block::Quote { blocks } => format!("> {}", blocks.iter().map(render_block).join("\n").replace('\n', "\n> ")),
        Block::Code { text, .. } => text.clone(),
        Block::Table { rows, .. } => {
            let render_cell = |cell: &Vec<Inline>| render_inlines(cell).replace(['\n', '\t'], " ");
            rows.iter().map(|row| row.iter().map(render_cell).join("\t")).join("\n")
        }
        Block::Rule => "* * *".into(),
    }
}

fn render_inlines(inlines: &[Inline]) -> String {
    let render_group = |group: &[Inline]| match &group[0] {
        Inline::Citation { .. } => format!("[{}]", list_citation_numbers(group).join(", ")),
        Inline::Strong { content } | Inline::Emphasis { content } => render_inlines(content),
        Inline::Math { latex, is_display } => {
            convert_latex(latex, *is_display).map_or_else(|| latex.clone(), |math| linearize_math(&math).trim().into())
        }
        _ => to_plain_text(group),
    };
    group_citations(inlines).map(render_group).collect()
}

/// Writes a formula on one line, such as "A = P(1+r/n)^(nt)".
fn linearize_math(element: &MathElement) -> String {
    let format_operand = |operand: &MathElement| {
        let text = linearize_math(operand).trim().to_owned();
        let is_atom = text.chars().count() <= 1 || operand.children.is_empty();
        if is_atom { text } else { format!("({text})") }
    };
    match (element.tag, &element.children[..]) {
        ("mfrac", [top, bottom]) if element.get_attribute("linethickness") == Some("0") => {
            format!("{} choose {}", format_operand(top), format_operand(bottom))
        }
        ("mfrac", [top, bottom]) => format!("({}/{})", format_operand(top), format_operand(bottom)),
        ("msub" | "munder", [base, script]) => format!("{}_{}", linearize_math(base), format_operand(script)),
        ("msup" | "mover", [base, script]) => format!("{}^{}", linearize_math(base), format_operand(script)),
        ("msubsup" | "munderover", [base, lower, upper]) => {
            format!("{}_{}^{} ", linearize_math(base), format_operand(lower), format_operand(upper))
        }
        ("mroot", [base, degree]) => format!("{}^(1/{})", format_operand(base), format_operand(degree)),
        ("msqrt", children) => format!("√({})", children.iter().map(linearize_math).join("")),
        ("mtable", rows) => rows.iter().map(linearize_math).join("; "),
        ("mtr", cells) => cells.iter().map(linearize_math).join(" "),
        ("mphantom", _) => String::new(),
        ("mspace", _) if element.get_attribute("width").is_some() => " ".into(),
        ("mo", _) if element.text == "=" => " = ".into(),
        (_, []) => element.text.replace('\u{2061}', " ").replace('\u{2062}', ""),
        (_, children) => children.iter().map(linearize_math).collect(),
    }
}
