//! Writes the remaining nodes of a subtree to a [`Document`] as parts and links.

use footnote_domain::{Document, Link, PartKind};
use footnote_text::CURRENCY_SYMBOLS;
use rustc_hash::FxHashMap;
use url::Url;

use super::{
    flat_dom::FlatDom,
    line::LineBuilder,
    lists, math, numbers,
    style_sheet::StyleSheet,
    superscripts,
    table::{self, TableRow},
    tags,
};
use crate::{ExtractError, links::PendingLinks};

/// The limit for all tables of a page. Without it, `colspan` and `rowspan` could expand a small page to a huge grid.
const MAX_TABLE_BYTES: usize = 16_000_000;
const MAX_URL_BYTES: usize = 4096;
/// A longer text in a symbol font is ordinary text, which browsers display in a fallback font.
const MAX_SYMBOL_TEXT_BYTES: usize = 4;

struct DocumentWriter<'a> {
    dom: &'a FlatDom<'a>,
    style_sheet: &'a StyleSheet,
    base_url: &'a Url,
    document: Document,
    remaining_table_bytes: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum OutputMode {
    /// Each line is appended to the document as a part.
    Parts,
    /// Line breaks become spaces, as in a table cell.
    SingleLine,
}

/// The formatting that an open element applies to its descendants.
#[derive(Clone, Copy)]
struct Scope<'a> {
    /// The index after the element's last descendant.
    end: usize,
    is_block: bool,
    kind: PartKind,
    href: Option<&'a str>,
    has_strikethrough: bool,
    /// Written when the element closes.
    suffix: &'static str,
}

const ROOT_SCOPE: Scope = Scope {
    end: usize::MAX,
    is_block: true,
    kind: PartKind::Paragraph,
    href: None,
    has_strikethrough: false,
    suffix: "",
};

/// The number of a list item in which no text has been written yet.
struct PendingItemNumber {
    number: i64,
    item_end: usize,
}

pub fn write_document(
    dom: &FlatDom,
    style_sheet: &StyleSheet,
    root: usize,
    base_url: &Url,
) -> Result<Document, ExtractError> {
    let mut writer = DocumentWriter {
        dom,
        style_sheet,
        base_url,
        document: Document::default(),
        remaining_table_bytes: MAX_TABLE_BYTES,
    };
    writer.write_subtree(root, OutputMode::Parts)?;
    Ok(writer.document)
}

impl<'a> DocumentWriter<'a> {
    /// In `SingleLine` mode the text is returned instead of written. Tables are laid out only in `Parts` mode and use
    /// `SingleLine` for their cells, so this recurses at most once.
    fn write_subtree(&mut self, root: usize, mode: OutputMode) -> Result<LineBuilder<'a>, ExtractError> {
        let dom = self.dom;
        let mut scopes = Vec::<Scope>::new();
        let mut line = LineBuilder::default();
        let mut item_numbers = FxHashMap::default();
        let mut pending_number = None;
        let mut index = root;
        loop {
            while let Some(closed_scope) = scopes.pop_if(|scope| scope.end <= index) {
                line.push_text(closed_scope.suffix, None, false);
                if closed_scope.is_block {
                    self.end_line(&mut line, closed_scope.kind, mode);
                }
            }
            if index >= dom[root].end {
                self.end_line(&mut line, PartKind::Paragraph, mode);
                return Ok(line);
            }

            let node = &dom[index];
            let scope = scopes.last().copied().unwrap_or(ROOT_SCOPE);
            let is_in_code = scope.kind == PartKind::Code && mode == OutputMode::Parts;
            let is_block = node.is_block && !is_in_code;
            if is_block {
                self.end_line(&mut line, scope.kind, mode);
            }
            if node.is_removed || (!is_in_code && superscripts::is_reference_marker(dom, index)) {
                index = node.end;
                continue;
            }
            if let Some(text) = node.replacement_text {
                line.push_space();
                line.push_text(text, None, false);
                // An icon in front of text qualifies that text.
                if dom.nodes.get(node.end).is_some_and(|next| !next.is_block) && !node.is_block {
                    line.push_text(": ", None, false);
                }
                line.push_space();
                index = node.end;
                continue;
            }
            if node.tag == "table"
                && mode == OutputMode::Parts
                && !is_in_code
                && let Some(rows) = table::position_cells(dom, index, &mut self.remaining_table_bytes)
            {
                self.write_table(index, &rows)?;
                index = node.end;
                continue;
            }

            match node.tag {
                "ol" => item_numbers.extend(lists::compute_item_numbers(dom, index)),
                "li" => {
                    let number = item_numbers.remove(&index);
                    pending_number = number.map(|number| PendingItemNumber { number, item_end: node.end });
                }
                "" if node.stats.text_bytes > 0 => {
                    if let Some(PendingItemNumber { number, item_end }) = pending_number.take()
                        && index < item_end
                        && !is_in_code
                    {
                        line.push_text(&lists::format_item_prefix(number, node.text), None, false);
                    }
                }
                _ => {}
            }

            line.should_strike_through = scope.has_strikethrough;
            let math::Affixes { prefix, suffix } = math::build_affixes(dom, index, &line.text);
            let is_number_part = !line.has_pending_space || node.tag == "sup";
            match node.tag {
                _ if !prefix.is_empty() => line.push_text(&prefix, scope.href, is_in_code),
                "" if (1..=MAX_SYMBOL_TEXT_BYTES).contains(&node.stats.text_bytes)
                    && let Some(font) = self.style_sheet.find_symbol_font(&dom[node.parent]) =>
                {
                    line.push_text(&font.decode_text(node.text), scope.href, is_in_code);
                }
                "" => line.push_text(node.text, scope.href, is_in_code),
                "br" if is_in_code => line.text.push('\n'),
                _ if is_in_code && (node.is_block || node.class == "line") && !line.text.ends_with('\n') => {
                    line.text.push('\n')
                }
                "br" if scope.kind == PartKind::Heading => line.push_space(),
                "br" => self.end_line(&mut line, scope.kind, mode),
                _ if is_number_part && let Some(separator) = numbers::select_separator(dom, index, &line.text) => {
                    line.push_text(separator, scope.href, is_in_code);
                }
                "sup" | "sub" => {
                    let script_text = dom.collect_short_text(index);
                    let separator = superscripts::select_separator(&line.text, node.tag, script_text.trim());
                    line.push_text(separator, scope.href, is_in_code);
                }
                _ if !is_in_code && is_word_boundary(dom, index, &line.text) => line.push_space(),
                _ => {}
            }

            if node.is_element() {
                scopes.push(Scope {
                    end: node.end,
                    is_block,
                    kind: if is_in_code { scope.kind } else { select_part_kind(node.tag, scope.kind) },
                    href: if node.tag == "a" { node.get_attribute("href") } else { scope.href },
                    has_strikethrough: scope.has_strikethrough || self.style_sheet.has_strikethrough(node),
                    suffix,
                });
            }
            index += 1;
        }
    }

    fn end_line(&mut self, line: &mut LineBuilder, kind: PartKind, mode: OutputMode) {
        line.close_strikethrough();
        if mode == OutputMode::SingleLine {
            line.push_line_break();
            return;
        }
        let line = std::mem::take(line);
        let text = line.text.trim_start_matches('\n');
        let trimmed_bytes = line.text.len() - text.len();
        let part_start = self.document.text.len();
        self.document.push_part(kind, text.trim_end());
        for (span, href) in line.links {
            let link_start = part_start + span.start - trimmed_bytes;
            let span = link_start..link_start + span.len();
            self.document.links.extend(self.resolve_url(href).map(|url| Link { span, url }));
        }
    }

    fn resolve_url(&self, href: &str) -> Option<Url> {
        if href.starts_with('#') || href.len() + self.base_url.as_str().len() > MAX_URL_BYTES {
            return None;
        }
        self.base_url.join(href).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
    }

    fn write_table(&mut self, table: usize, rows: &[TableRow]) -> Result<(), ExtractError> {
        let dom = self.dom;
        for caption in dom.iter_children(table).filter(|&child| dom[child].tag == "caption") {
            let mut line = self.write_subtree(caption, OutputMode::SingleLine)?;
            self.end_line(&mut line, PartKind::TableCaption, OutputMode::Parts);
        }
        let mut rendered_rows = Vec::new();
        for row in rows {
            let cells = row.cells.iter().map(|cell| self.write_subtree(cell.node_index, OutputMode::SingleLine));
            rendered_rows.push(cells.collect::<Result<Vec<_>, _>>()?);
        }

        let mut links = PendingLinks::default();
        for cell in rendered_rows.iter().flatten() {
            for (span, href) in &cell.links {
                // The lines of a cell may be written to different rows.
                let line_end = cell.line_ends.get(cell.line_ends.partition_point(|end| *end <= span.start));
                let end = line_end.map_or(span.end, |line_end| span.end.min(*line_end));
                links.add_link(&cell.text[span.start..end], self.resolve_url(href));
            }
        }
        let cell_lines: Vec<Vec<Vec<&str>>> =
            rendered_rows.iter().map(|row| row.iter().map(|cell| cell.iter_lines().collect()).collect()).collect();
        let start_offset = self.document.text.len();
        table::build_grid(rows, &cell_lines)?.write_tables(None, &mut self.document)?;
        links.resolve_spans(&mut self.document, start_offset);
        Ok(())
    }
}

/// Whether the element at `index` needs a space after `preceding_text`. Adjacent elements, such as two prices or two
/// labels, often have no whitespace between them and are separated only by CSS.
fn is_word_boundary(dom: &FlatDom, index: usize, preceding_text: &str) -> bool {
    let node = &dom[index];
    let is_after_element = dom[index - 1].parent != node.parent && index - 1 != node.parent;
    if !is_after_element {
        return false;
    }
    let previous_char = preceding_text.chars().next_back();
    let next_char = dom.nodes[index..node.end].iter().take(6).find_map(|descendant| descendant.text.chars().next());
    let (Some(previous_char), Some(next_char)) = (previous_char, next_char) else { return false };
    (previous_char.is_lowercase() && (next_char.is_uppercase() || next_char.is_ascii_digit()))
        || (previous_char.is_ascii_digit() && (next_char.is_uppercase() || CURRENCY_SYMBOLS.contains(next_char)))
}

fn select_part_kind(tag: &str, parent_kind: PartKind) -> PartKind {
    match tag {
        "pre" => PartKind::Code,
        "li" | "dt" | "dd" => PartKind::ListItem,
        _ if tags::is_heading(tag) => PartKind::Heading,
        "p" if parent_kind == PartKind::Heading => PartKind::Paragraph,
        _ => parent_kind,
    }
}
