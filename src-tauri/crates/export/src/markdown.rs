//! Renders a report as Markdown, with footnotes in the syntax of GitHub, Obsidian and pandoc.

use footnote_domain::Block;
use footnote_markdown::render_markdown_with;

use crate::report::Report;

impl Report {
    pub fn to_markdown(&self) -> String {
        let render_blocks = |blocks: &[Block]| render_markdown_with(blocks, &|number| format!("[^{number}]"));
        let mut markdown = render_blocks(&self.expand_blocks()) + "\n";
        for (number, footnote) in (1..).zip(&self.footnotes) {
            let text = render_blocks(&[Block::Paragraph { content: footnote.clone() }]);
            markdown += &format!("\n[^{number}]: {text}\n");
        }
        markdown
    }
}
